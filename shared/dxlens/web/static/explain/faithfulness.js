// How far each ranking can be trusted: three scores beside a random ranking's, and their curves.
import { bar, scaleOf } from "../parts/bar.js";
import { h } from "../parts/dom.js";
import { decimal, sentenceCase } from "../parts/format.js";
import { curves, seriesKey } from "./curves.js";
import { methodTitle, seriesOf } from "./methods.js";

const SCORES = {
  comprehensiveness: ["Higher is better", "The fall in probability with the top features removed."],
  sufficiency: ["Lower is better", "The fall in probability with only the top features kept."],
  sensitivity: ["Higher is better", "The fall in probability with noise on the top features."],
};

function comparison(methods, score) {
  const [better, meaning] = SCORES[score];
  const rows = [
    ...methods.map(({ method, faithfulness }) => [
      methodTitle(method),
      faithfulness[score],
      `series-${seriesOf(method)}`,
    ]),
    ["Random ranking", methods[0].random_baseline[score], "faint"],
  ];
  // A floor on the scale keeps differences that are mere noise from looking large.
  const scale = scaleOf([0.05, ...rows.map(([, value]) => value)]);
  return h(
    "div",
    h("header", h("h3", sentenceCase(score)), h("small", better)),
    h("p.footnote", meaning),
    h(
      "ul",
      rows.map(([name, value, tone]) =>
        h(
          "li.measure",
          h("span", name),
          bar(value, { ...scale, tone }),
          h("b.number", decimal(value, 3)),
        ),
      ),
    ),
  );
}

export function faithfulness({ methods }) {
  const scores = Object.keys(SCORES);
  return [
    h(
      "section.panel",
      h("header", h("h2", "Faithfulness against random")),
      h(
        "div.columns",
        scores.map((score) => comparison(methods, score)),
      ),
    ),
    h(
      "section.panel",
      h(
        "header",
        h("h2", "Window curves"),
        h(
          "span.legend",
          methods.map(({ method }) => h("span", seriesKey(method), methodTitle(method))),
        ),
      ),
      h(
        "div.columns",
        scores.map((score) =>
          h("div", h("header", h("h3", sentenceCase(score))), curves(methods, score)),
        ),
      ),
      h(
        "footer.footnote",
        "How far the probability moves for five features at a time, most important first. " +
          "If the order is right, sufficiency rises and the other two fall.",
      ),
    ),
  ];
}
