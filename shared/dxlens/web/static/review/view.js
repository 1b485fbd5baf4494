// The review view: a note is taken in, coded, and then worked on.
import { Latest, predict } from "../api.js";
import { button } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { sentenceCase } from "../parts/format.js";
import { toast } from "../parts/messages.js";
import { noteEditor } from "./editor.js";
import { ReviewedNotes, copyCodes } from "./results.js";
import { Review } from "./review.js";
import { workspace } from "./workspace.js";

const SETTINGS = ["inpatient", "outpatient"];
// Suggestions count toward top_k, so this leaves most notes a few runners-up.
const TOP_K = 15;

export function reviewView(model, samples, app) {
  const reviewed = new ReviewedNotes(model.system);
  const latest = new Latest();
  let review = null;
  let setting = SETTINGS[0];

  const settingButtons = [];
  const settingControl = () =>
    h(
      "div.segmented",
      {
        role: "group",
        "aria-label": "Setting",
        title: "Uncertain diagnoses are coded for inpatients only",
      },
      SETTINGS.map((value) => {
        const choice = h(
          "button",
          { type: "button", value, onclick: () => changeSetting(value) },
          sentenceCase(value),
        );
        settingButtons.push(choice);
        return choice;
      }),
    );
  const listButton = () =>
    button(["Download reviews", h("span.tally")], showList, { symbol: "download" });

  const editor = noteEditor(samples, settingControl(), code);
  const work = workspace(
    button("Edit", () => edit(review.text), { kind: "quiet", symbol: "pencil" }),
    app,
    (changed) => {
      reviewed.track(changed);
      showTally();
    },
  );
  const resume = h("div.toolbar.resume", { hidden: true }, listButton());
  const intake = h("div.intake-page", resume, editor.node);
  const desk = h(
    "div.desk",
    { hidden: true },
    h(
      "div.toolbar",
      h("h1", "Review"),
      settingControl(),
      h("span.spacer"),
      button("Copy codes", () => copyCodes(review), { symbol: "copy" }),
      listButton(),
      button("New note", () => edit(""), { kind: "primary", symbol: "plus" }),
    ),
    work.node,
  );
  const node = h("div.view.review", intake, desk);

  function code(text) {
    const wanted = setting;
    const settle = () => {
      editor.setBusy(false);
      desk.ariaBusy = null;
    };
    editor.setBusy(true);
    desk.ariaBusy = "true";
    latest.run(
      (signal) => predict({ text, setting: wanted, top_k: TOP_K }, signal),
      (prediction) => {
        const coded = reviewed.find(text) ?? new Review(text);
        coded.update(prediction, wanted);
        settle();
        open(coded);
      },
      (error) => {
        settle();
        if (!review) return editor.showError(error);
        showSetting(review.setting);
        toast(error.message);
      },
    );
  }

  function open(opened) {
    review = opened;
    [intake.hidden, desk.hidden] = [true, false];
    editor.setText("");
    showSetting(review.setting);
    work.show(review);
    work.focus();
  }

  function edit(text) {
    latest.abort();
    review = null;
    [intake.hidden, desk.hidden] = [false, true];
    editor.setBusy(false);
    editor.setText(text);
    editor.focus();
  }

  function showSetting(value) {
    setting = value;
    settingButtons.forEach((choice) => (choice.ariaPressed = choice.value === value));
  }

  function changeSetting(value) {
    showSetting(value);
    if (review) code(review.text);
  }

  function showTally() {
    node.querySelectorAll(".tally").forEach((tally) => fill(tally, String(reviewed.size)));
    resume.hidden = !reviewed.size;
  }

  function showList() {
    reviewed.showList({
      onOpen: (opened) => (latest.abort(), open(opened)),
      onRemove(removed) {
        if (removed === review) edit("");
        showTally();
      },
    });
  }

  // On the whole window, since a file that is dropped beside a target replaces the page.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      node.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      if (review) edit("");
      app.backToReview();
      editor.openFiles(event.dataTransfer.files);
    });
  }
  showSetting(setting);
  return { node, current: () => review, focus: () => (review ? work : editor).focus() };
}
