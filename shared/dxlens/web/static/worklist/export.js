// What leaves the worklist as a file: finished claims, and training data.
import { checkClaim } from "../api.js";
import { button, callout, openDialog } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { errorCallout } from "../parts/states.js";
import { codesWith } from "../parts/values.js";
import { storageNotice } from "../saving/notice.js";

const TRAINING_FILE = "reviewed-notes.jsonl";
const FILES = { csv: "claims.csv", fhir: "claims.ndjson", training: TRAINING_FILE };
const ICD_VERSIONS = { "ICD-9-CM": 9, "ICD-10-CM": 10 };
const MOST_CHECKED = 1000;

function download(name, parts) {
  const href = URL.createObjectURL(new Blob(parts));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

const trainingHelp = () => [
  h("p.muted", "The file holds the notes’ full text, with the accepted and the rejected codes."),
  h("code.command", `dxlens train ${TRAINING_FILE} --from demo --out model`),
];

function serverExports({ store, keepDays }, onChange) {
  const again = h("input", { type: "checkbox" });
  const result = h("div.problems", { role: "status" });

  async function save(format) {
    const [parts, buttons] = [[], [...result.parentNode.querySelectorAll("button")]];
    let [exported, failure] = [0, null];
    buttons.forEach((each) => (each.disabled = true));
    fill(result, callout("neutral", "Exporting…"));
    try {
      for await (const page of store.export(format, again.checked)) {
        parts.push(page.content);
        exported += page.count;
      }
    } catch (error) {
      failure = error;
    }
    // The pages that came are marked as exported, so they are saved even if a later one failed.
    if (exported) download(FILES[format], parts);
    buttons.forEach((each) => (each.disabled = false));
    const message = `${failure?.message} Some claims may count as exported: tick the box, and export again.`;
    fill(
      result,
      exported > 0 &&
        callout("neutral", `Exported ${count(exported, "encounter")} to ${FILES[format]}.`),
      failure && errorCallout({ ...failure, message }),
      !exported &&
        !failure &&
        callout("neutral", "No finished encounter is waiting to be exported."),
    );
    onChange();
  }

  const saveButton = (label, format) => button(label, () => save(format), { symbol: "download" });
  return [
    h("h3", "Finished claims"),
    h(
      "p.muted",
      "Each is marked as exported",
      keepDays ? `, and deleted ${count(keepDays, "day")} later.` : ".",
    ),
    h("label.tick", again, "Include those that were exported before"),
    h("div.buttons.start", saveButton("CSV", "csv"), saveButton("FHIR Claims", "fhir")),
    h("h3", "Training data"),
    trainingHelp(),
    h("div.buttons.start", saveButton("Training data", "training")),
    result,
  ];
}

function trainingLine({ id, encounter, codes, model_version }, system) {
  const { notes, setting, patient, admitted, date } = encounter;
  const isLoneText = notes.length === 1 && (notes[0].type ?? "other") === "other" && !notes[0].date;
  const line = {
    id: encounter.id || id,
    ...(isLoneText ? { text: notes[0].text } : { notes }),
    labels: codesWith("accepted", codes),
    icd_version: ICD_VERSIONS[system],
    rejected: codesWith("rejected", codes),
    undecided: codesWith("undecided", codes),
    ...{ setting, model_version, patient, patient_id: patient?.id, admitted, date },
  };
  return `${JSON.stringify(line, (_, value) => value ?? undefined)}\n`;
}

async function warnOfUnbillable(records, node) {
  const codes = [...new Set(records.flatMap(({ claim }) => claim))].slice(0, MOST_CHECKED);
  try {
    const checked = await checkClaim({ codes, setting: "outpatient" });
    const found = checked.codes.filter(({ billable }) => !billable).map(({ code }) => code);
    fill(
      node,
      found.length > 0 && callout("warning", `Accepted, but not billable: ${found.join(", ")}`),
    );
  } catch (error) {
    fill(node, callout("warning", `The codes could not be checked. ${error.message}`));
  }
}

function tabExports(session) {
  const [{ judged }, { system }] = [session.store, session.model];
  const warning = h("div.problems");
  const save = () => {
    download(
      TRAINING_FILE,
      judged.map((record) => trainingLine(record, system)),
    );
    judged.forEach((record) => (record.downloaded = true));
  };
  if (system) warnOfUnbillable(judged, warning);
  const disabled = !judged.length;
  return [
    trainingHelp(),
    warning,
    disabled && callout("neutral", "A review can be downloaded once it has a verdict."),
    button(`Download ${count(judged.length, "review")}`, save, {
      kind: "primary",
      symbol: "download",
      disabled,
    }),
    h("p.footnote", "Claims are exported from the server. ", storageNotice(session)),
  ];
}

export const showExports = (session, onChange) =>
  openDialog(
    "Export",
    h("div.stack", session.onServer ? serverExports(session, onChange) : tabExports(session)),
  );
