// The figures behind a code, folded away: the log-odds of its patterns, and both models' scores.
import { bar, scaleOf } from "../parts/bar.js";
import { button, firstAndRest } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { percent, signed } from "../parts/format.js";
import { patternWords, supportWords } from "../parts/pattern_words.js";

const PATTERNS_SHOWN = 5;
// The fold stays as the coder left it, from one code to the next.
let isOpen = false;

function weights(title, patterns, bias, describe) {
  const scale = scaleOf(patterns.map(({ weight }) => weight));
  const item = (pattern) => {
    const [words, footnote] = describe(pattern);
    const { weight } = pattern;
    return h(
      "li.pattern",
      words,
      h("b.number", signed(weight)),
      h("small", footnote),
      bar(weight, scale),
    );
  };
  const total = patterns.reduce((sum, { weight }) => sum + weight, bias);
  return h(
    "section",
    h("h4.eyebrow", title),
    firstAndRest(patterns.map(item), PATTERNS_SHOWN),
    h(
      "p.footnote",
      `It starts at ${signed(bias)} in log-odds. These weights bring it to ${signed(total)}.`,
    ),
  );
}

function noteModels(entry, showPatterns) {
  const score = (name, value) => [
    h("dt", name),
    h("dd", bar(value, { tone: "faint" }), h("b.number", percent(value))),
  ];
  return [
    weights("Patterns of the note", entry.patterns, entry.pdd_bias, (pattern) => [
      patternWords(pattern),
      supportWords(pattern),
    ]),
    h(
      "section",
      h("h4.eyebrow", "The note models"),
      h(
        "dl.scores",
        score("Patterns (PDD)", entry.scores.pdd),
        score("Network (MultiResCNN)", entry.scores.multirescnn),
      ),
      button("All its patterns", () => showPatterns(entry.code), { kind: "quiet" }),
    ),
  ];
}

export function scores(entry, showPatterns) {
  const { decision } = entry;
  if (!decision && !entry.scores) return null;
  return h(
    "details.figures",
    { open: isOpen, ontoggle: ({ target }) => (isOpen = target.open) },
    h("summary", "Log-odds and model scores"),
    decision &&
      weights("Whether to bill it", decision.patterns, decision.bias, ({ text }) => [
        h("span", text),
        "",
      ]),
    entry.scores && noteModels(entry, showPatterns),
  );
}
