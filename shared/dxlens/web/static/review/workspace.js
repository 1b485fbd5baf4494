// The three panels of a review, kept in step: the notes, the claim, and the chosen code's reasons.
import { Latest } from "../api.js";
import { button, scroller, segmented } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { number } from "../parts/format.js";
import { toast } from "../parts/messages.js";
import { same } from "../parts/values.js";
import { claimActions } from "./claim_actions.js";
import { claimSummary } from "./claim_summary.js";
import { codeList } from "./code_list.js";
import { codeSearch } from "./code_search.js";
import { showKeys } from "./keys.js";
import { notePanel } from "./note_panel.js";
import { reasons } from "./reasons.js";

const HINTS = { A: "accept", R: "reject", U: "undo", S: "swap" };

export function workspace(noteTools, app) {
  const checking = new Latest();
  let [review, checked, checkError] = [null, null, null];

  const actions = {
    ...claimActions({ current: () => review, choose, neighbour: (step) => list.neighbour(step) }),
    choose,
    explain: () =>
      review.entries.has(review.selected)
        ? app.explain(review)
        : toast("Only a code that dxlens found in the notes can be explained."),
    undo() {
      review.undo();
      choose(review.selected, { focus: true });
    },
    search: () => (showPane("codes"), search.focus()),
    leaveSearch: () => (search.clear(), focus()),
    goTo: (span) => notes.goTo(span),
    showPatterns: app.showPatterns,
    help: showKeys,
  };
  const notes = notePanel(noteTools, (code) => choose(code, { focus: true, scroll: false }));
  const list = codeList(actions);
  const search = codeSearch(actions.add, () => review.encounter.date);
  const progress = h("span.muted.progress");
  const acceptRest = button("Accept the rest", actions.acceptRest, { kind: "quiet" });
  const summary = h("div.claim-summary", { "aria-live": "polite" });
  const why = scroller("div.panel-body.reasons", "Reasons for the chosen code");
  const whyTools = h("footer");
  const panes = segmented("Panel", { codes: "Claim", reasons: "Why" }, showPane);

  /** A narrow screen has room for the notes and one other panel. */
  function showPane(name) {
    node.dataset.pane = name;
    panes.show(name);
  }

  function choose(code, { focus: takeFocus = false, scroll = true } = {}) {
    review.selected = code;
    actions.forgetTrail();
    list.markChosen();
    notes.light();
    if (scroll) notes.goTo();
    showReasons();
    why.scrollTop = 0;
    if (takeFocus) focus();
  }

  function focus() {
    if (!list.focus()) search.focus();
    // The list may be behind another pane, and the keys must go on working.
    if (!node.contains(document.activeElement)) why.focus();
  }

  function showReasons() {
    const hadFocus = why.parentNode.contains(document.activeElement);
    const { scrollTop } = why;
    const [body, tools] = reasons(review, actions);
    fill(why, body);
    fill(whyTools, tools);
    why.scrollTop = scrollTop;
    if (hadFocus && document.activeElement !== why) focus();
  }

  /** The edits, the DRG and the queries follow every change to the working claim. */
  function check() {
    const [asked, request] = [review, review.claimRequest(review.working)];
    if (checked?.review === review && same(checked.request, request)) return;
    checked = { review, request };
    summary.ariaBusy = "true";
    const settle = (result, error) => {
      [asked.check, checkError, summary.ariaBusy] = [result, error, null];
      render();
    };
    checking.run(
      (signal) => asked.checkWorking(signal),
      (result) => settle(result, null),
      (error) => settle(null, error),
    );
  }

  function render() {
    const { lines } = review;
    if (!review.entries.has(review.selected) && !review.line(review.selected))
      review.selected = lines[0]?.code ?? null;
    const open = review.codes("undecided").length;
    progress.textContent = lines.length
      ? `${number(lines.length - open)} of ${number(lines.length)} decided`
      : "";
    acceptRest.hidden = !open;
    notes.show(review);
    notes.light();
    list.show(review);
    fill(
      summary,
      claimSummary(review, checkError, () => ((checked = null), check())),
    );
    showReasons();
  }

  function show(shown) {
    const isAnother = shown !== review;
    review = shown;
    if (isAnother) {
      search.clear();
      actions.forgetTrail();
      showPane("codes");
      [checkError, list.node.scrollTop] = [null, 0];
    }
    render();
    check();
  }

  const node = h(
    "div.workspace",
    h("div.notes-area", notes.node, h("div.panes", panes.node)),
    h(
      "section.panel.codes-panel",
      h("header", h("h2", "Claim"), progress, acceptRest),
      search.node,
      list.node,
      summary,
      h(
        "footer.keys",
        Object.entries(HINTS).map(([key, does]) => h("span", h("kbd", key), ` ${does}`)),
        h("button", { type: "button", onclick: showKeys }, h("kbd", "?"), " all keys"),
      ),
    ),
    h("section.panel.reasons-panel", h("header", h("h2", "Why")), why, whyTools),
  );
  return { node, show, actions, focus: () => choose(review.selected, { focus: true }) };
}
