// The review view: opens an encounter, has it coded, and says whether the work is saved.
import { Latest } from "../api.js";
import { badge, button, callout, iconButton, segmented } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { ageAndSex, encounterName } from "../parts/format.js";
import { icon } from "../parts/icons.js";
import { toast } from "../parts/messages.js";
import { errorCallout, failed, loading } from "../parts/states.js";
import { SETTINGS, STATUSES, STATUS_TONES } from "../parts/terms.js";
import { isConflict, settleConflict } from "../saving/conflict.js";
import { copyCodes } from "./clipboard.js";
import { finish } from "./finish.js";
import { showHistory } from "./history.js";
import { onReviewKey } from "./keys.js";
import { suggestCodes } from "./review.js";
import { workspace } from "./workspace.js";

function facts({ patient, admitted, date }) {
  const who = patient && [
    patient.id,
    ageAndSex(patient),
    patient.birth_date && `born ${patient.birth_date}`,
  ];
  return [...(who ?? []), [admitted, date].filter(Boolean).join(" to ")]
    .filter(Boolean)
    .join(" · ");
}

export function reviewView(session, app) {
  const [opening, coding] = [new Latest(), new Latest()];
  let [review, listening, codingError, beingCoded, settling] = [null, null, null, null, false];

  const edit = () => app.go("edit", review.id);
  const work = workspace(button("Edit", edit, { kind: "quiet", symbol: "pencil" }), app);
  const actions = { ...work.actions, copy: () => copyCodes(review), finish: finishReview };
  const setting = segmented("Setting", SETTINGS, (value) =>
    review.setEncounter({ ...review.encounter, setting: value }),
  );
  const [title, status] = [h("h1"), h("span")];
  const about = h("button.facts", { type: "button", title: "Edit the details", onclick: edit });
  const saved = h("span.saved", { role: "status" });
  const undo = iconButton("Undo (Ctrl+Z)", "undo", actions.undo);
  const history = iconButton("History", "clock", () => showHistory(review, session.store));
  const hold = button("Wait on a query", toggleWaiting, { symbol: "question" });
  const notices = h("div.notices", { role: "alert" });
  const state = h("div.opening");
  const desk = h(
    "div.desk",
    h(
      "div.toolbar",
      h("div.heading", h("div.line", title, status, saved), about),
      setting.node,
      undo,
      history,
      button("Copy codes", actions.copy, { symbol: "copy", title: "C" }),
      hold,
      button("Finish", finishReview, { kind: "primary", symbol: "check", title: "F" }),
    ),
    notices,
    work.node,
  );
  const node = h("div.view.review", state, desk);
  // The focus falls to the body when its button leaves the page, and the keys must go on working.
  addEventListener("keydown", (event) => {
    const isMeant = node.contains(event.target) || event.target === document.body;
    if (isMeant && isReady() && !document.querySelector("dialog")) onReviewKey(event, actions);
  });

  const isReady = () => review && desk.checkVisibility() && !beingCoded;

  function onShow(id) {
    desk.hidden = true;
    fill(state, loading("Opening the encounter…"));
    opening.run(
      (signal) => session.open(id, signal),
      attach,
      (error) =>
        fill(
          state,
          failed("Could not open the review", error, () => onShow(id)),
        ),
    );
  }

  function attach(opened) {
    onHide();
    const { signal } = (listening = new AbortController());
    review = opened;
    review.addEventListener("edit", update, { signal });
    review.saver.addEventListener("change", showSaving, { signal });
    fill(state);
    desk.hidden = false;
    work.show(review);
    update();
    if (!beingCoded) work.focus();
  }

  function onHide() {
    [opening, coding, listening].forEach((task) => task?.abort());
    [beingCoded, codingError] = [null, null];
  }

  /** While the encounter is coded anew, the old panels stay on screen but take no input. */
  function code() {
    const settle = (answer, error) => {
      review.setAnswer(answer);
      [beingCoded, codingError] = [null, error && { error, encounter: review.encounter }];
      update();
      work.focus();
    };
    [beingCoded, codingError] = [review.encounter, null];
    coding.run(
      (signal) => suggestCodes(review.encounter, signal),
      (answer) => settle(answer, null),
      (error) => settle(null, error),
    );
  }

  function update() {
    const { encounter, content } = review;
    if (!review.answer && beingCoded !== encounter && codingError?.encounter !== encounter) code();
    work.node.inert = Boolean(beingCoded);
    work.node.ariaBusy = beingCoded && "true";
    if (!beingCoded) work.show(review);
    fill(title, encounterName(encounter.id, review.id));
    fill(status, badge(STATUSES[content.status], STATUS_TONES[content.status]));
    fill(about, facts(encounter) || "Add age, sex and dates");
    setting.show(encounter.setting);
    undo.disabled = !review.canUndo;
    history.hidden = !session.onServer;
    hold.ariaPressed = content.status === "waiting";
    showSaving();
  }

  function showSaving() {
    const { error, isSaved } = review.saver;
    const [symbol, text] = error
      ? ["alert", "Not saved"]
      : !session.onServer
        ? ["info", "Only in this tab"]
        : isSaved
          ? ["check", "Saved"]
          : ["clock", "Saving…"];
    fill(saved, icon(symbol), text);
    saved.classList.toggle("failing", Boolean(error));
    const notSaved = (message) => ({
      ...error,
      message: `Your last changes are not saved. ${message}`,
    });
    fill(
      notices,
      isConflict(error)
        ? errorCallout({
            ...notSaved("Someone else changed this review."),
            remedy: ["Settle it", settle],
          })
        : error && errorCallout(notSaved(error.message), () => review.saver.save()),
      codingError &&
        errorCallout(
          {
            ...codingError.error,
            message: `No codes could be suggested. ${codingError.error.message}`,
          },
          () => (code(), update()),
        ),
      review.draft &&
        callout("neutral", "You have edits that are not applied. ", button("Go on editing", edit)),
    );
    if (isConflict(error) && !error.wasShown) settle();
  }

  async function settle() {
    if (settling) return;
    settling = review.saver.error.wasShown = true;
    try {
      await settleConflict(review, session, app);
    } catch (error) {
      toast(error.message);
    }
    settling = false;
  }

  function toggleWaiting() {
    review.setStatus(review.content.status === "waiting" ? "in_progress" : "waiting");
  }

  async function finishReview() {
    const finishing = review;
    if (!isReady() || desk.dataset.finishing) return;
    desk.dataset.finishing = "true";
    const isDone = await finish(finishing);
    delete desk.dataset.finishing;
    if (!isDone || node.hidden || review !== finishing) return;
    toast(`${encounterName(finishing.encounter.id, finishing.id)} is done`);
    app.go("worklist");
  }

  return { node, onShow, onHide };
}
