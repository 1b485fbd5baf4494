// A finished explanation, as the review page and `dxlens explain --html` both show it.
import { h } from "../parts/dom.js";
import { percent, titleOf } from "../parts/format.js";
import { attributions } from "./attributions.js";
import { counterfactual, figure } from "./counterfactual.js";
import { faithfulness } from "./faithfulness.js";

export const explanationOf = (note, explanation) =>
  h(
    "div.explanation",
    h(
      "section.panel.verdict",
      h(
        "div",
        h("h2", h("b.code", explanation.code), " ", titleOf(explanation)),
        h("p.muted", explanation.summary),
      ),
      figure(percent(explanation.network_probability), "network’s probability"),
    ),
    attributions(note, explanation),
    counterfactual(note, explanation),
    faithfulness(explanation),
  );
