// The explain view: starts a job for one code of the note under review, and shows how it goes.
import { Latest, explain } from "../api.js";
import { button } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { titleOf } from "../parts/format.js";
import { announce } from "../parts/messages.js";
import { empty, failed, loading } from "../parts/states.js";
import { explanationOf } from "./explanation.js";

const STATES = {
  queued: "Waiting for a worker. The first job after a start takes a few seconds longer.",
  running: "Running the three methods and measuring their faithfulness…",
};

export function explainView(app) {
  const latest = new Latest();
  const picker = h("select", {
    "aria-label": "Code to explain",
    onchange: () => start(shown.review, picker.value),
  });
  const body = h("div");
  const node = h(
    "div.view.page",
    h(
      "div.toolbar",
      h("h1", "Explain"),
      picker,
      h("span.spacer"),
      button("Back to the review", app.backToReview),
    ),
    body,
  );
  let shown = {};

  function show(content) {
    if (body.contains(document.activeElement)) node.focus();
    fill(body, content);
  }

  const showState = (state) => show(h("div.panel", state));

  function offer(review, code) {
    const scored = review?.where((entry) => entry.scores) ?? [];
    latest.abort();
    shown = { review, setting: review?.setting };
    fill(
      picker,
      scored.map((entry) =>
        h(
          "option",
          { value: entry.code, selected: entry.code === code },
          `${entry.code} ${titleOf(entry)}`,
        ),
      ),
    );
    picker.hidden = !scored.length;
    showState(
      scored.length
        ? empty(
            "bars",
            "See what the network leans on",
            "Three methods rank the note’s words for one code, and each is tested against a random ranking.",
            button(`Explain ${picker.value}`, () => start(review, picker.value), {
              kind: "primary",
            }),
          )
        : empty(
            "bars",
            "Nothing to explain yet",
            "Code a note first. Any code that the network scores can then be explained.",
            button("Go to the review", app.backToReview, { kind: "primary" }),
          ),
    );
  }

  function start(review, code) {
    offer(review, code);
    const progress = loading(
      "Starting the job…",
      button("Cancel", () => offer(review, code)),
    );
    showState(progress);
    latest.run(
      (signal) =>
        explain({ text: review.text, setting: review.setting, code }, signal, (state) =>
          fill(progress.querySelector("p"), STATES[state]),
        ),
      (explanation) => {
        show(explanationOf(review.note, explanation));
        announce(`The explanation of ${code} is ready.`);
      },
      (error) =>
        showState(
          failed(
            `Could not explain ${code}`,
            error,
            error.retryable && (() => start(review, code)),
          ),
        ),
    );
  }

  // An explanation must not outlive the note that it is of.
  function onShow() {
    const review = app.currentReview();
    if (review !== shown.review || review?.setting !== shown.setting)
      offer(review, review?.selected?.code);
  }

  return { node, start, onShow };
}
