// One encounter under review: what the coder has made of it, and what the service says of that.
import { checkClaim, predict } from "../api.js";
import { NoteText } from "../parts/note_text.js";
import { codesWith, same } from "../parts/values.js";
import { queriesOfAdded } from "./added_queries.js";

// Suggestions count toward top_k, so this leaves most encounters a few runners-up.
const TOP_K = 25;
const UNDO_DEPTH = 200;

export const suggestCodes = (encounter, signal) => predict({ ...encounter, top_k: TOP_K }, signal);

/**
 * `content` is what is stored: the encounter, the codes with their verdicts, and the status. It is
 * replaced and never changed in place, and each replacement fires "edit".
 *
 * `entries` has what the service says of each code. Its `origin` is "suggested", "withheld",
 * "runner-up" or "added". A verdict outlives any change to the answer.
 */
export class Review extends EventTarget {
  /** The service's answer for `content.encounter`, or null while there is none. */
  answer = null;
  /** The latest check of the working claim. */
  check = null;
  entries = new Map();
  /** The code that the panels show and the keys act on. */
  selected = null;
  /** The editor's changes to the encounter, until they are applied. */
  draft = null;
  allowsUnbillable = false;
  #lines = null;
  #past = [];
  #titles = new Map();

  constructor({ id, encounter, codes, status }, system) {
    super();
    Object.assign(this, { id, system, content: { encounter, codes, status } });
    this.#readNotes();
  }

  get encounter() {
    return this.content.encounter;
  }

  /** Every code of the claim in order: the stored ones, and new suggestions among them. */
  get lines() {
    return (this.#lines ??= this.#mergeLines());
  }

  #mergeLines() {
    const suggested = this.where("suggested").map(({ code }) => code);
    const lines = this.content.codes.filter(
      ({ code, verdict }) => verdict !== "undecided" || !this.answer || suggested.includes(code),
    );
    // A new suggestion never takes the place of a principal diagnosis that was accepted.
    let place = lines.findIndex(({ verdict }) => verdict === "accepted") + 1;
    const earliest = place;
    for (const code of suggested) {
      const found = lines.findIndex((line) => line.code === code);
      if (found < 0) lines.splice(place, 0, { code, verdict: "undecided", poa: null });
      place = Math.max(earliest, (found < 0 ? place : found) + 1);
    }
    return lines;
  }

  /** The claim as it will be if every open suggestion is accepted. */
  get working() {
    return this.lines.filter(({ verdict }) => verdict !== "rejected");
  }

  codes(verdict) {
    return codesWith(verdict, this.lines);
  }

  line(code) {
    return this.lines.find((line) => line.code === code);
  }

  where(origin) {
    return [...this.entries.values()].filter((entry) => entry.origin === origin);
  }

  entry(code) {
    const title = this.#titles.get(code) ?? code;
    return this.entries.get(code) ?? toEntry({ code, title }, "added");
  }

  checked(code) {
    return this.check?.codes.find((each) => each.code === code);
  }

  /** Those that the notes raise, but for rejected codes, and those that an added code raises. */
  get queries() {
    const rejected = this.codes("rejected");
    const ofNotes = (this.answer?.queries ?? []).filter(({ code }) => !rejected.includes(code));
    const ofAdded = (this.check?.queries ?? []).filter(
      ({ code }) => this.#isAdded(code) && !ofNotes.some((query) => query.code === code),
    );
    return [...ofNotes, ...ofAdded];
  }

