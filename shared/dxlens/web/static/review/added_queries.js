// The service asks only about words in a note, so an added code's title is sent as a note.
import { predict } from "../api.js";

const VAGUE = /unspecified|not specified/i;
const known = new Map();

/** The queries that a code raises by itself, such as for the side or stage that it lacks. */
export async function queriesOfAdded({ code, title }, { setting, date }, signal) {
  if (!VAGUE.test(title)) return [];
  const key = [code, setting, date].join();
  if (!known.has(key)) {
    const notes = [{ text: `Assessment: ${title}.` }];
    const { queries } = await predict({ notes, setting, date, top_k: 0 }, signal);
    const reworded = (query) => ({
      ...query,
      // The first sentence quotes the title as if the record held it.
      question: query.question.replace(/^The record says “.*?”/, `The diagnosis is “${title}”`),
      evidence: [],
    });
    known.set(key, queries.filter((query) => query.code === code).map(reworded));
  }
  return known.get(key);
}
