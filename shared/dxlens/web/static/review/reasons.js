// Why a code is where it is: its evidence, its patterns and both models' scores.
import { bar, scaleOf } from "../parts/bar.js";
import { badge, button, callout } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { number, percent, sentenceCase, signed, titleOf } from "../parts/format.js";
import { patternWords, supportWords } from "../parts/pattern_words.js";
import { empty } from "../parts/states.js";
import { mention } from "./note_panel.js";
import { flagsOf } from "./terms.js";

const SHOWN = { mentions: 3, patterns: 5 };
const MOST_MENTIONS = 100;
const UNSCORED =
  "Neither model scores it, so it has no probability and the network cannot explain it.";
const ACCOUNTS = {
  wording: `The note states this code in ICD’s wording. ${UNSCORED}`,
  rule: `A coding rule gives this code. ${UNSCORED}`,
  search: "You added this code. The service did not suggest it.",
  "runner-up": "Not suggested: the models score it too low, or nothing in the note names it.",
};

const section = (title, ...content) => h("section", h("h3.eyebrow", title), content);

const firstAndRest = (items, shown) => [
  h("ul", items.slice(0, shown)),
  items.length > shown &&
    h(
      "details.more",
      h("summary", `${number(items.length - shown)} more`),
      h("ul", items.slice(shown)),
    ),
];

function evidence(note, spans, goTo) {
  const quote = (span) =>
    h(
      "li",
      h(
        "button.quote",
        { type: "button", title: "Show in the note", onclick: () => goTo(span) },
        note.quote(span, (text) => mention(text, `${span.assertion}.lit`)),
        span.assertion !== "present" && [" ", badge(sentenceCase(span.assertion))],
      ),
    );
  const title =
    spans.length > MOST_MENTIONS
      ? `Evidence · first ${MOST_MENTIONS} of ${number(spans.length)}`
      : "Evidence";
  return section(title, firstAndRest(spans.slice(0, MOST_MENTIONS).map(quote), SHOWN.mentions));
}

function patterns(entry) {
  const scale = scaleOf(entry.patterns.map((pattern) => pattern.weight));
  const item = (pattern) =>
    h(
      "li.pattern",
      patternWords(pattern),
      h("b.number", signed(pattern.weight)),
      h("small", supportWords(pattern)),
      bar(pattern.weight, scale),
    );
  const sum = `The code starts at ${signed(entry.pdd_bias)} in log-odds. These weights bring it to ${signed(entry.pdd_logit)}.`;
  return section(
    "Patterns and their weights",
    firstAndRest(entry.patterns.map(item), SHOWN.patterns),
    h("p.footnote", entry.patterns.length ? sum : "The note holds none of this code’s patterns."),
  );
}

function scores(entry) {
  const score = (name, value, tone) => [
    h("dt", name),
    h("dd", bar(value, { tone }), h("b.number", percent(value))),
  ];
  return section(
    "Model scores",
    h(
      "dl.scores",
      score("Patterns (PDD)", entry.scores.pdd, "faint"),
      score("Network (MultiResCNN)", entry.scores.multirescnn, "faint"),
      score("Together", entry.probability, "for"),
    ),
  );
}

/** The body and the footer of the panel. */
export function reasons(review, actions) {
  const entry = review.selected;
  if (!entry) return [empty("info", "Nothing chosen", "Choose a code to see its evidence.")];
  const account = ACCOUNTS[entry.origin] ?? ACCOUNTS[entry.basis];
  const overrule = entry.origin !== "suggested" && !review.verdictOf(entry);
  const body = [
    h("div.subject", h("b.code", entry.code), h("p", titleOf(entry))),
    entry.reason && callout("neutral", h("b", "Withheld. "), entry.detail),
    flagsOf(entry).map((flag) => callout(flag.warning ? "warning" : "neutral", flag.message)),
    entry.evidence.length > 0 && evidence(review.note, entry.evidence, actions.goTo),
    account && h("p.account", account),
    entry.scores && [patterns(entry), scores(entry)],
  ];
  const footer = [
    overrule &&
      button("Accept anyway", () => actions.decide(entry, "accepted"), { symbol: "check" }),
    entry.scores &&
      button("Explain", () => actions.explain(entry), {
        symbol: "bars",
        title: "Explain the network’s score",
      }),
    entry.scores &&
      button("All its patterns", () => actions.showPatterns(entry.code), { kind: "quiet" }),
  ];
  return [body, footer];
}
