// Where a note comes in: typed, pasted, dropped, opened or picked from the samples.
import { PRIVATE_FIELD, button, callout } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";

// The service takes a million characters, each of at most four bytes.
const MAX_FILE_BYTES = 4_000_000;

async function readNote(files) {
  if (files.length > 1) throw new Error("Give one note at a time.");
  if (files[0].size > MAX_FILE_BYTES)
    throw new Error("That file is too large: a note has at most 1,000,000 characters.");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await files[0].arrayBuffer());
  } catch {
    throw new Error("That file is not plain text in UTF-8. Copy its text and paste it here.");
  }
}

export function noteEditor(samples, settingControl, onNote) {
  // A textarea turns CRLF into LF, so a file's own text is kept until the coder types.
  let text = "";
  const area = h("textarea", {
    "aria-label": "Clinical note",
    placeholder: "Paste a clinical note, or drop a text file here",
    ...PRIVATE_FIELD,
    oninput: () => (text = area.value),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(),
  });
  const problem = h("div", { role: "alert" });
  const send = button("Suggest codes", () => submit(), { kind: "primary", title: "Ctrl+Enter" });
  const picker = h("input", {
    type: "file",
    accept: ".txt,.md,text/plain",
    hidden: true,
    onchange: () => openFiles(picker.files),
  });

  function setText(value) {
    area.value = text = value;
    showError(null);
  }

  function showError(error) {
    fill(problem, error && callout("danger", error.message));
  }

  function setBusy(busy) {
    fill(send, busy ? [h("span.spinner"), "Reading the note…"] : "Suggest codes");
  }

  function submit(value = text) {
    setText(value);
    if (value.trim()) return onNote(value);
    showError(new Error("The note is empty. Paste one, or pick a sample."));
    area.focus();
  }

  async function openFiles(files) {
    if (files.length) await readNote(files).then(submit, showError);
    picker.value = "";
  }

  const sampleCard = (sample) =>
    h(
      "button.sample",
      { type: "button", onclick: () => submit(sample.text) },
      h("b", icon("note"), sample.title),
      h("span", { "aria-hidden": true }, sample.text.slice(sample.text.indexOf("\n"), 240)),
    );

  const node = h(
    "div.intake",
    h("h1", "Code a note, and see why"),
    h(
      "p.lead",
      "Every suggested code comes with the words and the patterns behind it. You decide which ones stand.",
    ),
    h(
      "div.panel.composer",
      area,
      h(
        "footer",
        button("Open a file", () => picker.click(), { kind: "quiet", symbol: "note" }),
        picker,
        settingControl,
        send,
      ),
    ),
    problem,
    h("h2.eyebrow", "Or try a model-written sample"),
    h("div.samples", samples.map(sampleCard)),
    h("p.privacy", icon("lock"), "Notes stay in this tab’s memory. The browser stores none."),
  );
  return { node, setText, setBusy, showError, openFiles, focus: () => area.focus() };
}
