import { bar, scaleOf } from "../parts/bar.js";
import { h } from "../parts/dom.js";
import { decimal, number, signed, titleOf } from "../parts/format.js";
import { patternWords } from "../parts/pattern_words.js";

const CODES_SHOWN = 3;

/** A row a pattern, with the codes that it weighs on. `wanted` is a code to put first. */
export function patternTable(patterns, wanted) {
  const scale = scaleOf(patterns.flatMap(({ codes }) => codes.map(({ weight }) => weight)));
  const link = (code) =>
    h(
      "div.link",
      h("span", { title: code.title }, h("b.code", code.code), " ", titleOf(code)),
      bar(code.weight, scale),
      h("b.number", signed(code.weight)),
    );
  const row = (pattern) => {
    const links = pattern.codes
      .toSorted((a, b) => (b.code === wanted) - (a.code === wanted))
      .map(link);
    const rest = links.slice(CODES_SHOWN);
    return h(
      "tr",
      h(
        "th",
        { scope: "row" },
        patternWords(pattern),
        h(
          "small",
          `#${pattern.id} · unit ${pattern.unit.join(".")}`,
          pattern.seeded && h("span.wide", " · from ICD wording"),
        ),
      ),
      h(
        "td",
        links.slice(0, CODES_SHOWN),
        rest.length > 0 && h("details.more", h("summary", `${rest.length} more`), rest),
      ),
      h("td.number", number(pattern.support)),
      h("td.number.wide", decimal(pattern.residual, 1)),
    );
  };
  return h(
    "table.patterns",
    h(
      "thead",
      h(
        "tr",
        h("th", { scope: "col" }, "Pattern"),
        h("th", { scope: "col" }, "Codes and weights"),
        h("th.number", { scope: "col", title: "Training notes that hold the pattern" }, "Support"),
        h(
          "th.number.wide",
          { scope: "col", title: "Standard deviations above chance" },
          "Residual",
        ),
      ),
    ),
    h("tbody", patterns.map(row)),
  );
}
