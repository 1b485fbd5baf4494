// The fields for the patient and the stay.
import { PRIVATE_FIELD, select } from "../parts/controls.js";
import { h } from "../parts/dom.js";

const SEXES = { "": "", female: "Female", male: "Male", other: "Other", unknown: "Unknown" };

const input = (type, attributes) => h("input", { type, ...PRIVATE_FIELD, ...attributes });
export const dateInput = (attributes) =>
  input("date", { min: "1890-01-01", max: "2999-12-31", ...attributes });

const asId = (value) => value.trim();
const asNumber = (value) => (value === "" ? null : Number(value));
const asCodes = (value) =>
  value
    .toUpperCase()
    .split(/[\s,;]+/)
    .filter(Boolean);
const orNull = (value) => value || null;

/** `draft()` gives the draft that the fields write to. */
export function factFields(draft) {
  const fields = [
    ["Encounter ID", "id", input("text", { maxlength: 256 }), asId],
    ["Patient ID", "patient.id", input("text", { maxlength: 256 }), asId],
    ["Age", "patient.age", input("number", { min: 0, max: 130, step: "any" }), asNumber],
    ["Sex", "patient.sex", select(SEXES), orNull],
    ["Birth date", "patient.birth_date", dateInput(), orNull],
    ["Admitted", "admitted", dateInput(), orNull],
    ["Discharge or service", "date", dateInput(), orNull],
    [
      "Discharge status",
      "discharge_status",
      input("number", { min: 1, max: 99, placeholder: "1 is home" }),
      asNumber,
    ],
    ["Procedures", "procedures", input("text", { placeholder: "ICD-10-PCS" }), asCodes],
  ].map(([label, path, control, parse]) => {
    const [name, ofPatient] = [path.split(".").at(-1), path.startsWith("patient.")];
    control.addEventListener("input", () => {
      (ofPatient ? (draft().patient ??= {}) : draft())[name] = parse(control.value);
    });
    const show = () =>
      (control.value = [(ofPatient ? draft().patient : draft())?.[name] ?? ""].flat().join(" "));
    return { node: h("label.field", label, control), show };
  });
  return {
    node: h(
      "div.fact-fields",
      fields.map(({ node }) => node),
    ),
    show: () => fields.forEach(({ show }) => show()),
  };
}
