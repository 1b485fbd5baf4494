// A finished explanation, as the review page and `dxlens explain --html` both show it.
import { badge } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { percent, titleOf } from "../parts/format.js";
import { habitList, stepList } from "../parts/steps.js";
import { attributions } from "./attributions.js";
import { counterfactual } from "./counterfactual.js";
import { faithfulness } from "./faithfulness.js";

const STATUSES = { withheld: "Withheld", not_suggested: "Not suggested" };

const figure = (value, label) => h("div.figure", h("b", value), h("small", label));
const panel = (title, content) =>
  h("section.panel", h("header", h("h2", title)), h("div.in-words", content));

/** `noteOf(id)` gives a note. Only a code that the network scores has attribution methods. */
export function explanationOf(noteOf, explanation) {
  const { status, steps, decision, probability, network_probability, methods } = explanation;
  return h(
    "div.explanation",
    h(
      "section.panel.verdict",
      h(
        "div",
        h(
          "h2",
          h("b.code", explanation.code),
          " ",
          titleOf(explanation),
          " ",
          status in STATUSES && badge(STATUSES[status]),
        ),
        h("p.muted", explanation.summary),
      ),
      probability != null && figure(percent(probability), "that a coder bills it"),
      network_probability != null && figure(percent(network_probability), "network’s probability"),
    ),
    steps.length > 0 && panel("How it was coded", stepList(steps)),
    decision?.patterns.length > 0 && panel("How coders bill it", habitList(decision)),
    counterfactual(noteOf, explanation),
    methods.length > 0 && attributions(noteOf(explanation.note), explanation),
    methods.length > 0 && faithfulness(explanation),
  );
}
