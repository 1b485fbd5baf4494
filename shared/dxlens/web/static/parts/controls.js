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

/** `choices` maps a value to its button's label, the safest first. Closing gives "". */
export function askToChoose(title, content, choices) {
  const buttons = Object.entries(choices).map(([value, label], place) =>
    h(`button.button.${place ? "plain" : "primary"}`, { value, autofocus: !place }, label),
  );
  const dialog = openDialog(
    title,
    h("form.stack", { method: "dialog" }, content, h("div.buttons", buttons)),
  );
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue)),
  );
}

/** A row of buttons of which one is pressed. `labels` maps a value to its label. */
export function segmented(name, labels, onChoose) {
  const buttons = Object.entries(labels).map(([value, label]) =>
    h("button", { type: "button", value, onclick: () => onChoose(value) }, label),
  );
  return {
    node: h("div.segmented", { role: "group", "aria-label": name }, buttons),
    show: (value) => buttons.forEach((each) => (each.ariaPressed = each.value === value)),
  };
}

export const select = (labels, attributes) =>
  h(
    "select",
    attributes,
    Object.entries(labels).map(([value, label]) => h("option", { value }, label)),
  );

/** A button that opens the browser's file dialog. */
export function filePicker(label, onFiles, { accept, ...options }) {
  const input = h("input", {
    type: "file",
    accept,
    multiple: true,
    hidden: true,
    onchange() {
      const files = [...input.files];
      input.value = "";
      if (files.length) onFiles(files);
    },
  });
  return [button(label, () => input.click(), options), input];
}

/** A list whose items after the first `shown` are folded away. */
export const firstAndRest = (items, shown) => [
  h("ul", items.slice(0, shown)),
  items.length > shown &&
    h("details.more", h("summary", `${items.length - shown} more`), h("ul", items.slice(shown))),
];
