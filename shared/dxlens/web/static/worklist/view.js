// The worklist: every encounter, to filter, sort and open.
import { Latest } from "../api.js";
import {
  askToChoose,
  button,
  callout,
  filePicker,
  scroller,
  searchField,
  segmented,
  select,
} from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { count, number } from "../parts/format.js";
import { icon } from "../parts/icons.js";
import { announce, toast } from "../parts/messages.js";
import { empty, failed, loading } from "../parts/states.js";
import { SETTINGS, STATUSES } from "../parts/terms.js";
import { storageNotice } from "../saving/notice.js";
import { showExports } from "./export.js";
import { TABLES, importFiles } from "./import.js";
import { nameOf, worklistTable } from "./table.js";

const PAGE = 50;
const FILTERS = { open: "To do", ...STATUSES, all: "All" };

export function worklistView(session, app) {
  const latest = new Latest();
  const state = {
    q: "",
    status: "open",
    setting: "",
    sort: "created_at",
    descending: false,
    offset: 0,
  };
  // The ids on screen, so that the focus can go to the one after an encounter that is done.
  let shownIds = [];

  const filter = (change) => load({ ...change, offset: 0 });
  const tallies = Object.fromEntries(Object.keys(FILTERS).map((name) => [name, h("span.tally")]));
  const labels = Object.entries(FILTERS).map(([name, label]) => [name, [label, tallies[name]]]);
  const statuses = segmented("Status", Object.fromEntries(labels), (status) => filter({ status }));
  const settings = select(
    { "": "Both settings", ...SETTINGS },
    { "aria-label": "Filter by setting", onchange: () => filter({ setting: settings.value }) },
  );
  const search = searchField("Find by ID, code or first words", (q) => filter({ q }));
  const openFiles = (files) => importFiles(files, session, () => load());
  const newEncounter = () =>
    button("New encounter", () => app.go("edit"), { kind: "primary", symbol: "plus" });
  const [notice, pager] = [h("div.notices"), h("footer.pager")];
  const body = scroller("div.panel-body", "Encounters");
  const node = h(
    "div.view.worklist",
    h(
      "div.toolbar",
      h("h1", "Worklist"),
      h("span.spacer"),
      filePicker("Import", openFiles, {
        accept: TABLES.map((ending) => `.${ending}`).join(),
        symbol: "upload",
      }),
      button("Export", () => showExports(session, () => load()), { symbol: "download" }),
      newEncounter(),
    ),
    notice,
    h(
      "section.panel",
      h("header", statuses.node, h("span.spacer"), settings, search.node),
      body,
      pager,
    ),
  );

  function load(change, afterwards) {
    const { status, ...rest } = Object.assign(state, change);
    const given = Object.entries({ ...rest, status: status === "all" ? "" : status }).filter(
      ([, value]) => value,
    );
    statuses.show(status);
    body.ariaBusy = "true";
    if (!body.firstChild) fill(body, loading("Opening the worklist…"));
    latest.run(
      (signal) => session.store.list({ ...Object.fromEntries(given), limit: PAGE }, signal),
      (page) => {
        body.ariaBusy = null;
        if (state.offset && !page.reviews.length) return load({ offset: 0 }, afterwards);
        const before = shownIds;
        show(page);
        afterwards?.(before);
      },
      (error) => {
        body.ariaBusy = null;
        fill(
          body,
          failed("Could not open the worklist", error, () => load()),
        );
        fill(pager);
      },
    );
  }

  function show({ reviews, total, counts, keep_days }) {
    const all = Object.values(counts).reduce((sum, each) => sum + each);
    for (const [name, amount] of Object.entries({ ...counts, all, open: all - counts.done }))
      fill(tallies[name], number(amount));
    session.keepDays = keep_days;
    shownIds = reviews.map(({ id }) => id);
    const { failing } = session;
    fill(
      notice,
      !session.onServer && callout("warning", storageNotice(session)),
      failing.map((id) =>
        callout(
          "danger",
          "A review has changes that are not saved. ",
          button("Open it", () => app.go("review", id)),
        ),
      ),
    );
    fill(body, total ? worklistTable(reviews, state, failing, { onSort, onDelete }) : nothing(all));
    const end = state.offset + reviews.length;
    const turn = (label, offset, disabled) =>
      button(label, () => load({ offset }, () => ((body.scrollTop = 0), body.focus())), {
        disabled,
      });
    fill(
      pager,
      h("p.privacy", session.onServer && [icon("lock"), storageNotice(session)]),
      total > 0 &&
        h("span.muted", `${number(state.offset + 1)}–${number(end)} of ${number(total)}`),
      total > PAGE && [
        turn("Previous", state.offset - PAGE, !state.offset),
        turn("Next", end, end >= total),
      ],
    );
    announce(count(total, "encounter"));
  }

  function nothing(all) {
    if (state.q || state.setting || (all && state.status !== "open"))
      return empty("search", "No encounter matches", "Try another status, or fewer words.");
    return all
      ? empty("check", "All done", "Every encounter is coded. Export the claims, or add more.")
      : empty(
          "list",
          "Nothing to code yet",
          "Add an encounter, import a file, or send encounters through the API.",
        );
  }

  function onSort(sort) {
    const descending = sort === state.sort ? !state.descending : sort === "updated_at";
    load({ sort, descending, offset: 0 }, () => body.querySelector(`[data-sort=${sort}]`)?.focus());
  }

  async function onDelete(review) {
    const warning = h("p.muted", "Its notes, verdicts and history are erased from the server.");
    const choices = { keep: "Keep it", delete: "Delete" };
    if (
      session.onServer &&
      (await askToChoose(`Delete ${nameOf(review)}?`, warning, choices)) !== "delete"
    )
      return;
    try {
      const restore = await session.remove(review.id);
      const undo = () =>
        restore().then(
          () => load(),
          (error) => toast(`It is not restored yet. ${error.message}`, undo),
        );
      toast(`Deleted ${nameOf(review)}`, undo);
    } catch (error) {
      toast(`${nameOf(review)} was not deleted. ${error.message}`);
    }
    load({}, (before) => focusFrom(review.id, before));
  }

  /** Focus an encounter, or the one that came after it if it has left the list. */
  function focusFrom(id, before) {
    const candidates = [id, ...before.slice(before.indexOf(id) + 1), ...shownIds];
    const found = candidates.find((each) => shownIds.includes(each));
    body.querySelector(`[data-id="${found}"] a`)?.focus();
  }

  const onShow = () =>
    load({}, (before) => document.activeElement === node && focusFrom(session.current?.id, before));
  return { node, onShow, onHide: () => latest.abort(), openFiles };
}
