import { h } from "./dom.js";
import { icon } from "./icons.js";

/** Keeps what is typed from autofill, session restore and spell-check services. */
export const PRIVATE_FIELD = {
  autocomplete: "off",
  autocapitalize: "off",
  autocorrect: "off",
  spellcheck: "false",
  writingsuggestions: "false",
  "data-gramm": "false",
};
const TYPING_PAUSE_MS = 140;

export const button = (label, onclick, { kind = "plain", symbol, ...attributes } = {}) =>
  h(
    `button.button.${kind}`,
    { type: "button", onclick, ...attributes },
    symbol && icon(symbol),
    label,
  );

export const iconButton = (label, symbol, onclick, attributes) =>
  button("", onclick, { kind: "square", symbol, "aria-label": label, title: label, ...attributes });

export const badge = (text, tone = "neutral", symbol = null) =>
  h(`span.badge.${tone}`, symbol && icon(symbol), text);

export const callout = (tone, ...content) =>
  h(`div.callout.${tone}`, icon(tone === "neutral" ? "info" : "alert"), h("p", content));

/** Calls `onSearch` once typing pauses. */
export function searchField(label, onSearch, attributes) {
  let timer;
  const input = h("input", {
    type: "text",
    "aria-label": label,
    placeholder: label,
    maxlength: 200,
    ...PRIVATE_FIELD,
    ...attributes,
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(() => onSearch(input.value.trim()), TYPING_PAUSE_MS);
    },
  });
  return { input, node: h("label.search", icon("search"), input) };
}

/** A region that scrolls, which a keyboard must be able to reach. */
export const scroller = (selector, label, ...content) =>
  h(selector, { tabindex: 0, role: "group", "aria-label": label }, content);

/** A modal dialog that leaves the page when it closes. */
export function openDialog(title, ...content) {
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("header", h("h2", title)),
    content,
    iconButton("Close", "cross", () => dialog.close()),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
