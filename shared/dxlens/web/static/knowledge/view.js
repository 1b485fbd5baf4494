// The knowledge base: PDD's units, each unit's group of codes, and its patterns.
import { Latest, getPatterns } from "../api.js";
import { findLearned } from "../model/learned.js";
import { button, scroller, searchField } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, number } from "../parts/format.js";
import { announce } from "../parts/messages.js";
import { empty, failed, loading } from "../parts/states.js";
import { patternTable } from "./pattern_table.js";

const PAGE = 50;
const CODES_OFFERED = 12;
const nameOf = ({ unit }) => unit.join(".");
const bare = (code) => code.replaceAll(".", "").toLowerCase();

/** There are hundreds of units, so Tab stops only at the chosen one and the arrows do the rest. */
function stepThroughUnits(event) {
  const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const choice = side && event.target.closest("li")?.[side]?.firstChild;
  if (!choice) return;
  event.preventDefault();
  choice.focus();
  choice.click();
}

export function knowledgeView(model) {
  const titles = new Map(model.codes.map(({ code, title }) => [code, title]));
  const latest = new Latest();
  const field = searchField("Search by code or word", find);
  const units = h("ul.panel-body.units", { "aria-label": "Units", onkeydown: stepThroughUnits });
  const [unitCount, header, pager] = [h("span.muted"), h("header"), h("footer.pager")];
  const patterns = scroller("div.panel-body", "Patterns");
  const node = h(
    "div.view.knowledge",
    h(
      "div.toolbar",
      h("h1", "Knowledge base"),
      h(
        "p.muted.wide",
        "What PDD learned. A unit groups related codes and the patterns that speak for them.",
      ),
      h("span.spacer"),
      field.node,
    ),
    h(
      "div.shelves",
      h("section.panel", h("header", h("h2", "Units"), unitCount), units),
      h("section.panel", header, patterns, pager),
    ),
  );
  let filter = null;
  // The learned codes that the words of the search name.
  let named = [];

  function load(task, onAnswer) {
    patterns.ariaBusy = "true";
    if (!patterns.querySelector("table")) fill(patterns, loading("Loading the patterns…"));
    const settle = (then) => (outcome) => {
      patterns.ariaBusy = null;
      then(outcome);
    };
    latest.run(
      task,
      settle(onAnswer),
      settle((error) => {
        fill(
          patterns,
          failed("Could not load the patterns", error, () => load(task, onAnswer)),
        );
        fill(pager);
      }),
    );
  }

  /** A whole code gives its patterns, heaviest first. So does a name that no pattern holds. */
  async function lookUp(q, signal) {
    const code = [...titles.keys()].find((known) => bare(known) === bare(q));
    const learned = q && !code ? await findLearned(model, q, signal) : [];
    const unitsOf = (wanted) => getPatterns({ ...(filter = wanted), limit: 0 }, signal);
    named = learned.slice(0, CODES_OFFERED).map((known) => known.code);
    const found = await unitsOf(code ? { code } : { q });
    return found.total || !named.length ? found : unitsOf({ code: named[0] });
  }

  function find(q) {
    filter ??= {};
    fill(header, h("h2", "Patterns"));
    load(
      (signal) => lookUp(q, signal),
      (found) => {
        unitCount.textContent = number(found.units.length);
        fill(
          units,
          q && found.total > 0 && unitItem(null, "All matches", count(found.total, "pattern")),
          found.units.map((unit) =>
            unitItem(unit, `Unit ${nameOf(unit)}`, count(unit.codes.length, "code")),
          ),
        );
        announce(`${count(found.total, "pattern")} found`);
        if (found.total) return units.querySelector("button").click();
        fill(
          patterns,
          empty(
            "search",
            "No pattern matches",
            "Try one word, or a code that the model has learned. The Model view lists them.",
          ),
        );
        fill(pager);
      },
    );
  }

  function unitItem(unit, name, size) {
    const choice = h(
      "button.choice",
      { type: "button", tabindex: -1, onclick: () => showPage(choice, unit, 0) },
      h("span.line", h("b", name), h("small", size)),
      unit &&
        h(
          "span.preview",
          unit.codes
            .slice(0, 4)
            .map((code) => titles.get(code))
            .join(" · "),
        ),
    );
    return h("li", choice);
  }

  function showPage(choice, unit, offset) {
    for (const each of units.querySelectorAll("[aria-current]"))
      Object.assign(each, { ariaCurrent: null, tabIndex: -1 });
    Object.assign(choice, { ariaCurrent: "true", tabIndex: 0 });
    const query = { ...filter, unit: unit ? nameOf(unit) : "", offset, limit: PAGE };
    load(
      (signal) => getPatterns(query, signal),
      (page) => {
        const end = offset + page.patterns.length;
        const turn = (label, to, disabled) =>
          button(label, () => (patterns.focus(), showPage(choice, unit, to)), { disabled });
        fill(
          header,
          h(
            "h2",
            unit ? `Unit ${nameOf(unit)}` : ["Patterns", filter.code && ` of ${filter.code}`],
          ),
          unit &&
            h(
              "span.muted",
              `Space ${unit.unit[0]}, group ${unit.unit[1]}, subgroup ${unit.unit[2]}`,
            ),
        );
        fill(
          patterns,
          unit
            ? codeGroup("Its group of codes", unit.codes)
            : codeGroup("Codes of that name", named),
          patternTable(page.patterns, filter.code),
        );
        fill(
          pager,
          h(
            "span.muted",
            `${number(offset + 1)}–${number(end)} of ${count(page.total, "pattern")}`,
          ),
          h("span.spacer"),
          turn("Previous", offset - PAGE, !offset),
          turn("Next", end, end >= page.total),
        );
        patterns.scrollTop = 0;
      },
    );
  }

  const codeGroup = (title, codes) =>
    codes.length > 0 &&
    h(
      "div.code-group",
      h("h3.eyebrow", title),
      codes.map((code) =>
        h(
          "button.chip",
          {
            type: "button",
            title: titles.get(code),
            onclick: () => (search(code), field.input.focus()),
          },
          code,
        ),
      ),
    );

  function search(q) {
    field.input.value = q;
    find(q);
  }

  return { node, search, onShow: () => filter ?? find("") };
}
