// PDD's patterns in plain words. A condition arrives as "chest pain: present".
import { h } from "./dom.js";
import { count } from "./format.js";

const WORDING = "wording of ";

/** A feature is a term of the note, or any of ICD's phrases for a code. */
export const featureName = (feature) =>
  feature.startsWith(WORDING) ? `ICD ${feature}` : `“${feature}”`;

function inWords(condition) {
  const split = condition.lastIndexOf(": ");
  const [name, value] = [
    h("b", featureName(condition.slice(0, split))),
    condition.slice(split + 2),
  ];
  if (value === "present") return name;
  if (value === "absent") return ["no ", name];
  return [name, value === "prominent" ? " early or often" : ` (${value})`];
}

export const patternWords = ({ conditions }) =>
  h(
    "span.pattern-words",
    "Has ",
    conditions.map((each, place) => [place > 0 && " and ", inWords(each)]),
  );

export const supportWords = ({ support, seeded }) =>
  seeded && !support
    ? "From ICD wording; in no training note"
    : `In ${count(support, "training note")}`;
