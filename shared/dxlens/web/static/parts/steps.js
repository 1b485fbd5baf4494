// How a code came about, in a coder's words: its steps, and how codes like it were billed.
import { badge, firstAndRest } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

const HABITS_SHOWN = 3;

export const stepList = (steps) =>
  h(
    "ol.steps",
    steps.map(({ text, guideline }) =>
      h("li", text, guideline && [" ", badge(`Guideline ${guideline}`, "accent")]),
    ),
  );

/** The decision's patterns, the weightiest first. */
export const habitList = ({ patterns }) =>
  firstAndRest(
    patterns
      .filter(({ conditions }) => conditions.length)
      .toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
      .map(({ text, weight }) =>
        h(
          `li.habit.${weight < 0 ? "against" : "for"}`,
          icon(weight < 0 ? "down" : "up"),
          h("span", text),
          h("span.unseen", weight < 0 ? "Speaks against it" : "Speaks for it"),
        ),
      ),
    HABITS_SHOWN,
  );
