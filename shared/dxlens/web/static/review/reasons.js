// Why the chosen code is where it is: its steps and guidelines, its evidence, and its queries.
import { badge, button, callout, firstAndRest, iconButton } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { number, percent, sentenceCase, titleOf } from "../parts/format.js";
import { empty } from "../parts/states.js";
import { habitList, stepList } from "../parts/steps.js";
import { noteName } from "../parts/terms.js";
import { copyQuery } from "./clipboard.js";
import { mention } from "./note_panel.js";
import { scores } from "./scores.js";
import { firstCodeName, flagsOf } from "./terms.js";

const MENTIONS_SHOWN = 3;
const MOST_MENTIONS = 100;
const ACCOUNTS = {
  added: "dxlens does not suggest this code, and found no words for it in the notes.",
  "runner-up": "Not suggested: a coder is unlikely to bill it.",
};

const section = (title, ...content) => h("section", h("h3.eyebrow", title), content);

function evidence(review, spans, goTo) {
  const { notes } = review.encounter;
  const quote = (span) => {
    const place = review.placeOf(span);
    return h(
      "li",
      h(
        "button.quote",
        { type: "button", title: "Show in the note", onclick: () => goTo(span) },
        notes.length > 1 && h("small.source", noteName(notes[place], place)),
        review.notes[place].quote(span, (text) => mention(text, `${span.assertion}.lit`)),
        span.assertion !== "present" && [" ", badge(sentenceCase(span.assertion))],
      ),
    );
  };
  const some =
    spans.length > MOST_MENTIONS && ` · first ${MOST_MENTIONS} of ${number(spans.length)}`;
  return section(
    ["Evidence", some],
    firstAndRest(spans.slice(0, MOST_MENTIONS).map(quote), MENTIONS_SHOWN),
  );
}

export const queryCard = (query) =>
  h(
    "div.query",
    h("p", query.question),
    query.evidence.map(({ text }) => h("p.quote", text)),
    h(
      "ul.points",
      query.options.map((text) => h("li", text)),
    ),
    button("Copy the query", () => copyQuery(query), { kind: "quiet", symbol: "copy" }),
  );

function tools(review, code, actions) {
  const line = review.line(code);
  const isBilled = line && line.verdict !== "rejected";
  const first = firstCodeName(review.encounter).toLowerCase();
  return [
    !line && button("Accept anyway", () => actions.toggle(code, "accepted"), { symbol: "check" }),
    review.system && button("Swap", actions.swap, { title: "For a sibling (S)" }),
    isBilled &&
      review.working[0].code !== code &&
      button(`Make ${first}`, actions.makePrincipal, { title: "P" }),
    review.entries.has(code) && button("Explain", actions.explain, { title: "E" }),
    line && [
      h("span.spacer"),
      iconButton(`Move ${code} up`, "up", () => actions.shift(-1)),
      iconButton(`Move ${code} down`, "down", () => actions.shift(1)),
    ],
  ];
}

/** The body and the footer of the panel. */
export function reasons(review, actions) {
  const code = review.selected;
  if (!code) return [empty("info", "Nothing chosen", "Choose a code to see its evidence.")];
  const entry = review.entry(code);
  const queries = review.queries.filter((query) => query.code === code);
  const account = review.answer && ACCOUNTS[entry.origin];
  const isStep = ({ message }) => entry.steps.some(({ text }) => text === message);
  const flags = flagsOf(review, code).filter((flag) => flag.warning || !isStep(flag));
  const body = [
    h("div.subject", h("b.code", code), h("p", titleOf(entry))),
    flags.map((flag) => callout(flag.warning ? "warning" : "neutral", flag.message)),
    account && h("p.account", account),
    entry.steps.length > 0 && section("How it was coded", stepList(entry.steps)),
    entry.evidence.length > 0 && evidence(review, entry.evidence, actions.goTo),
    queries.length > 0 && section("Query for the clinician", queries.map(queryCard)),
    entry.decision?.patterns.length > 0 &&
      section(
        `How coders bill it · ${percent(entry.probability)} likely`,
        habitList(entry.decision),
      ),
    scores(entry, actions.showPatterns),
  ];
  return [body, tools(review, code, actions)];
}
