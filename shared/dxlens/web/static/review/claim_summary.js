// What the working claim comes to: its DRG, its edits and its queries.
import { badge, button, callout, openDialog } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { errorCallout } from "../parts/states.js";
import { queryCard } from "./reasons.js";
import { flagsOf } from "./terms.js";

function showDetails(review, edits) {
  const { drg, flags = [] } = review.check ?? {};
  const remarks = [...flags, ...(review.answer?.flags ?? [])].map(({ message }) => message);
  const section = (title, items) =>
    items.length > 0 && h("section.problems", h("h3.eyebrow", title), items);
  openDialog(
    "The claim",
    h(
      "div.stack",
      drg &&
        h(
          "p",
          h("b", `MS-DRG ${drg.code}`),
          ` ${drg.title} `,
          h("small", `version ${drg.version}`),
        ),
      h("p.muted", "Undecided suggestions count as accepted until you reject them."),
      [...new Set([...(drg?.caveats ?? []), ...remarks])].map((text) => callout("neutral", text)),
      section(
        "Edits",
        edits.map(({ code, message }) => callout("warning", h("b", `${code} `), message)),
      ),
      section(
        "Queries for the clinician",
        review.queries.map((query) => [h("b.code", query.code), queryCard(query)]),
      ),
    ),
  );
}

export function claimSummary(review, error, retry) {
  if (error)
    return errorCallout({ ...error, message: `The claim is not checked. ${error.message}` }, retry);
  if (!review.system || !review.check) return null;
  const { drg } = review.check;
  const edits = review.working.flatMap(({ code }) =>
    flagsOf(review, code)
      .filter(({ warning }) => warning)
      .map(({ message }) => ({ code, message })),
  );
  const { length: queries } = review.queries;
  return button(
    [
      h(
        "span.drg",
        drg ? [h("b", `DRG ${drg.code} `), drg.title] : count(review.working.length, "code"),
      ),
      edits.length
        ? badge(count(edits.length, "edit"), "warning", "alert")
        : badge("No edits", "good"),
      queries > 0 && badge(`${queries} ${queries > 1 ? "queries" : "query"}`, "accent", "question"),
    ],
    () => showDetails(review, edits),
    { kind: "summary", title: drg?.title ?? "The claim’s edits and queries" },
  );
}
