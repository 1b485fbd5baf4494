// The model view: its headline scores, its card and the codes that it knows.
import { badge, scroller } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { decimal, number } from "../parts/format.js";
import { knownCodes } from "./known_codes.js";
import { markdown } from "./markdown.js";

const HEADLINES = {
  all_codes_micro_f1: "Micro-F1, all codes",
  all_codes_precision: "Precision",
  all_codes_recall: "Recall",
  blended_accuracy: "Accuracy",
  blended_balanced_accuracy: "Balanced accuracy",
  blended_micro_f1: "Micro-F1",
  blended_precision: "Precision",
  blended_recall: "Recall",
  blended_macro_f1: "Macro-F1",
};

const tile = (label, value) => h("div.panel", h("dt", label), h("dd", value));

export function modelView(model, app) {
  const scores = Object.entries(HEADLINES)
    .filter(([name]) => name in model.metrics)
    .slice(0, 3);
  const node = h(
    "div.view.model",
    h(
      "div.toolbar",
      h("h1", "Model"),
      h("code", model.model_version),
      model.demo && badge("A demonstration, not for clinical use", "warning", "alert"),
    ),
    h(
      "dl.tiles",
      tile(["Code set ", model.system && model.code_set_version], model.system ?? "Plain labels"),
      tile("Codes learned", number(model.codes.length)),
      scores.map(([name, label]) =>
        tile(label, [decimal(model.metrics[name]), " ", h("small", "held out")]),
      ),
    ),
    h(
      "div.shelves",
      h(
        "section.panel",
        h("header", h("h2", "Model card")),
        scroller("div.panel-body.prose", "Model card", markdown(model.card)),
      ),
      knownCodes(model, app.showPatterns),
    ),
  );
  return { node };
}
