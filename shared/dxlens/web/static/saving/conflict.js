// What happens when someone else has changed or deleted the review that is being saved.
import { askToChoose } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { same } from "../parts/values.js";
import { eventList } from "../review/history.js";
import { copyInto } from "./session.js";

export const isConflict = (error) => error?.code === "conflict" || error?.code === "not_found";

/** Ask the coder whose work stands. Closing the dialog leaves their own on screen, unsaved. */
export async function settleConflict(review, session, app) {
  if (review.saver.error.code === "not_found") return settleDeletion(review, session, app);
  const { saver } = review;
  const theirs = await session.store.get(review.id);
  const { events } = await session.store.history(review.id);
  const choice = await askToChoose(
    "Someone else changed this review",
    [
      h("p.muted", "Your last changes are not saved yet. Meanwhile, this was done:"),
      eventList(events.filter(({ version }) => version > saver.stored.version)),
      h("p.muted", "If you keep both, yours stand wherever you changed the same thing."),
    ],
    { both: "Keep both", theirs: "Drop my changes" },
  );
  if (!choice) return;
  // Until its first verdict, a review stores no codes and shows the suggestions.
  const suggestions = review.where("suggested").map(({ code }) => ({ code, verdict: "undecided" }));
  const base = { ...saver.confirmed, ...(!saver.confirmed.codes.length && { codes: suggestions }) };
  const content = choice === "both" ? merge(base, review.content, theirs) : theirs;
  saver.rebase(theirs);
  review.reset(content);
}

async function settleDeletion(review, session, app) {
  const choice = await askToChoose(
    "This review was deleted",
    h("p.muted", "Someone deleted it, or it expired, while you had it open."),
    { save: "Save it as a new review", drop: "Let it go" },
  );
  if (!choice) return;
  const copy = choice === "save" && (await copyInto(session.store, review.content));
  session.forget(review.id);
  app.go(copy ? "review" : "worklist", copy?.id, { replace: true });
}

/** Their version, with what I changed since `base`. Nobody has seen the result, so it is not done. */
function merge(base, mine, theirs) {
  const encounter = { ...theirs.encounter };
  for (const name of Object.keys({ ...base.encounter, ...mine.encounter }))
    if (!same(base.encounter[name], mine.encounter[name])) encounter[name] = mine.encounter[name];
  const waiting = mine.status === "waiting" || theirs.status === "waiting";
  const codes = mergeCodes(base.codes, mine.codes, theirs.codes);
  return { encounter, codes, status: waiting ? "waiting" : "in_progress" };
}

function mergeCodes(...versions) {
  const [base, mine, theirs] = versions.map((lines) => new Map(lines.map((l) => [l.code, l])));
  const sharedOrder = (a, b) => [...a.keys()].filter((code) => b.has(code));
  const iReordered = !same(sharedOrder(base, mine), sharedOrder(mine, base));
  const [order, other] = (iReordered ? [mine, theirs] : [theirs, mine]).map((m) => [...m.keys()]);
  other.forEach((code, place) => {
    if (!order.includes(code)) order.splice(order.indexOf(other[place - 1]) + 1, 0, code);
  });
  return order.map((code) => {
    const [was, my, their] = [base, mine, theirs].map(
      (lines) => lines.get(code) ?? { verdict: "undecided" },
    );
    const pick = (field) => (same(was[field], my[field]) ? their : my)[field];
    return { code, verdict: pick("verdict"), poa: pick("poa") ?? null };
  });
}
