// Who did what to a review, and when.
import { openDialog, scroller } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { moment, person } from "../parts/format.js";
import { errorCallout, loading } from "../parts/states.js";
import { STATUSES } from "../parts/terms.js";

const VERDICTS = {
  accepted: "Accepted",
  rejected: "Rejected",
  undecided: "Took back the verdict on",
};
const FIELDS = {
  id: "encounter ID",
  admitted: "admission date",
  discharge_status: "discharge status",
};
const WORDS = {
  created: () => "Added the encounter",
  edited: ({ value }) =>
    `Changed the ${value
      .split(" ")
      .map((name) => FIELDS[name] ?? name)
      .join(", ")}`,
  verdict: ({ code, value }) => `${VERDICTS[value]} ${code}`,
  poa: ({ code, value }) => (value ? `Set POA of ${code} to ${value}` : `Cleared POA of ${code}`),
  order: ({ value }) => `Put the codes in order: ${value.replaceAll(" ", ", ")}`,
  status: ({ value }) => `Marked it ${STATUSES[value].toLowerCase()}`,
  exported: ({ value }) => `Exported the claim as ${value.toUpperCase()}`,
};

export const eventList = (events) =>
  scroller(
    "ul.events",
    "Changes, the latest first",
    events
      .toReversed()
      .map((event) =>
        h(
          "li",
          h("span", WORDS[event.action](event)),
          h("small", `${person(event.by)} · ${moment(event.at)} · model ${event.model_version}`),
        ),
      ),
  );

export async function showHistory(review, store) {
  const content = h("div", loading("Reading the history…"));
  openDialog("History", content);
  try {
    await review.saver.save();
    fill(content, eventList((await store.history(review.id)).events));
  } catch (error) {
    fill(content, errorCallout(error));
  }
}
