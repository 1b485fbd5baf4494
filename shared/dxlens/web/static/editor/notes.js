// The notes of a draft, one at a time, each with its type and date.
import { PRIVATE_FIELD, iconButton, select } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { toast } from "../parts/messages.js";
import { NOTE_TYPES, noteName } from "../parts/terms.js";
import { dateInput } from "./facts.js";

/** `draft()` gives the draft whose notes these are. */
export function noteFields(draft) {
  let place = 0;
  const set = (change) => Object.assign(draft().notes[place], change);
  // A textarea turns CRLF into LF, so a file's own text is kept until the coder types.
  const area = h("textarea", {
    "aria-label": "Clinical note",
    placeholder: "Paste a clinical note, or drop documents here",
    ...PRIVATE_FIELD,
    oninput: () => set({ text: area.value }),
  });
  const type = select(
    { ...NOTE_TYPES, other: "Type of note" },
    { "aria-label": "Type of note", onchange: () => (set({ type: type.value }), showTabs()) },
  );
  const date = dateInput({
    "aria-label": "Date of note",
    oninput: () => (set({ date: date.value || null }), showTabs()),
  });
  const tabs = h("div.tabs", { role: "group", "aria-label": "Notes to edit" });
  const removeButton = iconButton("Remove this note", "trash", remove);

  function showTabs() {
    const tab = (note, at) =>
      h(
        "button",
        { type: "button", "aria-pressed": at === place, onclick: () => turnTo(at) },
        noteName(note, at),
      );
    fill(tabs, draft().notes.map(tab));
  }

  function show(wanted = place) {
    const { notes } = draft();
    place = Math.min(wanted, notes.length - 1);
    [area.value, type.value, date.value] = [
      notes[place].text,
      notes[place].type ?? "other",
      notes[place].date ?? "",
    ];
    removeButton.hidden = notes.length < 2;
    showTabs();
  }

  function turnTo(at) {
    show(at);
    area.focus();
  }

  function remove() {
    const [owner, at] = [draft(), place];
    const [removed] = owner.notes.splice(at, 1);
    turnTo(Math.max(0, at - 1));
    if (!removed.text.trim()) return;
    toast(`Removed ${noteName(removed, at)}`, () => {
      owner.notes.splice(at, 0, removed);
      if (owner === draft()) turnTo(at);
    });
  }

  const add = iconButton("Add a note", "plus", () => turnTo(draft().notes.push({ text: "" }) - 1));
  const header = h("header", tabs, add, h("span.spacer"), type, date, removeButton);
  return { nodes: [header, area], show, focus: () => area.focus() };
}
