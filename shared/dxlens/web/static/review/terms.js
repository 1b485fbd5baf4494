// How the page words the API's assertions, reasons and flags.
import { sentenceCase } from "../parts/format.js";

export const ASSERTIONS = [
  "present",
  "uncertain",
  "historical",
  "hypothetical",
  "family",
  "negated",
];

const REASONS = {
  negated: "Denied or ruled out",
  family: "About a relative",
  historical: "In the past",
  hypothetical: "Hypothetical",
  combined: "Part of a combination code",
  integral_symptom: "Symptom of a diagnosis",
  incidental: "Noted in passing",
  catch_all: "Too vague",
  no_anchor: "Not named in the note",
};
// The other kinds of flag only say how a code came about.
const WARNINGS = {
  retired: "Retired",
  not_billable: "Not billable",
  excludes1: "Excludes1 conflict",
};

export const reasonName = (reason) => REASONS[reason] ?? sentenceCase(reason);

/** An entry's flags. Only the code set tells of those of a code that the coder added. */
export function flagsOf({ flags, listed }) {
  const all = flags.length || !listed ? flags : billingFlags(listed);
  return all.map(({ kind, message }) => ({ message, warning: WARNINGS[kind] }));
}

export function billingFlags({ billable, replacements }) {
  if (replacements.length)
    return [{ kind: "retired", message: `Retired. Use ${replacements.join(", ")}.` }];
  return billable === false
    ? [{ kind: "not_billable", message: "Not billable. Use a more specific code." }]
    : [];
}

/** What backs a code that has no probability, or one that would mislead. Else null. */
export function backingOf({ basis, flags }) {
  const kinds = flags.map((flag) => flag.kind);
  if (basis === "model" && !kinds.includes("below_threshold")) return null;
  if (basis === "rule" || kinds.includes("combination") || kinds.includes("history"))
    return "By rule";
  return basis ? "By wording" : null;
}
