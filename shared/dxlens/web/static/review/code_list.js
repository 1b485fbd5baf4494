// The claim in its order, and under it the codes that were not suggested, folded away by reason.
import { fill, h } from "../parts/dom.js";
import { number } from "../parts/format.js";
import { empty } from "../parts/states.js";
import { same } from "../parts/values.js";
import { codeRow } from "./code_row.js";
import { reasonName } from "./terms.js";

const codesOf = (entries) => entries.map(({ code }) => code);

export function codeList(actions) {
  const claim = h("ul.claim", { "aria-label": "Claim" });
  const rest = h("div.rest");
  const node = h("div.panel-body.code-list", { onfocusin }, claim, rest);
  const unfolded = new Set();
  let [review, answer, layout] = [null, null, null];
  let rows = new Map();

  const codeAt = (target) => target.closest?.(".code-row")?.dataset.code;

  // The code with the focus is always the code on show, so no key acts on one unseen.
  function onfocusin({ target }) {
    const code = codeAt(target);
    if (code && code !== review.selected) actions.choose(code);
  }

  function rowOf(code) {
    if (!rows.has(code)) rows.set(code, codeRow(review, code, actions));
    return rows.get(code);
  }

  const nodesOf = (codes) => codes.map((code) => rowOf(code).node);

  function fold([name, codes]) {
    const ontoggle = ({ target }) => unfolded[target.open ? "add" : "delete"](name);
    return h(
      "details.fold",
      { open: unfolded.has(name), ontoggle },
      h("summary", h("span", name), h("span.preview", codes.join(", "))),
      h("ul", nodesOf(codes)),
    );
  }

  function arrange({ listed, withheld, runnersUp }) {
    const { activeElement } = document;
    const hadFocus = node.contains(activeElement);
    const { scrollTop } = node;
    const byReason = Map.groupBy(withheld, (code) => reasonName(review.entry(code).reason));
    const heading = (title, codes) => h("h3.eyebrow", `${title} · ${number(codes.length)}`);
    fill(claim, nodesOf(listed));
    fill(
      rest,
      !listed.length &&
        answer &&
        empty(
          "search",
          "No code is suggested",
          "The notes state nothing that this model can code. You can still add a code.",
        ),
      withheld.length > 0 && [heading("Withheld", withheld), [...byReason].map(fold)],
      runnersUp.length > 0 && [heading("Not suggested", runnersUp), fold(["Next best", runnersUp])],
    );
    node.scrollTop = scrollTop;
    if (hadFocus) focus();
  }

  function show(shown) {
    if (shown !== review) unfolded.clear();
    if (shown !== review || shown.answer !== answer) [rows, layout] = [new Map(), null];
    [review, answer] = [shown, shown.answer];
    const lines = new Map(review.lines.map((line) => [line.code, line]));
    const unlisted = (origin) => codesOf(review.where(origin)).filter((code) => !lines.has(code));
    const wanted = {
      listed: [...lines.keys()],
      withheld: unlisted("withheld"),
      runnersUp: unlisted("runner-up"),
    };
    const [working, queried] = [codesOf(review.working), codesOf(review.queries)];
    const all = Object.values(wanted).flat();
    for (const code of rows.keys()) if (!all.includes(code)) rows.delete(code);
    for (const code of all)
      rowOf(code).update(lines.get(code), working.indexOf(code) + 1, queried.includes(code));
    markChosen();
    if (!same(wanted, layout)) arrange((layout = wanted));
  }

  function markChosen() {
    for (const [code, row] of rows) row.setChosen(code === review.selected);
  }

  function focus() {
    const row = rows.get(review.selected);
    row?.node.closest("details")?.toggleAttribute("open", true);
    row?.choice.focus();
    return Boolean(row);
  }

  /** The code that is `step` rows from the chosen one, among those that are not folded away. */
  function neighbour(step) {
    const visible = [...node.querySelectorAll(".claim .code-row, [open] .code-row")].map(codeAt);
    return visible[visible.indexOf(review.selected) + step];
  }

  allowDragging(claim, codeAt, (code, target, isAfter) => {
    const others = codesOf(review.lines).filter((other) => other !== code);
    actions.move(code, others.indexOf(target) + isAfter);
  });
  return { node, show, markChosen, focus, neighbour };
}

function allowDragging(list, codeAt, onDrop) {
  let dragged = null;
  const unmark = () => list.querySelector("[data-drop]")?.removeAttribute("data-drop");
  const targetOf = (event) => {
    const row = event.target.closest?.(".code-row");
    if (!dragged || !row || codeAt(row) === dragged) return {};
    const { top, height } = row.getBoundingClientRect();
    event.preventDefault();
    return { row, isAfter: event.clientY > top + height / 2 };
  };
  list.addEventListener("dragstart", (event) => {
    dragged = codeAt(event.target);
    event.dataTransfer.setData("text/plain", dragged);
    event.dataTransfer.effectAllowed = "move";
  });
  list.addEventListener("dragover", (event) => {
    const { row, isAfter } = targetOf(event);
    unmark();
    if (row) row.dataset.drop = isAfter ? "after" : "before";
  });
  list.addEventListener("drop", (event) => {
    const { row, isAfter } = targetOf(event);
    unmark();
    if (row) onDrop(dragged, codeAt(row), isAfter);
  });
  list.addEventListener("dragend", () => {
    dragged = null;
    unmark();
  });
}
