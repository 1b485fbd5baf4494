// The note, with every mention marked and the chosen code's evidence lit.
import { scroller } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { sentenceCase } from "../parts/format.js";
import { reveal } from "../parts/note_text.js";
import { ASSERTIONS } from "./terms.js";

export const mention = (text, assertion, attributes = {}) =>
  h(`mark.mention.${assertion}`, attributes, text);

export function notePanel(tools, onChoose) {
  const viewport = scroller("div.panel-body", "The note");
  const legend = h(
    "footer.legend",
    ASSERTIONS.map((name) => mention(sentenceCase(name), name)),
  );
  let marksOf = new Map();
  let lit = [];

  function show(review) {
    marksOf = new Map();
    const spans = review
      .where(Boolean)
      .flatMap((entry, rank) => entry.evidence.map((span) => ({ ...span, entry, rank })));
    const mark = (text, covering, start) => {
      // Where codes share words, the first in the list decides how they look.
      const ranked = covering.toSorted((a, b) => a.rank - b.rank);
      const entries = [...new Set(ranked.map((span) => span.entry))];
      const { assertion } = ranked[0];
      const node = mention(text, assertion, {
        title: `${entries.map((entry) => entry.code).join(", ")}: ${assertion}`,
        "data-start": start,
        "data-origin": entries[0].origin,
        onclick: () => onChoose(entries[0]),
      });
      for (const { code } of entries)
        (marksOf.get(code) ?? marksOf.set(code, []).get(code)).push(node);
      return node;
    };
    fill(viewport, review.note.render(spans, mark));
    viewport.scrollTop = 0;
  }

  function light(entry, { scroll }) {
    lit.forEach((node) => node.classList.remove("lit"));
    lit = marksOf.get(entry?.code) ?? [];
    lit.forEach((node) => node.classList.add("lit"));
    if (scroll && lit.length) reveal(lit[0], viewport);
  }

  const node = h("section.panel.note-panel", h("header", h("h2", "Note"), tools), viewport, legend);
  const goTo = ({ start }) =>
    reveal(
      lit.find((mark) => mark.dataset.start >= start),
      viewport,
    );
  return { node, show, light, goTo };
}
