// Where an encounter comes in or is corrected: typed, pasted, dropped, opened or from a sample.
// A draft stays as it is until it has been coded, whatever else the coder does meanwhile.
import { Latest } from "../api.js";
import { button, callout, filePicker, segmented } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { icon } from "../parts/icons.js";
import { toast } from "../parts/messages.js";
import { errorCallout, failed, loading } from "../parts/states.js";
import { SETTINGS } from "../parts/terms.js";
import { same } from "../parts/values.js";
import { suggestCodes } from "../review/review.js";
import { storageNotice } from "../saving/notice.js";
import {
  areOfOneStay,
  blankDraft,
  encounterOf,
  hasNote,
  inPlainWords,
  readFiles,
  withDocuments,
} from "./draft.js";
import { factFields } from "./facts.js";
import { noteFields } from "./notes.js";

const DOCUMENTS = ".txt,.md,.html,.htm,.rtf,.pdf,.docx,.hl7,.xml,.ccda,.cda";

export function editorView(session, samples, app) {
  const latest = new Latest();
  const fresh = { draft: blankDraft() };
  // What holds the draft on screen: `fresh`, or the review that is being corrected.
  let owner = fresh;

  const draft = () => owner.draft;
  const [notes, facts] = [noteFields(draft), factFields(draft)];
  const setting = segmented("Setting", SETTINGS, (value) =>
    setting.show((draft().setting = value)),
  );
  const [title, lead, privacy] = [h("h1"), h("p.lead"), h("p.privacy")];
  const messages = h("div.problems", { role: "alert" });
  const send = h("button.button.primary", { title: "Ctrl+Enter" });
  const cancel = button("Cancel", () => (latest.abort(), setBusy(false)));
  const discard = button("Discard the edits", discardEdits);
  const fields = h(
    "fieldset.panel.composer",
    notes.nodes,
    facts.node,
    h(
      "footer",
      filePicker("Open documents", openFiles, { accept: DOCUMENTS, kind: "quiet", symbol: "note" }),
      setting.node,
    ),
  );
  const sampleCard = ({ title, text }) =>
    h(
      "button.sample",
      {
        type: "button",
        onclick: () =>
          run((signal) => add({ setting: draft().setting, notes: [{ text }] }, signal), open),
      },
      h("b", icon("note"), title),
      h("span", { "aria-hidden": true }, text.slice(text.indexOf("\n"), 240)),
    );
  const sampleCards = h(
    "div",
    h("h2.eyebrow", "Or try a model-written sample"),
    h("div.samples", samples.map(sampleCard)),
  );
  const form = h(
    "form.intake",
    {
      onsubmit: (event) => (event.preventDefault(), submit()),
      onkeydown: (event) =>
        event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
    },
    title,
    lead,
    fields,
    messages,
    h("div.send", privacy, cancel, discard, send),
    sampleCards,
  );
  const state = h("div.opening");
  const node = h("div.view.editor", state, form);

  function setBusy(isBusy) {
    const label = owner === fresh ? "Suggest codes" : "Apply and code again";
    fill(send, isBusy ? [h("span.spinner"), "Reading…"] : label);
    // What is typed while a draft is under way would be lost when it arrives.
    fields.disabled = send.disabled = isBusy;
    cancel.hidden = !isBusy;
    discard.hidden = isBusy || owner === fresh;
  }

  function run(task, onAnswer) {
    setBusy(true);
    fill(messages);
    latest.run(
      task,
      (answer) => (setBusy(false), onAnswer(answer)),
      (error) => {
        setBusy(false);
        fill(messages, errorCallout({ ...error, message: inPlainWords(error.message) }));
        notes.focus();
      },
    );
  }

  const add = (encounter, signal) => session.add(encounter, signal);

  function open({ review, isNew }) {
    const { setting } = review.encounter;
    if (!isNew)
      toast(`These notes were in the worklist already, as ${setting}. That review is open.`);
    else if (hasNote(fresh.draft)) toast("Your draft is kept under New encounter.");
    app.go("review", review.id);
  }

  function submit() {
    const [review, encounter] = [owner, encounterOf(draft())];
    if (!encounter.notes.length) {
      fill(messages, callout("danger", "The note is empty. Paste one, or open a document."));
      return notes.focus();
    }
    if (owner === fresh)
      return run(
        (signal) => add(encounter, signal),
        (added) => {
          fresh.draft = blankDraft(encounter.setting);
          open(added);
        },
      );
    run(
      (signal) => suggestCodes(encounter, signal),
      (answer) => {
        review.setEncounter(encounter);
        review.setAnswer(answer);
        app.go("review", review.id);
      },
    );
  }

  function discardEdits() {
    const [review, edits] = [owner, draft()];
    review.draft = structuredClone(review.encounter);
    app.go("review", review.id);
    if (same(edits, review.encounter)) return;
    toast("Discarded the edits", () => {
      review.draft = edits;
      app.go("edit", review.id);
    });
  }

  /** One document into an empty draft is coded at once. Anything more is shown first. */
  function openFiles(files) {
    if (fields.disabled || form.hidden)
      return toast("Still working. Drop the files again in a moment.");
    run(
      (signal) => readFiles(files, signal),
      ({ documents, remarks }) => {
        const isFirst = owner === fresh && !hasNote(draft());
        if (!areOfOneStay(documents, draft())) return offerSeparateEncounters(documents, remarks);
        owner.draft = withDocuments(draft(), documents);
        show(draft().notes.length - 1);
        if (isFirst && documents.length === 1 && !remarks.length) return form.requestSubmit();
        const added = `Added ${count(documents.length, "note")} to this encounter.`;
        fill(messages, callout("neutral", added), warnings(remarks));
      },
    );
  }

  const warnings = (remarks) => remarks.map((remark) => callout("warning", remark));

  function offerSeparateEncounters(documents, remarks) {
    const stayOf = (each, place) =>
      each.patient_id ? `${each.patient_id} ${each.admitted}` : place;
    const stays = [...Map.groupBy(documents, stayOf).values()];
    const addAll = async (signal) => {
      for (const stay of stays) await add(withDocuments(blankDraft(draft().setting), stay), signal);
    };
    const label = `Add as ${count(stays.length, "separate encounter")}`;
    const accept = button(label, () => run(addAll, () => app.go("worklist")));
    fill(
      messages,
      callout(
        "warning",
        "The patient or the admission differs, so nothing was added here. ",
        accept,
      ),
      warnings(remarks),
    );
  }

  function show(place) {
    const isNew = owner === fresh;
    fill(title, isNew ? "New encounter" : `Edit ${owner.encounter.id || "the encounter"}`);
    fill(
      lead,
      isNew
        ? "Give all the notes of one stay or visit. Only a note is required."
        : "Your verdicts stay as they are.",
    );
    fill(privacy, icon("lock"), storageNotice(session));
    sampleCards.hidden = !isNew;
    setting.show(draft().setting);
    notes.show(place);
    facts.show();
    setBusy(false);
  }

  function edit(holder) {
    owner = holder;
    owner.draft ??= structuredClone(owner.encounter);
    form.hidden = false;
    fill(state);
    fill(messages);
    show(0);
    notes.focus();
  }

  function onShow(id) {
    onHide();
    if (!id) return edit(fresh);
    form.hidden = true;
    fill(state, loading("Opening the encounter…"));
    latest.run(
      (signal) => session.open(id, signal),
      edit,
      (error) =>
        fill(
          state,
          failed("Could not open the review", error, () => onShow(id)),
        ),
    );
  }

  function onHide() {
    latest.abort();
    if (owner !== fresh && same(encounterOf(draft()), owner.encounter)) owner.draft = null;
    owner = fresh;
  }

  const unsaved = () => (hasNote(fresh.draft) ? ["A draft of a new encounter"] : []);
  return { node, onShow, onHide, openFiles, unsaved };
}
