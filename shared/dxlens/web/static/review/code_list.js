// The codes of a review: suggestions first, and the rest folded away by reason.
import { bar } from "../parts/bar.js";
import { badge, iconButton } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { number, percent, sentenceCase, titleOf } from "../parts/format.js";
import { empty } from "../parts/states.js";
import { backingOf, flagsOf, reasonName } from "./terms.js";

const STEPS = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };
const VERDICT_KEYS = { a: "accepted", r: "rejected" };

function strength(entry) {
  const backing = backingOf(entry);
  if (backing) return h("span.strength.muted", backing);
  if (entry.probability == null) return null;
  return h("span.strength", bar(entry.probability), h("b", percent(entry.probability)));
}

const assertionBadge = ({ origin, assertion }) =>
  origin === "suggested" && assertion !== "present" && badge(sentenceCase(assertion));

const warningBadges = (entry) =>
  flagsOf(entry).map(({ warning }) => warning && badge(warning, "warning", "alert"));

/** `actions` has choose(entry), decide(entry, verdict), explain(entry) and search(). */
export function codeList(actions) {
  const node = h("div.panel-body.code-list", { onkeydown });
  const unfolded = new Set();
  let review;
  let rows = new Map();

  function row(entry) {
    const toggle = (verdict, label, symbol) => {
      const onclick = () =>
        actions.decide(entry, review.verdictOf(entry) === verdict ? null : verdict);
      return iconButton(`${label} ${entry.code}`, symbol, onclick, { "data-part": verdict });
    };
    const item = h(
      "li.code-row",
      { "data-code": entry.code },
      h(
        "button.choice",
        { type: "button", "data-part": "choice", onclick: () => actions.choose(entry) },
        h("span.line", h("b.code", entry.code), assertionBadge(entry), strength(entry)),
        h("span.title", titleOf(entry)),
        warningBadges(entry),
      ),
      toggle("accepted", "Accept", "check"),
      entry.origin === "suggested" && toggle("rejected", "Reject", "cross"),
    );
    rows.set(entry.code, item);
    markVerdict(entry);
    return item;
  }

  function markVerdict(entry) {
    const [item, verdict] = [rows.get(entry.code), review.verdictOf(entry)];
    item.dataset.verdict = verdict ?? "undecided";
    for (const toggle of item.querySelectorAll(".button"))
      toggle.ariaPressed = toggle.dataset.part === verdict;
  }

  const heading = (title, entries) => h("h3.eyebrow", `${title} · ${number(entries.length)}`);

  function fold(name, entries) {
    const ontoggle = ({ target }) => unfolded[target.open ? "add" : "delete"](name);
    return h(
      "details.fold",
      { open: unfolded.has(name), ontoggle },
      h(
        "summary",
        h("span", name),
        h("span.preview", entries.map((entry) => entry.code).join(", ")),
      ),
      h("ul", entries.map(row)),
    );
  }

  function show(shown) {
    const focused = node.contains(document.activeElement) && document.activeElement;
    const { scrollTop } = node;
    if (shown !== review) unfolded.clear();
    [review, rows] = [shown, new Map()];
    const { suggested, added } = review;
    const unaccepted = (origin) =>
      review.where((entry) => entry.origin === origin && !review.verdictOf(entry));
    const [withheld, runnersUp] = [unaccepted("withheld"), unaccepted("runner-up")];
    const byReason = Map.groupBy(withheld, (entry) => reasonName(entry.reason));
    fill(
      node,
      suggested.length
        ? h("ul", { "aria-label": "Suggested codes" }, suggested.map(row))
        : empty(
            "search",
            "No code is suggested",
            "The note states nothing that this model can code. You can still add a code.",
          ),
      added.length > 0 && [
        heading("Added by you", added),
        h("ul", { "aria-label": "Added codes" }, added.map(row)),
      ],
      withheld.length > 0 && [
        heading("Withheld", withheld),
        [...byReason].map((group) => fold(...group)),
      ],
      runnersUp.length > 0 && [heading("Not suggested", runnersUp), fold("Next best", runnersUp)],
    );
    node.scrollTop = scrollTop;
    markChosen();
    if (focused) focus(focused.closest("li")?.dataset.code, focused.dataset.part);
  }

  function markChosen() {
    for (const [code, item] of rows)
      item.firstChild.ariaCurrent = code === review.selected?.code ? "true" : null;
  }

  function focus(code, part = "choice") {
    const item = rows.get(code) ?? rows.get(review.selected?.code);
    item?.closest("details")?.toggleAttribute("open", true);
    item?.querySelector(`[data-part=${part}]`)?.focus();
  }

  function move(from, step) {
    const visible = [...rows.values()].filter((item) => !item.closest("details:not([open])"));
    const code = visible[visible.indexOf(rows.get(from.code)) + step]?.dataset.code;
    if (!code) return;
    actions.choose(review.entries.get(code));
    focus(code);
  }

  // Single keys act only while the focus is on a code, so they never get in the way of typing.
  function onkeydown(event) {
    const entry = review.entries.get(event.target.closest("li")?.dataset.code);
    const key = event.key.toLowerCase();
    if (!entry || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in STEPS) move(entry, STEPS[key]);
    else if (key in VERDICT_KEYS) decideAndGoOn(entry, VERDICT_KEYS[key], event.repeat);
    else if (key === "u") actions.decide(entry, null);
    else if (key === "e") actions.explain(entry);
    else if (key === "/") actions.search();
    else return;
    event.preventDefault();
  }

  function decideAndGoOn(entry, verdict, keyIsHeld) {
    if (keyIsHeld) return;
    if (entry.origin !== "suggested")
      return actions.decide(entry, verdict === "accepted" ? verdict : null);
    actions.decide(entry, verdict);
    move(entry, 1);
  }

  return { node, show, markChosen, markVerdict, focus };
}
