// A page of the worklist, a row for each encounter.
import { badge, iconButton } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { ageAndSex, count, encounterName, moment, person } from "../parts/format.js";
import { SETTINGS, STATUSES, STATUS_TONES } from "../parts/terms.js";

const CODES_SHOWN = 3;
// Each column: its heading, and the field that sorts by it.
const COLUMNS = [
  ["Encounter", "encounter_id"],
  ["Patient"],
  ["Date", "date"],
  ["Claim"],
  ["Status", "status"],
  ["Added", "created_at"],
  ["Changed", "updated_at"],
];

export const nameOf = (review) => encounterName(review.encounter_id, review.id);

function claim(codes) {
  const rest = codes.length - CODES_SHOWN;
  return [
    h("b.code", codes[0]),
    h("small", codes.slice(1, CODES_SHOWN).join(", "), rest > 0 && ` +${rest}`),
  ];
}

const row = (review, isFailing, onDelete) =>
  h(
    "tr",
    {
      "data-id": review.id,
      onclick: ({ target, currentTarget }) =>
        target.closest("a, button") ?? currentTarget.querySelector("a").click(),
    },
    h(
      "th",
      { scope: "row" },
      h("a", { href: `#review/${review.id}` }, nameOf(review)),
      review.note_count > 1 && [" ", badge(count(review.note_count, "note"))],
      h("span.preview", review.preview),
    ),
    h("td", review.patient_id, h("small", ageAndSex(review))),
    h("td", review.date, h("small", SETTINGS[review.setting])),
    h("td", claim(review.claim)),
    h(
      "td",
      isFailing
        ? badge("Not saved", "danger", "alert")
        : badge(STATUSES[review.status], STATUS_TONES[review.status]),
      review.exported_at && h("small", "Exported"),
    ),
    h("td.wide", moment(review.created_at)),
    h("td", moment(review.updated_at), h("small", person(review.updated_by))),
    h(
      "td",
      iconButton(`Delete ${nameOf(review)}`, "trash", () => onDelete(review)),
    ),
  );

/** The arrows, or J and K, move among the rows. */
function onkeydown(event) {
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
  const rows = [...event.currentTarget.rows];
  if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  rows[rows.indexOf(event.target.closest("tr")) + step]?.querySelector("a").focus();
}

export function worklistTable(reviews, { sort, descending }, failing, { onSort, onDelete }) {
  const heading = ([name, field]) =>
    h(
      field === "created_at" ? "th.wide" : "th",
      {
        scope: "col",
        ...(field === sort && { "aria-sort": descending ? "descending" : "ascending" }),
      },
      field
        ? h("button", { type: "button", "data-sort": field, onclick: () => onSort(field) }, name)
        : name,
    );
  return h(
    "table.encounters",
    h("thead", h("tr", COLUMNS.map(heading), h("th", h("span.unseen", "Delete")))),
    h(
      "tbody",
      { onkeydown },
      reviews.map((review) => row(review, failing.includes(review.id), onDelete)),
    ),
  );
}
