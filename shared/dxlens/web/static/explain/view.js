// The explain view: starts a job for the chosen code of a review, and shows how it goes.
import { Latest, explain } from "../api.js";
import { button } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { titleOf } from "../parts/format.js";
import { announce } from "../parts/messages.js";
import { empty, failed, loading } from "../parts/states.js";
import { suggestCodes } from "../review/review.js";
import { explanationOf } from "./explanation.js";

const STATES = {
  queued: "Waiting for a worker. The first job after a start takes a few seconds longer.",
  running: "Running the three methods and measuring their faithfulness…",
};

export function explainView(session, app) {
  const [opening, job] = [new Latest(), new Latest()];
  const picker = h("select", {
    "aria-label": "Code to explain",
    onchange() {
      shown.review.selected = picker.value;
      start();
    },
  });
  const body = h("div");
  const back = () => app.go("review", shown.review?.id);
  const node = h(
    "div.view.page",
    h(
      "div.toolbar",
      h("h1", "Explain"),
      picker,
      h("span.spacer"),
      button("Back to the review", back),
    ),
    body,
  );
  // What the body is about. It is replaced before it could be taken for anything else.
  let shown = {};

  function show(content) {
    if (body.contains(document.activeElement)) node.focus();
    fill(body, content);
  }

  const showState = (state) => show(h("div.panel", state));

  function clear(state) {
    job.abort();
    shown = {};
    picker.hidden = true;
    showState(state);
  }

  function offer(review) {
    const code = review.selected ?? review.lines[0]?.code;
    const entries = ["suggested", "withheld", "runner-up"].flatMap((origin) =>
      review.where(origin),
    );
    const canExplain = review.entries.has(code);
    clear(
      canExplain
        ? empty(
            "bars",
            "See what the code rests on",
            "Its steps, the words that it depends on, and what the network leans on.",
            button(`Explain ${code}`, start, { kind: "primary" }),
          )
        : empty(
            "bars",
            code ? `${code} cannot be explained` : "Nothing to explain",
            "Only a code that dxlens found in the notes can be.",
          ),
    );
    shown = { review, encounter: review.encounter, code };
    fill(
      picker,
      !canExplain && h("option", { hidden: true, selected: true }, "Choose another code"),
      entries.map((entry) =>
        h(
          "option",
          { value: entry.code, selected: entry.code === code },
          `${entry.code} ${titleOf(entry)}`,
        ),
      ),
    );
    picker.hidden = !entries.length;
  }

  function start() {
    const { review } = shown;
    offer(review);
    const { code } = shown;
    const request = { encounter: review.encounter, code };
    const noteOf = (note) => review.notes[review.placeOf({ note })];
    const progress = loading(
      "Starting the job…",
      button("Cancel", () => offer(review)),
    );
    showState(progress);
    job.run(
      (signal) =>
        explain(request, signal, (state) => fill(progress.querySelector("p"), STATES[state])),
      (explanation) => {
        show(explanationOf(noteOf, explanation));
        announce(`The explanation of ${code} is ready.`);
      },
      (error) =>
        showState(
          failed(`Could not explain ${code}`, error, (error.retryable || error.remedy) && start),
        ),
    );
  }

  async function open(id, signal) {
    const review = await session.open(id, signal);
    if (!review.answer) review.setAnswer(await suggestCodes(review.encounter, signal));
    return review;
  }

  function onShow(id) {
    const review = session.current;
    opening.abort();
    if (!id)
      return clear(
        empty("bars", "Nothing to explain yet", "Open an encounter, and choose a code."),
      );
    if (review?.id !== id || !review.answer) {
      clear(loading("Opening the encounter…"));
      const onError = (error) =>
        clear(failed("Could not open the review", error, () => onShow(id)));
      return opening.run((signal) => open(id, signal), offer, onError);
    }
    const isCurrent =
      shown.review === review &&
      shown.encounter === review.encounter &&
      shown.code === review.selected;
    if (!isCurrent) offer(review);
  }

  return { node, start, onShow, onHide: () => opening.abort() };
}
