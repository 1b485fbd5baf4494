// The codes that the models score, in a table to filter and sort.
import { button, scroller, searchField } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, decimal, number, titleOf } from "../parts/format.js";
import { empty } from "../parts/states.js";

const PAGE = 100;
const COLUMNS = {
  code: "Code",
  support: "Notes",
  threshold: "Threshold",
  precision: "Precision",
  recall: "Recall",
  f1: "F1",
};

export function knownCodes(codes, showPatterns) {
  const state = { q: "", column: "support", descending: true, limit: PAGE };
  const [rows, nothing, footer] = [h("tbody"), h("div"), h("footer.pager")];
  const field = searchField("Filter by code or title", (q) =>
    update({ q: q.toLowerCase(), limit: PAGE }),
  );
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
      "tr",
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
      ["threshold", "precision", "recall", "f1"].map((score) =>
        h("td.number", code[score] == null ? "–" : decimal(code[score])),
      ),
    );

  /** Codes with no score come last, whichever way the order runs. */
  function compare(first, second) {
    const [a, b] = [first[state.column], second[state.column]];
    return (a == null) - (b == null) || ((a > b) - (a < b)) * (state.descending ? -1 : 1);
  }

  function update(change) {
    const { q, column, descending, limit } = Object.assign(state, change);
    const found = codes.filter(({ code, title }) =>
      `${code} ${code.replace(".", "")} ${title}`.toLowerCase().includes(q),
    );
    for (const heading of headings) {
      heading.ariaSort =
        heading.dataset.column !== column ? null : descending ? "descending" : "ascending";
    }
    fill(rows, found.sort(compare).slice(0, limit).map(row));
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
      h(
        "span.muted",
        `${number(Math.min(limit, found.length))} of ${count(found.length, "code")}. A dash: no held-out note to score on.`,
      ),
      h("span.spacer"),
      found.length > limit &&
        button("Show more", () => (viewport.focus(), update({ limit: limit + PAGE }))),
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
