// The codes that the models score, in a table to filter and sort.
import { Latest } from "../api.js";
import { button, scroller, searchField } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, decimal, number, titleOf } from "../parts/format.js";
import { empty, failed } from "../parts/states.js";
import { findLearned } from "./learned.js";

const PAGE = 100;
// A score on fewer held-out notes than this is mostly chance.
const FEW_NOTES = 10;
const COLUMNS = {
  code: "Code",
  support: "Trained on",
  held_out: "Held out",
  threshold: "Threshold",
  precision: "Precision",
  recall: "Recall",
  f1: "F1",
};

export function knownCodes(model, showPatterns) {
  const latest = new Latest();
  const state = { found: model.codes, column: "support", descending: true, limit: PAGE };
  const [rows, nothing, footer] = [h("tbody"), h("div"), h("footer.pager")];
  const field = searchField("Filter by code or term", filter);
  const headings = Object.entries(COLUMNS).map(([column, name]) => {
    const onclick = () =>
      update({
        column,
        descending: column === state.column ? !state.descending : column !== "code",
      });
    return h(
      column === "code" ? "th" : "th.number",
      { scope: "col", "data-column": column },
      h("button", { type: "button", onclick }, name),
    );
  });
  const viewport = scroller(
    "div.panel-body",
    "Codes that the model knows",
    h("table.known", h("thead", h("tr", headings)), rows),
    nothing,
  );

  const row = (code) =>
    h(
      (code.held_out ?? Infinity) < FEW_NOTES ? "tr.few" : "tr",
      h(
        "th",
        { scope: "row" },
        h(
          "button.code",
          { type: "button", title: "Show its patterns", onclick: () => showPatterns(code.code) },
          code.code,
        ),
        h("small", titleOf(code), code.billable === false && " (not billable)"),
      ),
      h("td.number", number(code.support)),
      h("td.number", code.held_out == null ? "?" : number(code.held_out)),
      h("td.number", decimal(code.threshold)),
      ["precision", "recall", "f1"].map((score) =>
        h("td.number.score", code[score] == null ? "–" : decimal(code[score])),
      ),
    );

  /** Codes with no score come last, whichever way the order runs. */
  function compare(first, second) {
    const [a, b] = [first[state.column], second[state.column]];
    return (a == null) - (b == null) || ((a > b) - (a < b)) * (state.descending ? -1 : 1);
  }

  /** The search knows names such as COPD, but gives only its best thousand for a common word. */
  function filter(q) {
    const spelled = model.codes.filter(({ code, title }) =>
      `${code} ${code.replace(".", "")} ${title}`.toLowerCase().includes(q.toLowerCase()),
    );
    latest.run(
      async (signal) => (q ? findLearned(model, q, signal) : []),
      (named) => update({ found: [...new Set([...named, ...spelled])], limit: PAGE }),
      (error) => {
        update({ found: [] });
        fill(
          nothing,
          failed("Could not search the codes", error, () => filter(q)),
        );
      },
    );
  }

  function update(change) {
    const { found, column, descending, limit } = Object.assign(state, change);
    for (const heading of headings) {
      heading.ariaSort =
        heading.dataset.column !== column ? null : descending ? "descending" : "ascending";
    }
    fill(rows, found.toSorted(compare).slice(0, limit).map(row));
    fill(
      nothing,
      !found.length &&
        empty(
          "search",
          "No such code",
          "The models have not learned it. A note that states it can still get it by its wording.",
        ),
    );
    fill(
      footer,
      h("span.muted", `${number(Math.min(limit, found.length))} of ${count(found.length, "code")}`),
      h("span.spacer"),
      found.length > limit &&
        button("Show more", () => (viewport.focus(), update({ limit: limit + PAGE }))),
      h(
        "p.footnote",
        `Scores in italics rest on fewer than ${FEW_NOTES} held-out notes. A dash: no held-out note has the code, or only the final fit on all notes learned it.`,
      ),
    );
  }

  update({});
  return h(
    "section.panel",
    h("header", h("h2", "Codes"), h("span.spacer"), field.node),
    viewport,
    footer,
  );
}
