// An encounter while it is being typed, and how documents from files join it.
import { readDocuments } from "../api.js";

const MAX_FILE_BYTES = 32 * 1024 * 1024;

export const blankDraft = (setting = "inpatient") => ({ setting, notes: [{ text: "" }] });

const hasText = ({ text }) => Boolean(text.trim());

export const hasNote = (draft) => draft.notes.some(hasText);

/** The encounter to send: a copy without its empty notes. */
export const encounterOf = (draft) =>
  structuredClone({ ...draft, notes: draft.notes.filter(hasText) });

/** The documents of some files, and what the coder should know of them. All are read, or none. */
export async function readFiles(files, signal) {
  const [documents, remarks] = [[], []];
  for (const file of files) {
    try {
      if (file.size > MAX_FILE_BYTES) throw new Error("It is larger than 32 MB.");
      const read = await readDocuments(file, signal);
      documents.push(...read.documents);
      const told = [...read.skipped, ...read.documents.map(({ warning }) => warning)];
      remarks.push(...told.filter(Boolean).map((remark) => `${file.name}: ${remark}`));
    } catch (error) {
      error.message = `${file.name} was not opened. ${error.message}`;
      throw error;
    }
  }
  return { documents, remarks };
}

/** Whether nothing that they say of the patient or the admission tells them apart. */
export function areOfOneStay(documents, draft) {
  const all = [{ ...draft, patient_id: draft.patient?.id }, ...documents];
  const stated = (read) => [...new Set(all.map(read).filter((value) => value || value === 0))];
  const ages = stated(({ patient }) => patient?.age);
  const facts = [
    (each) => each.patient_id,
    (each) => each.admitted,
    ({ patient }) => patient?.birth_date,
    ({ patient }) => patient?.sex !== "unknown" && patient?.sex,
  ];
  // A birthday may fall within the stay.
  return (
    facts.every((read) => stated(read).length < 2) && Math.max(...ages) - Math.min(...ages) <= 1
  );
}

/** Add documents as notes. What they say of the patient and the stay fills only empty fields. */
export function withDocuments(draft, documents) {
  const joined = { ...draft, notes: draft.notes.filter(hasText) };
  for (const {
    text,
    type,
    date,
    patient,
    patient_id,
    setting,
    admitted,
    discharged,
  } of documents) {
    if (!joined.notes.length) joined.setting = setting ?? joined.setting;
    joined.notes.push({ text, type, date });
    joined.admitted ??= admitted;
    joined.date ??= discharged;
    const known = { ...joined.patient };
    if (known.age == null && !known.birth_date)
      Object.assign(
        known,
        patient?.birth_date ? { birth_date: patient.birth_date } : { age: patient?.age },
      );
    joined.patient = { ...known, sex: known.sex ?? patient?.sex, id: known.id || patient_id };
  }
  return joined;
}

/** The API names fields as a program would. */
export const inPlainWords = (message) =>
  message
    .replace(/notes\[(\d+)\](?:\.(\w+))?/g, (_, at, field) =>
      field && field !== "text"
        ? `The ${field.replace("_", " ")} of note ${+at + 1}`
        : `Note ${+at + 1}`,
    )
    .replace(/procedures\[(\d+)\]/, (_, at) => `Procedure ${+at + 1}`)
    .replace(/patient\.(\w+)/g, (_, field) => `The ${field.replace("_", " ")}`)
    .replace(/date, the day of/, "the day of")
    .replace(/^admitted/, "The admission date")
    .replace(/(before|after) admitted/, "$1 the admission date")
    .replace(/(?<=[a-z] )The /g, "the ");
