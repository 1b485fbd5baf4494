import { searchCodes } from "../api.js";

const MOST_FOUND = 1000;

/** The learned codes among those that the code search finds, the best match first. */
export async function findLearned(model, q, signal) {
  const learned = new Map(model.codes.map((known) => [known.code, known]));
  const { codes } = await searchCodes({ q, limit: MOST_FOUND }, signal);
  return codes.map(({ code }) => learned.get(code)).filter(Boolean);
}
