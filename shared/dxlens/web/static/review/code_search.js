// Adds a missing code. Only what the code set lists as billable can be added.
import { Latest, searchCodes } from "../api.js";
import { searchField } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, number, titleOf } from "../parts/format.js";
import { listbox, option } from "../parts/listbox.js";
import { billingProblem } from "./terms.js";

const PAGE = 30;

/** `date()` gives the encounter's date, which picks the release of the code set. */
export function codeSearch(onAdd, date) {
  const latest = new Latest();
  const list = listbox("Matching codes");
  const status = h("p", { role: "status" });
  // A press on the list must not take the focus from the field, which would close the list.
  const popup = h(
    "div.popup",
    { hidden: true, onmousedown: (event) => event.preventDefault() },
    list.node,
    status,
  );
  const field = searchField("Add a code: a term, a drug or a code", search, {
    ...list.fieldAttributes,
    "aria-expanded": false,
    onkeydown,
    onblur: close,
  });
  let [query, found] = ["", []];

  function search(q) {
    if (!q || document.activeElement !== field.input) return close();
    if (q === query) return Promise.resolve();
    if (popup.hidden) show("", [], 0, "Searching…");
    return load(q, []);
  }

  const load = (q, before) =>
    latest.run(
      (signal) => searchCodes({ q, limit: PAGE, offset: before.length, date: date() }, signal),
      ({ codes, total, system }) => {
        const all = [...before, ...codes];
        const none = `No ${system ?? "known"} code matches. Try the condition's main term, or fewer words.`;
        const some = `${number(all.length)} of ${count(total, "code")}`;
        show(q, all, total, total ? some : none);
        list.activate(before.length);
      },
      (error) => show("", [], 0, error.message),
    );

  function show(q, codes, total, message) {
    [query, found] = [q, codes];
    const item = (listed) =>
      option(
        () => pick(listed),
        h("b.code", listed.code),
        h(
          "span",
          titleOf(listed),
          listed.matched && h("small", listed.matched),
          billingProblem(listed) && h("small.problem", billingProblem(listed)),
        ),
      );
    fill(
      list.node,
      codes.map(item),
      total > codes.length && option(() => load(q, codes), h("span.more-options", "Show more")),
    );
    status.textContent = message;
    popup.hidden = !message;
    field.input.ariaExpanded = Boolean(message);
  }

  function close() {
    latest.abort();
    show("", [], 0, "");
  }

  /** A code that cannot be billed leads to the codes under it. */
  async function pick(listed) {
    if (listed.billable !== false) {
      clear();
      return onAdd(listed);
    }
    field.input.value = listed.replacements.length === 1 ? listed.replacements[0] : listed.code;
    await search(field.input.value);
    list.activate(found.findIndex((each) => each.billable));
  }

  function onkeydown(event) {
    const typed = field.input.value.trim();
    // The list may be for an earlier text, and Enter must never add a code that was not seen.
    if (typed === query) list.onKey(event);
    else if (event.key === "Enter" || event.key === "ArrowDown") search(typed);
  }

  function clear() {
    field.input.value = "";
    close();
  }

  return { node: h("div.code-search", field.node, popup), clear, focus: () => field.input.focus() };
}
