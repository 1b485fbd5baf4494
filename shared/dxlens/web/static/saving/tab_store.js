// The worklist of a caller who may not save on the server. It answers as `reviews` in api.js does.
import { encounterName } from "../parts/format.js";
import { STATUSES } from "../parts/terms.js";
import { codesWith, randomId, same } from "../parts/values.js";

const PREVIEW_CHARACTERS = 120;
const FACTS = ["encounter_id", "patient_id", "age", "sex", "date"];

const words = (text) => text.trim().replace(/\s+/g, " ");
const textsOf = ({ encounter }) => encounter.notes.map(({ text }) => words(text));

function withSummary(record) {
  const { id, patient, setting, date, admitted, notes } = record.encounter;
  return {
    ...record,
    encounter_id: id ?? "",
    patient_id: patient?.id ?? "",
    age: patient?.age,
    sex: patient?.sex,
    setting,
    date: date ?? admitted,
    note_count: notes.length,
    preview: words(notes[0].text.slice(0, 1000)).slice(0, PREVIEW_CHARACTERS),
    claim: codesWith("accepted", record.codes),
    updated_at: new Date().toISOString(),
    updated_by: "",
    downloaded: false,
  };
}

export class TabStore {
  records = new Map();

  /** The reviews that have a verdict, whether or not a code was accepted. */
  get judged() {
    return [...this.records.values()].filter(({ codes }) =>
      codes.some(({ verdict }) => verdict !== "undecided"),
    );
  }

  async create({ encounter, codes = [], model_version }) {
    const status = codes.length ? "in_progress" : "new";
    const created = { id: randomId(), version: 1, created_at: new Date().toISOString() };
    const record = withSummary({ ...created, status, encounter, codes, model_version });
    const repeated = [...this.records.values()].find(
      (old) =>
        same(textsOf(old), textsOf(record)) &&
        FACTS.every((name) => !record[name] || record[name] === old[name]),
    );
    if (!repeated) this.records.set(record.id, record);
    return { stored: repeated ?? record, isNew: !repeated };
  }

  async get(id) {
    if (this.records.has(id)) return this.records.get(id);
    throw new Error(
      "That review is not in this tab. Without a key that may save, none outlives it.",
    );
  }

  async save(id, change) {
    const record = { ...(await this.get(id)), ...change, version: change.version + 1 };
    return this.records.set(id, withSummary(record)).get(id);
  }

  async delete(id) {
    this.records.delete(id);
  }

  async list({ q = "", status, setting, sort = "created_at", descending, offset = 0, limit }) {
    const wanted = words(q.toLowerCase()).split(" ");
    const matches = [...this.records.values()].filter((record) => {
      const bare = record.claim.map((code) => code.replace(".", ""));
      const text = [
        encounterName(record.encounter_id, record.id),
        record.patient_id,
        record.preview,
        record.claim,
        bare,
      ];
      const has = (word) => text.join(" ").toLowerCase().includes(word);
      return (!setting || record.setting === setting) && wanted.every(has);
    });
    const counts = Object.fromEntries(Object.keys(STATUSES).map((name) => [name, 0]));
    matches.forEach((record) => counts[record.status]++);
    const found = matches
      .filter((each) =>
        status === "open" ? each.status !== "done" : each.status === (status ?? each.status),
      )
      .sort((a, b) => (a[sort] ?? "").localeCompare(b[sort] ?? "") * (descending ? -1 : 1));
    return { total: found.length, counts, reviews: found.slice(offset, offset + limit) };
  }
}
