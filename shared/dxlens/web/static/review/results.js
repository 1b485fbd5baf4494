// What leaves the page: a note's codes on the clipboard, and this tab's notes as training data.
import { badge, button, iconButton, openDialog } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, titleOf } from "../parts/format.js";
import { toast } from "../parts/messages.js";
import { empty } from "../parts/states.js";

const FILE_NAME = "reviewed-notes.jsonl";
const ICD_VERSIONS = { "ICD-9-CM": 9, "ICD-10-CM": 10 };

const codesOf = (entries) => entries.map((entry) => entry.code);

// A spreadsheet would run a cell that starts as a formula does.
const cell = (text) => text.replace(/^(?=[=+\-@])/, "'");

export async function copyCodes({ accepted }) {
  if (!accepted.length) return toast("Accept a code first. Only accepted codes are copied.");
  const text = accepted
    .map((entry) => [entry.code, titleOf(entry)].filter(Boolean).map(cell).join("\t"))
    .join("\n");
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${count(accepted.length, "code")}`);
  } catch {
    // Browsers keep the clipboard from pages on plain HTTP, other than localhost.
    const area = h("textarea", { readonly: true, rows: 8, "aria-label": "Accepted codes" }, text);
    openDialog(
      "Copy the codes",
      h("div.stack", h("p.muted", "The browser refused the clipboard. Press Ctrl+C."), area),
    );
    area.select();
  }
}

/** The notes of this tab that have a verdict. */
export class ReviewedNotes {
  #reviews = new Set();
  #downloaded = "";

  constructor(system) {
    this.icdVersion = ICD_VERSIONS[system];
    addEventListener("beforeunload", (event) => {
      const lines = this.#lines();
      if (lines && lines !== this.#downloaded) event.preventDefault();
    });
  }

  get size() {
    return this.#reviews.size;
  }

  track(review) {
    this.#reviews[review.verdicts.size ? "add" : "delete"](review);
  }

  find(text) {
    return [...this.#reviews].find((review) => review.text === text);
  }

  #labelled() {
    return [...this.#reviews].filter((review) => review.accepted.length);
  }

  #lines() {
    const record = (review) => ({
      id: review.id,
      text: review.text,
      labels: codesOf(review.accepted),
      icd_version: this.icdVersion,
      rejected: codesOf(review.where((entry) => review.verdictOf(entry) === "rejected")),
      undecided: codesOf(review.undecided),
      setting: review.setting,
      model_version: review.modelVersion,
    });
    return this.#labelled()
      .map((review) => `${JSON.stringify(record(review))}\n`)
      .join("");
  }

  #download() {
    this.#downloaded = this.#lines();
    const href = URL.createObjectURL(new Blob([this.#downloaded], { type: "application/jsonl" }));
    h("a", { href, download: FILE_NAME }).click();
    URL.revokeObjectURL(href);
  }

  showList({ onOpen, onRemove }) {
    const content = h("div.stack");
    const remove = (review) => {
      this.#reviews.delete(review);
      onRemove(review);
      render();
      dialog.querySelector("button:enabled").focus();
    };
    const item = (review, place) =>
      h(
        "li",
        h(
          "button.choice",
          { type: "button", onclick: () => (dialog.close(), onOpen(review)) },
          h("b", review.text.trim().slice(0, 120)),
          h("span", codesOf(review.accepted).join(", ") || "No accepted code, so it is left out"),
        ),
        review.undecided.length > 0 &&
          badge(`${review.undecided.length} undecided`, "warning", "alert"),
        iconButton(`Remove note ${place + 1}`, "cross", () => remove(review)),
      );
    const render = () => {
      const { length } = this.#labelled();
      fill(
        content,
        this.size
          ? [
              h("ul.reviewed", [...this.#reviews].map(item)),
              h(
                "p.muted",
                "The file holds each note’s full text, and only its accepted codes are labels. Train on it with:",
              ),
              h("code.command", `dxlens train ${FILE_NAME} --out model`),
              button(`Download ${count(length, "note")}`, () => this.#download(), {
                kind: "primary",
                symbol: "download",
                disabled: !length,
              }),
            ]
          : empty(
              "note",
              "No reviewed note yet",
              "Accept or reject a code, and its note is listed here until you close the tab.",
            ),
      );
    };
    render();
    const dialog = openDialog("Reviewed notes", content);
  }
}
