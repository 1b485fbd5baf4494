// A claim's codes, or a query, on the clipboard.
import { openDialog } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { count, titleOf } from "../parts/format.js";
import { toast } from "../parts/messages.js";
import { mayLeave } from "./finish.js";

// A spreadsheet would run a cell that starts as a formula does.
const cell = (text) => text.replace(/^(?=[=+\-@])/, "'");

export async function copyCodes(review) {
  const accepted = review.codes("accepted");
  if (!accepted.length) return toast("Accept a code first. Only accepted codes are copied.");
  if (!(await mayLeave(review))) return;
  const row = (code) => [code, titleOf(review.entry(code))].filter(Boolean).map(cell).join("\t");
  copy(accepted.map(row).join("\n"), count(accepted.length, "code"));
}

export function copyQuery({ question, options, evidence }) {
  const quote = ({ text }) => `“${text.replace(/\s+/g, " ")}”`;
  const lines = [...evidence.map(quote), question, ...options.map((text) => `[ ] ${text}`)];
  copy(lines.join("\n"), "the query");
}

async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}`);
  } catch {
    // Browsers keep the clipboard from pages on plain HTTP, other than localhost.
    const area = h("textarea", { readonly: true, rows: 8, "aria-label": "Text to copy" }, text);
    openDialog(
      `Copy ${what}`,
      h("div.stack", h("p.muted", "The browser refused the clipboard. Press Ctrl+C."), area),
    );
    area.select();
  }
}
