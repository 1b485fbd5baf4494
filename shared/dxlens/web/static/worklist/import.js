// Files of many encounters, added to the worklist.
import { endingOf } from "../api.js";
import { button, callout, openDialog, segmented } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, number } from "../parts/format.js";
import { errorCallout, loading } from "../parts/states.js";
import { SETTINGS } from "../parts/terms.js";
import { storageNotice } from "../saving/notice.js";

export const TABLES = ["jsonl", "ndjson", "csv", "tsv", "xlsx", "parquet"];
export const isTable = (file) => TABLES.includes(endingOf(file));

function report({ added, already_there, failed, problems }) {
  const there = already_there > 0 && ` ${number(already_there)} in the worklist already.`;
  return [
    callout("neutral", `Added ${count(added, "encounter")}.`, there),
    failed > 0 && callout("warning", `${number(failed)} could not be read:`),
    h(
      "ul.points",
      problems.map((problem) => h("li", problem)),
    ),
  ];
}

export function importFiles(files, session, onChange) {
  const content = h("div.stack");
  const dialog = openDialog("Import encounters", content);
  if (!session.onServer)
    return fill(
      content,
      callout("warning", "An import needs the server. ", storageNotice(session)),
    );

  let setting = "inpatient";
  const choice = segmented("Setting", SETTINGS, (value) => choice.show((setting = value)));
  choice.show(setting);

  async function importOne(file) {
    if (!isTable(file))
      return callout(
        "danger",
        `An import ends in ${TABLES.join(", ")}. Open a document from New encounter.`,
      );
    return session.store.import(file, setting).then(report, errorCallout);
  }

  async function importAll() {
    fill(content, loading("Importing…"));
    const results = [];
    for (const file of files)
      results.push(h("section.problems", h("h3", file.name), await importOne(file)));
    const close = button("Close", () => dialog.close(), { kind: "primary" });
    fill(content, results, close);
    close.focus();
    onChange();
  }

  const start = button(`Import ${count(files.length, "file")}`, importAll, { kind: "primary" });
  fill(
    content,
    h("p", files.map(({ name }) => name).join(", ")),
    h("p.muted", "The setting of the encounters for which the file names none:"),
    h("div", choice.node),
    start,
  );
  start.focus();
}
