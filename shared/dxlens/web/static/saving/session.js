// The reviews that this tab has open, and where they are kept: on the server, or in the tab.
import { reviews as serverStore } from "../api.js";
import { count } from "../parts/format.js";
import { randomId, same } from "../parts/values.js";
import { Review, suggestCodes } from "../review/review.js";
import { Saver } from "./saver.js";
import { TabStore } from "./tab_store.js";

export class Session {
  store = new TabStore();
  /** The review that was open last. */
  current = null;
  /** Whether the worklist had nothing when the page started. */
  isEmpty = true;
  keepDays = null;
  #open = new Map();

  static async start(model) {
    const session = Object.assign(new Session(), { model });
    await session.moveToServer().catch((error) => {
      // Only a caller who may save hears that the database is down.
      if (error.code !== "unavailable") throw error;
      Object.assign(session, { store: serverStore, isEmpty: false });
    });
    return session;
  }

  get onServer() {
    return this.store === serverStore;
  }

  /** If the key may save, store this tab's reviews on the server. Says whether it did so now. */
  async moveToServer() {
    if (this.onServer) return false;
    let page;
    try {
      page = await serverStore.list({ limit: 0 });
    } catch (error) {
      if (error.code === "forbidden") return false;
      throw error;
    }
    const copies = [];
    for (const record of this.store.records.values())
      copies.push([await copyInto(serverStore, record), this.#open.get(record.id)?.draft]);
    Object.assign(this, { store: serverStore, isEmpty: !page.total, keepDays: page.keep_days });
    this.#open.clear();
    for (const [copy, draft] of copies) if (draft) this.#take(copy).draft = draft;
    this.current = null;
    return true;
  }

  /** Code an encounter and add it. One that the worklist has already is opened as it stands. */
  async add(encounter, signal) {
    const answer = await suggestCodes(encounter, signal);
    const { model_version } = answer;
    const { stored, isNew } = await this.store.create({ encounter, model_version }, signal);
    const review = this.#take(stored);
    if (isNew) review.setAnswer(answer);
    this.isEmpty = false;
    return { review, isNew };
  }

  /** A review with work that the store lacks is never replaced by the store's copy. */
  async open(id, signal) {
    const held = this.#open.get(id);
    if (held && hasOwnWork(held)) return (this.current = held);
    return this.#take(await this.store.get(id, signal));
  }

  #take(stored) {
    let review = this.#open.get(stored.id);
    if (!review || (review.saver.stored.version < stored.version && !hasOwnWork(review))) {
      review = new Review(stored, this.model.system);
      review.saver = new Saver(review, stored, this.store);
    }
    for (const [id, other] of this.#open) if (!hasOwnWork(other)) this.#open.delete(id);
    this.#open.set(review.id, review);
    return (this.current = review);
  }

  /** Delete a review. Gives a function that stores it anew, though without its history. */
  async remove(id) {
    const record = { ...(await this.store.get(id)), ...this.#open.get(id)?.content };
    await this.store.delete(id);
    this.forget(id);
    return () => copyInto(this.store, record);
  }

  forget(id) {
    this.#open.get(id)?.saver.stop();
    this.#open.delete(id);
    if (this.current?.id === id) this.current = null;
  }

  /** The ids of the reviews whose changes could not be saved. */
  get failing() {
    return [...this.#open.values()].filter(({ saver }) => saver.error).map(({ id }) => id);
  }

  /** What closing the tab would lose, in words. */
  unsaved() {
    const open = [...this.#open.values()];
    const lost = [
      [open.filter(({ saver }) => !saver.isSaved), "with changes that are not saved yet"],
      [open.filter(({ draft }) => draft), "with edits that you have not applied"],
      [
        (this.store.judged ?? []).filter((each) => !each.downloaded),
        "that you have not downloaded",
      ],
    ];
    return lost
      .filter(([reviews]) => reviews.length)
      .map(([reviews, what]) => `${count(reviews.length, "review")} ${what}`);
  }
}

const hasOwnWork = (review) => !review.saver.isSaved || Boolean(review.draft);

/** Where the store has the encounter with other verdicts, both are kept, under two names. */
export async function copyInto(store, record) {
  const { encounter, codes, status, model_version } = record;
  const { stored, isNew } = await store.create({ encounter, codes, model_version });
  if (!isNew && codes.length && !same(stored.codes, codes)) {
    const id = `${encounter.id ?? ""} (copy ${randomId().slice(0, 4)})`.trim();
    return copyInto(store, { ...record, encounter: { ...encounter, id } });
  }
  if (!isNew || stored.status === status) return stored;
  const { id, version } = stored;
  return store.save(id, { version, status, allow_unbillable: true, model_version });
}
