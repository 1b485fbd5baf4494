// How the page words the API's values.
export const SETTINGS = { inpatient: "Inpatient", outpatient: "Outpatient" };
export const STATUSES = {
  new: "New",
  in_progress: "In progress",
  waiting: "Waiting on a query",
  done: "Done",
};
export const STATUS_TONES = {
  new: "accent",
  in_progress: "neutral",
  waiting: "warning",
  done: "good",
};
export const NOTE_TYPES = {
  other: "Note",
  emergency: "Emergency",
  admission: "Admission",
  progress: "Progress",
  consult: "Consult",
  operative: "Operative",
  discharge: "Discharge",
  visit: "Visit",
  result: "Result",
};

/** "Note 2", or "Progress 11-04" once a note's type and date are known. */
export function noteName({ type = "other", date }, place) {
  return `${NOTE_TYPES[type]} ${date?.slice(5) ?? (type === "other" ? place + 1 : "")}`.trim();
}
