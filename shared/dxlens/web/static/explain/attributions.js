// The methods side by side: each one's heaviest features as bars, and as shading on the note.
import { bar, scaleOf } from "../parts/bar.js";
import { badge, scroller } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { signed } from "../parts/format.js";
import { reveal, stretches } from "../parts/note_text.js";
import { featureName } from "../parts/pattern_words.js";
import { methodTitle } from "./methods.js";

const BARS = 6;
const SHADES = 4;
// A feature with less than this share of the heaviest one's score is not shaded.
const FAINTEST = 0.04;

/** The same words can count as a term and as a code's wording. They are shown once, with the sum. */
const byWeight = (attributions) =>
  [...Map.groupBy(attributions, ({ feature }) => feature)]
    .map(([feature, parts]) => {
      const spans = new Map(
        parts.flatMap((part) => part.spans.map((s) => [`${s.start} ${s.end}`, s])),
      );
      return { feature, score: total(parts), spans: [...spans.values()] };
    })
    .sort((a, b) => Math.abs(b.score) - Math.abs(a.score));
const total = (spans) => spans.reduce((sum, span) => sum + span.score, 0);
const shade = (text, score, level, attributes = {}) =>
  h(`mark.shade.${score < 0 ? "against" : "for"}`, { "data-level": level, ...attributes }, text);

/** Features overlap, as a word does with its bigram, so a stretch is shaded by their sum. */
function shadedNote(note, attributions, marksOf) {
  const least = FAINTEST * Math.abs(attributions[0]?.score ?? 0);
  const spans = attributions
    .filter(({ score }, place) => place < BARS || Math.abs(score) > least)
    .flatMap(({ feature, score, spans }) => spans.map((span) => ({ ...span, feature, score })));
  const heaviest = stretches(spans).reduce(
    (most, { covering }) => Math.max(most, Math.abs(total(covering))),
    0,
  );
  return note.render(spans, (text, covering) => {
    const share = Math.abs(total(covering)) / heaviest;
    const title = covering
      .map(({ feature, score }) => `${featureName(feature)} ${signed(score)}`)
      .join("\n");
    const mark = shade(text, total(covering), share > FAINTEST ? Math.ceil(share * SHADES) : 0, {
      title,
    });
    for (const { feature } of covering)
      (marksOf.get(feature) ?? marksOf.set(feature, []).get(feature)).push(mark);
    return mark;
  });
}

function verdict(result, best) {
  if (result.method === best) return badge("Most faithful", "good", "check");
  return result.beats_random
    ? badge("Beats random")
    : badge("No better than random", "warning", "alert");
}

export function attributions(note, explanation) {
  const ranked = explanation.methods.map((result) => byWeight(result.attributions));
  const scale = scaleOf(ranked.flatMap((list) => list.slice(0, BARS)).map(({ score }) => score));
  const marksOf = new Map();
  // One viewport holds all the copies of the note, so they scroll together.
  const viewport = scroller(
    "div.columns.shaded",
    "The note, shaded by each method",
    explanation.methods.map(({ method }, place) =>
      h(
        "div",
        h("h4.narrow.eyebrow", methodTitle(method)),
        shadedNote(note, ranked[place], marksOf),
      ),
    ),
  );
  let outlined = [];

  function showFeature(feature, outline) {
    outlined.forEach((mark) => mark.classList.remove("outlined"));
    outlined = outline ? (marksOf.get(feature) ?? []) : [];
    outlined.forEach((mark) => mark.classList.add("outlined"));
    if (marksOf.has(feature)) reveal(marksOf.get(feature)[0], viewport);
  }

  const featureBar = ({ feature, score }) =>
    h(
      "li",
      h(
        "button.measure",
        { type: "button", title: "Show in the note", onclick: () => showFeature(feature, true) },
        h("span", featureName(feature)),
        bar(score, scale),
        h("b.number", signed(score)),
      ),
    );
  const column = (result, place) =>
    h(
      "div.method",
      h("header", h("h3", methodTitle(result.method)), verdict(result, explanation.most_faithful)),
      h(
        "ul",
        ranked[place]
          .slice(0, BARS)
          .sort((a, b) => b.score - a.score)
          .map(featureBar),
      ),
      result.pdd_agreement != null &&
        h(
          "p.footnote",
          `Agreement with PDD’s patterns: ${Math.round(100 * result.pdd_agreement)}%`,
        ),
    );

  requestAnimationFrame(() => showFeature(ranked[0][0]?.feature, false));
  return h(
    "section.panel",
    h(
      "header",
      h("h2", "What the network leans on"),
      h(
        "span.muted",
        "Scores in log-odds",
        explanation.label !== explanation.code && explanation.label && `, for ${explanation.label}`,
      ),
      h("span.legend", shade("Speaks for", 1, 3), shade("Speaks against", -1, 3)),
    ),
    h("div.columns", explanation.methods.map(column)),
    viewport,
  );
}