  #isAdded(code) {
    return this.line(code)?.verdict === "accepted" && this.entry(code).origin !== "suggested";
  }

  /** The coder's indicator, or else the service's. */
  poaOf({ code, poa }) {
    if (this.checked(code)?.poa_exempt) return "exempt";
    return poa ?? this.entries.get(code)?.poa ?? null;
  }

  /** The note that a span of evidence is in, by its place. */
  placeOf({ note }) {
    return Math.max(
      0,
      this.encounter.notes.findIndex(({ id }, at) => (id || `notes[${at}]`) === note),
    );
  }

  setAnswer(answer) {
    [this.answer, this.#lines] = [answer, null];
    const ranked = answer?.codes ?? [];
    const entries = [
      ...ranked.filter((code) => !code.suggested).map((code) => toEntry(code, "runner-up")),
      ...(answer?.excluded ?? []).map((code) => toEntry(code, "withheld")),
      ...ranked.filter((code) => code.suggested).map((code) => toEntry(code, "suggested")),
    ];
    // Where a code is in two lists, the later one counts.
    this.entries = new Map();
    for (const entry of entries) {
      this.entries.delete(entry.code);
      this.entries.set(entry.code, entry);
      this.#titles.set(entry.code, entry.title);
    }
  }

  claimRequest(lines) {
    const { setting, patient, admitted, date, procedures, discharge_status } = this.encounter;
    const poa = (line) =>
      setting === "inpatient" ? (line.poa ?? this.entry(line.code).poa) : null;
    const codes = lines.map((line) => ({ code: line.code, poa: poa(line) }));
    return { codes, setting, patient, admitted, date, procedures, discharge_status };
  }

  /** The edits and the DRG of some lines. Plain labels have none. */
  async checkLines(lines, signal) {
    if (!this.system) return { codes: [], flags: [] };
    const check = await checkClaim(this.claimRequest(lines), signal);
    for (const { code, title } of check.codes) if (title) this.#titles.set(code, title);
    return check;
  }

  /** The check of the working claim, with the queries of the codes that the coder added. */
  async checkWorking(signal) {
    const check = await this.checkLines(this.working, signal);
    const added = check.codes.filter(({ code }) => this.#isAdded(code));
    const queries = await Promise.all(
      added.map((each) => queriesOfAdded(each, this.encounter, signal)),
    );
    return { ...check, queries: queries.flat() };
  }

  decide(codes, verdict) {
    const decided = (line) => {
      // What is accepted is what was on screen, whatever a later model says.
      const stamp = verdict === "accepted" && this.encounter.setting === "inpatient";
      return { ...line, verdict, poa: stamp ? this.poaOf(line) : line.poa };
    };
    const lines = this.lines;
    const added = codes.filter((code) => !lines.some((line) => line.code === code));
    this.#setLines(
      [...lines, ...added.map((code) => ({ code, poa: null }))].map((line) =>
        codes.includes(line.code) ? decided(line) : line,
      ),
    );
  }

  add({ code, title }) {
    this.#titles.set(code, title);
    this.decide([code], "accepted");
  }

  /** Another code takes this one's place and POA. A suggestion that is replaced is rejected. */
  swap(old, { code, title }) {
    this.#titles.set(code, title);
    const swapped = (line) => {
      const poa = this.poaOf(line);
      return [
        { code, verdict: "accepted", poa: poa === "exempt" ? null : poa },
        { ...line, verdict: this.entry(old).origin === "suggested" ? "rejected" : "undecided" },
      ];
    };
    const others = this.lines.filter((line) => line.code !== code);
    if (!this.line(old)) others.push({ code: old, poa: null });
    this.#setLines(others.flatMap((line) => (line.code === old ? swapped(line) : line)));
  }

  setPoa(code, poa) {
    this.#setLines(this.lines.map((line) => (line.code === code ? { ...line, poa } : line)));
  }

  move(code, place) {
    const others = this.lines.filter((line) => line.code !== code);
    if (place >= 0) this.#setLines(others.toSpliced(place, 0, this.line(code)));
  }

  setEncounter(encounter) {
    this.#edit({ encounter });
  }

  setStatus(status) {
    this.#replace({ ...this.content, status });
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  undo() {
    if (!this.canUndo) return;
    const { selected, ...earlier } = this.#past.pop();
    this.selected = selected;
    this.#replace({ ...earlier, status: this.#statusWhileWorking });
  }

  /** Take content from elsewhere. Undoing past it would overwrite another's work. */
  reset({ encounter, codes, status }) {
    this.#past = [];
    this.#replace({ encounter, codes, status });
  }

  get #statusWhileWorking() {
    return this.content.status === "waiting" ? "waiting" : "in_progress";
  }

  #setLines(lines) {
    if (!same(lines, this.lines)) this.#edit({ codes: lines });
  }

  #edit(change) {
    if (same({ ...this.content, ...change }, this.content)) return;
    this.#past = [...this.#past.slice(-UNDO_DEPTH), { ...this.content, selected: this.selected }];
    this.#replace({ ...this.content, ...change, status: this.#statusWhileWorking });
  }

  #replace(content) {
    const isRecoded = !same(content.encounter, this.encounter);
    [this.content, this.#lines] = [content, null];
    if (isRecoded) {
      this.#readNotes();
      this.setAnswer(null);
    }
    this.dispatchEvent(new Event("edit"));
  }

  #readNotes() {
    this.notes = this.encounter.notes.map(({ text }) => new NoteText(text));
  }
}

const toEntry = (code, origin) => ({ evidence: [], flags: [], steps: [], ...code, origin });
