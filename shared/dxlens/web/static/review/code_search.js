// Adds a missing code. Only what the code set lists can be added.
import { Latest, searchCodes } from "../api.js";
import { searchField } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, number, titleOf } from "../parts/format.js";
import { billingFlags } from "./terms.js";

const SHOWN = 30;

export function codeSearch(onAdd) {
  const latest = new Latest();
  const options = h("ul", {
    id: "found-codes",
    role: "listbox",
    "aria-label": "Matching codes",
    tabindex: -1,
  });
  const status = h("p", { role: "status" });
  // A press on the list must not take the focus from the field, which would close the list.
  const popup = h(
    "div.popup",
    { hidden: true, onmousedown: (event) => event.preventDefault() },
    options,
    status,
  );
  const field = searchField("Add a missing code", search, {
    role: "combobox",
    "aria-controls": options.id,
    "aria-expanded": false,
    "aria-autocomplete": "list",
    onkeydown,
    onblur: close,
  });
  let [query, found, active] = ["", [], 0];

  function search(q) {
    if (!q || document.activeElement !== field.input) return close();
    if (q === query) return Promise.resolve();
    if (popup.hidden) show("", [], "Searching…");
    return latest.run(
      (signal) => searchCodes({ q, limit: SHOWN }, signal),
      ({ codes, total, system }) => {
        const some =
          total > codes.length
            ? `The first ${SHOWN} of ${number(total)} codes`
            : count(total, "code");
        show(
          q,
          codes,
          total ? some : `No ${system ?? "known"} code matches. Try a code, or words of its title.`,
        );
      },
      (error) => show("", [], error.message),
    );
  }

  function show(q, codes, message) {
    [query, found] = [q, codes];
    fill(
      options,
      codes.map((listed, place) =>
        h(
          "li",
          { id: `found-${place}`, role: "option", onclick: () => pick(listed) },
          h("b.code", listed.code),
          h(
            "span",
            titleOf(listed),
            billingFlags(listed).map((flag) => h("small", flag.message)),
          ),
        ),
      ),
    );
    status.textContent = message;
    popup.hidden = !message;
    field.input.ariaExpanded = Boolean(message);
    activate(0);
  }

  function close() {
    latest.abort();
    show("", [], "");
  }

  function activate(place) {
    active = place;
    [...options.children].forEach((option, at) => (option.ariaSelected = at === place));
    options.children[place]?.scrollIntoView({ block: "nearest" });
    field.input.setAttribute("aria-activedescendant", options.children[place]?.id ?? "");
  }

  /** A code that cannot be billed leads to the codes under it. */
  function pick(listed) {
    if (listed.billable === false) {
      const under = listed.replacements.length === 1 ? listed.replacements[0] : listed.code;
      field.input.value = under;
      return search(under).then(() =>
        activate(
          Math.max(
            0,
            found.findIndex((each) => each.billable),
          ),
        ),
      );
    }
    clear();
    onAdd(listed);
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const typed = field.input.value.trim();
    if (event.key === "Escape") close();
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    // The list may be for an earlier text, and Enter must never add a code that was not seen.
    if (typed !== query) search(typed);
    else if (found.length && step) activate((active + step + found.length) % found.length);
    else if (found.length) pick(found[active]);
  }

  function clear() {
    field.input.value = "";
    close();
  }

  return { node: h("div.code-search", field.node, popup), clear, focus: () => field.input.focus() };
}
