// The entry of the page that `dxlens explain --html` writes, which carries its own data.
import { NoteText } from "../parts/note_text.js";
import { explanationOf } from "./explanation.js";

const { text, explanation } = JSON.parse(document.querySelector("#data").textContent);
document.querySelector("main").append(explanationOf(new NoteText(text), explanation));
