// A finished explanation, as the review page and `dxlens explain --html` both show it.
import { h } from "../parts/dom.js";
import { percent, titleOf } from "../parts/format.js";
import { habitList, stepList } from "../parts/steps.js";
import { attributions } from "./attributions.js";
import { counterfactual, figure } from "./counterfactual.js";
import { faithfulness } from "./faithfulness.js";

const panel = (title, content) =>
  h("section.panel", h("header", h("h2", title)), h("div.in-words", content));

/** The attribution methods need the network's score, which not every code has. */
export function explanationOf(note, explanation) {
  const { steps, decision, probability, network_probability, methods } = explanation;
  return h(
    "div.explanation",
    h(
      "section.panel.verdict",
      h(
        "div",
        h("h2", h("b.code", explanation.code), " ", titleOf(explanation)),
        h("p.muted", explanation.summary),
      ),
      probability != null && figure(percent(probability), "that a coder bills it"),
      network_probability != null && figure(percent(network_probability), "network’s probability"),
    ),
    steps?.length > 0 && panel("How it was coded", stepList(steps)),
    decision?.patterns.length > 0 && panel("How coders bill it", habitList(decision)),
    methods.length > 0 && attributions(note, explanation),
    counterfactual(note, explanation),
    methods.length > 0 && faithfulness(explanation),
  );
}
