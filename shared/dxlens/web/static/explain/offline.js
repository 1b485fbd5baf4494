// The entry of the page that `dxlens explain --html` writes, which carries its own data.
import { NoteText } from "../parts/note_text.js";
import { explanationOf } from "./explanation.js";

const { texts, explanation } = JSON.parse(document.querySelector("#data").textContent);
const notes = new Map(Object.entries(texts).map(([id, text]) => [id, new NoteText(text)]));
const noteOf = (id) => notes.get(id) ?? notes.get("");
document.querySelector("main").append(explanationOf(noteOf, explanation));
