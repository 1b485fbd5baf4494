// The three panels of a review, kept in step: the note, its codes, and the chosen code's reasons.
import { searchCodes } from "../api.js";
import { button, scroller } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { number } from "../parts/format.js";
import { announce, toast } from "../parts/messages.js";
import { codeList } from "./code_list.js";
import { codeSearch } from "./code_search.js";
import { notePanel } from "./note_panel.js";
import { reasons } from "./reasons.js";

const KEYS = [
  ["A", "accept"],
  ["R", "reject"],
  ["U", "undo"],
  ["E", "explain"],
  ["/", "add"],
];

export function workspace(noteTools, app, onChange) {
  let review;
  const actions = {
    choose,
    decide,
    explain: (entry) =>
      entry.scores
        ? app.explain(review, entry.code)
        : toast(`${entry.code} has no network score to explain.`),
    search: () => search.focus(),
    goTo: (span) => note.goTo(span),
    showPatterns: app.showPatterns,
  };
  const note = notePanel(noteTools, (entry) => {
    choose(entry, { scroll: false });
    list.focus(entry.code);
  });
  const list = codeList(actions);
  const search = codeSearch(add);
  const progress = h("span.muted.progress");
  const acceptRest = button(
    "Accept the rest",
    () => {
      review.undecided.forEach((entry) => review.decide(entry, "accepted"));
      review.suggested.forEach(list.markVerdict);
      changed("Accepted the rest");
      list.focus();
    },
    { kind: "quiet" },
  );
  const [why, whyFooter] = [
    scroller("div.panel-body.reasons", "Reasons for the chosen code"),
    h("footer"),
  ];

  function choose(entry, { scroll = true } = {}) {
    review.selected = entry;
    list.markChosen();
    note.light(entry, { scroll });
    showReasons();
    why.scrollTop = 0;
  }

  function showReasons() {
    const hadFocus = whyFooter.contains(document.activeElement);
    const [body, footer] = reasons(review, actions);
    fill(why, body);
    fill(whyFooter, footer);
    if (hadFocus) list.focus();
  }

  function decide(entry, verdict) {
    if (verdict && entry.origin !== "suggested") return overrule(entry);
    review.decide(entry, verdict);
    if (entry.origin === "suggested") list.markVerdict(entry);
    else list.show(review);
    changed(`${entry.code} ${verdict ?? "undecided"}`);
    choose(review.entries.get(entry.code) ?? review.selected);
  }

  /** The code set says whether a code that was not suggested can be billed. */
  async function overrule(entry) {
    const asked = review;
    try {
      const { codes } = await searchCodes({ q: entry.code, limit: 1000 });
      if (asked === review) add(codes.find((listed) => listed.code === entry.code));
    } catch (error) {
      toast(`${entry.code} was not added. ${error.message}`);
    }
  }

  function add(listed) {
    const entry = review.add(listed);
    list.show(review);
    changed(`${entry.code} accepted`);
    choose(entry);
    list.focus(entry.code);
  }

  function changed(news) {
    const [all, open] = [review.suggested.length, review.undecided.length];
    progress.textContent = all ? `${number(all - open)} of ${number(all)} decided` : "";
    acceptRest.hidden = !open;
    announce(`${news}. ${progress.textContent}`);
    onChange(review);
  }

  function show(shown) {
    review = shown;
    search.clear();
    note.show(review);
    list.show(review);
    changed("The note is coded");
    list.node.scrollTop = 0;
    choose(review.selected);
  }

  const node = h(
    "div.workspace",
    note.node,
    h(
      "section.panel.codes-panel",
      h("header", h("h2", "Codes"), progress, acceptRest),
      search.node,
      list.node,
      h(
        "footer.keys",
        KEYS.map(([key, does]) => h("span", h("kbd", key), ` ${does}`)),
      ),
    ),
    h("section.panel.reasons-panel", h("header", h("h2", "Why")), why, whyFooter),
  );
  return { node, show, focus: () => (review.selected ? list.focus() : search.focus()) };
}
