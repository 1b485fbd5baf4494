// One note under review: the service's answer, and what the coder made of it.
import { NoteText } from "../parts/note_text.js";

const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

/**
 * Each code is an entry, whose `origin` is "suggested", "withheld", "runner-up" or "search".
 * Accepting one that was not suggested adds it.
 */
export class Review {
  id = randomId();
  entries = new Map();
  verdicts = new Map();
  selected = null;

  constructor(text) {
    this.text = text;
    this.note = new NoteText(text);
  }

  /** Take a new answer. A suggestion that it no longer makes loses its verdict. */
  update(prediction, setting) {
    const added = this.added;
    const entries = [
      ...prediction.codes.filter((code) => code.suggested).map((code) => entry(code, "suggested")),
      ...prediction.excluded.map((code) => entry(code, "withheld")),
      ...prediction.codes.filter((code) => !code.suggested).map((code) => entry(code, "runner-up")),
    ];
    this.entries = new Map(entries.map((each) => [each.code, each]));
    this.verdicts = new Map(
      [...this.verdicts].filter(([code]) => this.entries.get(code)?.origin === "suggested"),
    );
    added.forEach((each) => this.add(each.listed));
    this.setting = setting;
    this.modelVersion = prediction.model_version;
    this.selected = this.entries.get(this.selected?.code) ?? this.suggested[0] ?? null;
  }

  /** Accept a code as the code set lists it. */
  add(listed) {
    if (!this.entries.has(listed.code)) this.entries.set(listed.code, entry(listed, "search"));
    const added = Object.assign(this.entries.get(listed.code), { listed });
    this.verdicts.set(added.code, "accepted");
    return added;
  }

  /** `verdict` is "accepted", "rejected", or null to take a verdict back. */
  decide({ code, origin }, verdict) {
    if (verdict) this.verdicts.set(code, verdict);
    else this.verdicts.delete(code);
    if (!verdict && origin === "search") {
      this.entries.delete(code);
      if (this.selected?.code === code) this.selected = this.suggested[0] ?? null;
    }
  }

  verdictOf({ code }) {
    return this.verdicts.get(code) ?? null;
  }

  where(test) {
    return [...this.entries.values()].filter(test);
  }

  get suggested() {
    return this.where((each) => each.origin === "suggested");
  }

  get accepted() {
    return this.where((each) => this.verdictOf(each) === "accepted");
  }

  get added() {
    return this.accepted.filter((each) => each.origin !== "suggested");
  }

  get undecided() {
    return this.suggested.filter((each) => !this.verdictOf(each));
  }
}

const entry = (code, origin) => ({ evidence: [], patterns: [], flags: [], ...code, origin });
