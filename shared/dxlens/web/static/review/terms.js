// How the review words the API's assertions, reasons and flags.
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
  not_billed_here: "Not billed at this site",
  below_minimum: "Too unlikely",
  replaced: "Replaced by another code",
  contradicted: "Contradicted by the notes",
  no_anchor: "Not named in the note",
};
// The edits, which the check of the claim keeps up to date. Other flags tell how a code came about.
const EDITS = {
  retired: "Retired",
  not_billable: "Not billable",
  unknown_code: "No such code",
  invalid_on_date: "Not valid on this date",
  excludes1: "Excludes1 conflict",
  age_conflict: "Age conflict",
  sex_conflict: "Sex conflict",
  manifestation_first: "Cannot come first",
  unacceptable_principal: "Cannot come first",
  poa_required: "Needs POA",
};
const WARNINGS = { ...EDITS, learned: "Says more than the note" };

export const POA = {
  Y: "Yes, present on admission",
  N: "No, arose after admission",
  U: "Unknown: the record does not say",
  W: "Clinically undetermined",
};

export const reasonName = (reason) => REASONS[reason] ?? sentenceCase(reason);

export const firstCodeName = ({ setting }) =>
  setting === "inpatient" ? "Principal" : "First-listed";

/** A code's flags as the claim now stands. `warning` is a short name for one that needs a look. */
export function flagsOf(review, code, checked = review.checked(code)) {
  const entry = review.entry(code);
  const verdict = review.line(code)?.verdict;
  const isStale = ({ kind }) => kind in EDITS && (checked || verdict === "rejected");
  const flags = [
    ...(checked?.flags ?? []).map((flag) => ({ ...flag, warning: EDITS[flag.kind] ?? "Check" })),
    ...entry.flags
      .filter((flag) => !isStale(flag) && !checked?.flags.some(({ kind }) => kind === flag.kind))
      .map((flag) => ({ ...flag, warning: WARNINGS[flag.kind] })),
  ];
  if (entry.origin === "withheld") {
    const warning = verdict === "accepted" ? "Withheld by dxlens" : undefined;
    flags.unshift({ kind: "withheld", message: `Withheld. ${entry.detail}`, warning });
  }
  return flags;
}

/** Why a code that a search lists cannot be billed, or "". */
export function billingProblem({ billable, replacements }) {
  if (replacements.length) return `Retired. Use ${replacements.join(", ")}.`;
  return billable === false ? "Not billable. Choose it to see the codes under it." : "";
}
