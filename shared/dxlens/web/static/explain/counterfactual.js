// The small change to the notes that would withdraw the code, or bring a withheld one back.
import { h } from "../parts/dom.js";
import { number } from "../parts/format.js";

const QUOTES = 6;
const NONE = "No small change to the notes was found that alters this code.";

function change(noteOf, { text, spans, added }) {
  const rest = spans.length - QUOTES;
  const quote = (span) => noteOf(span.note).quote(span, (words) => h("del", words));
  return [
    h("p", text),
    h(
      "ul",
      spans.slice(0, QUOTES).map((span) => h("li.quote", quote(span))),
      added && h("li.quote", h("ins", added)),
    ),
    rest > 0 && h("p.footnote", `And ${number(rest)} more.`),
  ];
}

export const counterfactual = (noteOf, { counterfactual: found }) =>
  h(
    "section.panel",
    h("header", h("h2", "What would change it")),
    h("div.counterfactual", found ? change(noteOf, found) : h("p.muted", NONE)),
  );
