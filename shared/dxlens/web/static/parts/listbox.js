// The options under a search field, which the arrow keys walk while the focus stays in the field.
import { h } from "./dom.js";

let made = 0;

export function listbox(label) {
  const id = `options-${made++}`;
  const node = h("ul.options", { id, role: "listbox", "aria-label": label, tabindex: -1 });
  const options = () => [...node.querySelectorAll("[role=option]")];
  let active = 0;

  function activate(place) {
    const all = options();
    active = Math.max(0, Math.min(place, all.length - 1));
    all.forEach((option, at) => {
      option.id = `${id}-${at}`;
      option.ariaSelected = at === active;
    });
    all[active]?.scrollIntoView({ block: "nearest" });
    const field = document.querySelector(`[aria-controls=${id}]`);
    field?.setAttribute("aria-activedescendant", all[active]?.id ?? "");
  }

  function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (step) activate(active + step);
    else options()[active]?.click();
  }

  const fieldAttributes = { role: "combobox", "aria-controls": id, "aria-autocomplete": "list" };
  return { node, activate, onKey, fieldAttributes };
}

export const option = (onclick, ...content) => h("li", { role: "option", onclick }, content);
