// The encounter's notes, one at a time, with every mention marked and the chosen code's lit.
import { scroller } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { sentenceCase } from "../parts/format.js";
import { reveal } from "../parts/note_text.js";
import { noteName } from "../parts/terms.js";
import { ASSERTIONS } from "./terms.js";

const RANKS = ["suggested", "withheld", "runner-up"];

export const mention = (text, assertion, attributes = {}) =>
  h(`mark.mention.${assertion}`, attributes, text);

export function notePanel(tools, onChoose) {
  const viewport = scroller("div.panel-body", "The note");
  const tabs = h("div.tabs", { role: "group", "aria-label": "Notes" });
  const legend = h(
    "footer.legend",
    ASSERTIONS.map((name) => mention(sentenceCase(name), name)),
  );
  let [review, answer, notes, place] = [null, null, null, 0];
  let marksOf = new Map();

  function show(shown) {
    if (shown === review && shown.answer === answer && shown.notes === notes) return;
    const kept = shown === review && place < shown.notes.length ? place : 0;
    [review, answer, notes] = [shown, shown.answer, shown.notes];
    fill(
      tabs,
      review.encounter.notes.map((note, at) =>
        h("button", { type: "button", onclick: () => turnTo(at) }, noteName(note, at)),
      ),
    );
    turnTo(kept);
  }

  function turnTo(wanted) {
    place = wanted;
    marksOf = new Map();
    const spans = RANKS.flatMap((origin) => review.where(origin)).flatMap((entry, rank) =>
      entry.evidence
        .filter((span) => review.placeOf(span) === place)
        .map((span) => ({ ...span, entry, rank })),
    );
    fill(viewport, notes[place].render(spans, mark));
    viewport.scrollTop = 0;
    [...tabs.children].forEach((tab, at) => (tab.ariaPressed = at === place));
    const [tab, strip] = [tabs.children[place], tabs].map((each) => each.getBoundingClientRect());
    tabs.scrollBy(tab.left - strip.left - (strip.width - tab.width) / 2, tab.top - strip.top);
    light();
  }

  function mark(text, covering, start) {
    // Where codes share words, the first in the list decides how they look.
    const ranked = covering.toSorted((a, b) => a.rank - b.rank);
    const entries = [...new Set(ranked.map((span) => span.entry))];
    const { assertion } = ranked[0];
    const node = mention(text, assertion, {
      title: `${entries.map((entry) => entry.code).join(", ")}: ${assertion}`,
      "data-start": start,
      "data-origin": entries[0].origin,
      onclick: () => onChoose(entries[0].code),
    });
    for (const { code } of entries)
      (marksOf.get(code) ?? marksOf.set(code, []).get(code)).push(node);
    return node;
  }

  const evidence = () => review.entries.get(review.selected)?.evidence ?? [];

  /** Light the chosen code's mentions, and mark the notes that hold some. */
  function light() {
    viewport.querySelectorAll(".lit").forEach((node) => node.classList.remove("lit"));
    marksOf.get(review.selected)?.forEach((node) => node.classList.add("lit"));
    const holders = new Set(evidence().map((span) => review.placeOf(span)));
    [...tabs.children].forEach((tab, at) =>
      tab.classList.toggle("has-evidence", notes.length > 1 && holders.has(at)),
    );
  }

  /** Show a span. With none, show the chosen code's first, in this note if it has one. */
  function goTo(span = evidence().find((each) => review.placeOf(each) === place) ?? evidence()[0]) {
    if (!span) return;
    if (review.placeOf(span) !== place) turnTo(review.placeOf(span));
    const target = [...viewport.querySelectorAll("mark")].find(
      ({ dataset }) => dataset.start >= span.start,
    );
    if (target) reveal(target, viewport);
  }

  const node = h("section.panel.note-panel", h("header", tabs, tools), viewport, legend);
  return { node, show, light, goTo };
}
