// What would have to go from the note for the code to be withdrawn.
import { h } from "../parts/dom.js";
import { number, percent } from "../parts/format.js";
import { icon } from "../parts/icons.js";

const QUOTES = 6;
const NONE =
  "There is none: the code is not suggested, or no small change to the note withdraws it.";

export const figure = (value, label) => h("div.figure", h("b", value), h("small", label));

function removal(note, code, found) {
  const rest = found.spans.length - QUOTES;
  return [
    h(
      "div",
      h("p", "Without these words, ", h("b", code), " is no longer suggested."),
      h(
        "ul",
        found.spans.slice(0, QUOTES).map((span) =>
          h(
            "li.quote",
            note.quote(span, (text) => h("del", text)),
          ),
        ),
      ),
      rest > 0 && h("p.footnote", `And ${number(rest)} more.`),
    ),
    h(
      "div.change",
      figure(percent(found.probability_before), "as written"),
      icon("arrow"),
      figure(percent(found.probability_after), "without them"),
      h("p.footnote", `Both models together. The threshold is ${percent(found.threshold)}.`),
    ),
  ];
}

export const counterfactual = (note, { code, counterfactual: found }) =>
  h(
    "section.panel",
    h("header", h("h2", "Counterfactual")),
    h("div.counterfactual", found ? removal(note, code, found) : h("p.muted", NONE)),
  );
