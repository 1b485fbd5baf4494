// Sends each change of a review to its store, in order, until the store has it.
import { randomId, same } from "../parts/values.js";

const RETRY_MS = [1000, 2000, 5000, 10_000];

export class Saver extends EventTarget {
  /** Why the last attempt failed, or null. */
  error = null;
  #review;
  #store;
  #sending = null;
  // A change whose answer was lost may have been stored, so it is sent again just as it was.
  #unconfirmed = null;
  #failures = 0;
  #timer;

  /** `stored` is the review as the store last gave it. */
  constructor(review, stored, store) {
    super();
    [this.#review, this.stored, this.#store] = [review, stored, store];
    this.confirmed = review.content;
    review.addEventListener("edit", () => this.save());
  }

  get isSaved() {
    return !this.#unconfirmed && same(this.confirmed, this.#review.content);
  }

  /** Go on from a version that someone else stored. */
  rebase(stored) {
    const { encounter, codes, status } = (this.stored = stored);
    this.confirmed = { encounter, codes, status };
    [this.error, this.#unconfirmed] = [null, null];
  }

  stop() {
    clearTimeout(this.#timer);
  }

  /** Resolves when all is saved, or an attempt has failed. */
  save() {
    this.stop();
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
      this.dispatchEvent(new Event("change"));
    });
    return this.#sending;
  }

  async #sendAll() {
    // So that `#sending` is set, and the whole of an edit made, before anything is sent.
    await null;
    try {
      while (!this.isSaved) {
        this.dispatchEvent(new Event("change"));
        const { content, change } = (this.#unconfirmed ??= this.#nextChange());
        this.stored = await this.#store.save(this.#review.id, change);
        [this.confirmed, this.#unconfirmed] = [content, null];
      }
      [this.error, this.#failures] = [null, 0];
    } catch (error) {
      this.error = error;
      if (error.retryable)
        this.#timer = setTimeout(() => this.save(), RETRY_MS[this.#failures++] ?? RETRY_MS.at(-1));
      // A refusal of the key says nothing of an earlier attempt. Any other refusal is final.
      else if (!error.remedy) this.#unconfirmed = null;
    }
  }

  #nextChange() {
    const { content, answer, allowsUnbillable } = this.#review;
    const change = {
      version: this.stored.version,
      codes: content.codes,
      status: content.status,
      allow_unbillable: allowsUnbillable,
      model_version: answer?.model_version ?? this.stored.model_version,
      idempotency_key: randomId(),
    };
    if (!same(content.encounter, this.confirmed.encounter)) change.encounter = content.encounter;
    return { content, change };
  }
}
