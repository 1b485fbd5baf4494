// The last look at a claim before it leaves: by the clipboard, or as a finished review.
import { askToChoose, callout } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { same } from "../parts/values.js";
import { flagsOf } from "./terms.js";

const problemList = (problems) =>
  h(
    "div.problems",
    problems.map(({ tone = "warning", code, message }) =>
      callout(tone, code && h("b", `${code} `), message),
    ),
  );

/** Checks the accepted codes afresh: the check on screen may be late, and counts undecided ones. */
async function findProblems(review) {
  const accepted = review.lines.filter(({ verdict }) => verdict === "accepted");
  let check;
  try {
    check = await review.checkLines(accepted);
  } catch (error) {
    return [{ tone: "danger", message: `The codes could not be checked. ${error.message}` }];
  }
  const edits = check.codes.flatMap((checked) =>
    flagsOf(review, checked.code, checked)
      .filter(({ warning }) => warning)
      .map(({ message }) => ({
        code: checked.code,
        message,
        tone: checked.billable ? "warning" : "danger",
      })),
  );
  const lackingPoa = check.codes
    .filter(({ poa_exempt }, place) => !poa_exempt && !review.poaOf(accepted[place]))
    .map(({ code }) => code);
  if (review.encounter.setting === "inpatient" && lackingPoa.length)
    edits.push({ message: `No POA indicator is set for ${lackingPoa.join(", ")}.` });
  return edits.sort((a, b) => (b.tone === "danger") - (a.tone === "danger"));
}

/** Whether the codes may be copied: each is billable, or the coder has seen that it is not. */
export async function mayLeave(review) {
  const problems = (await findProblems(review)).filter(({ tone }) => tone === "danger");
  const choices = { back: "Go back", copy: "Copy anyway" };
  return (
    !problems.length ||
    (await askToChoose("Check these before you bill", problemList(problems), choices)) === "copy"
  );
}

async function settleUndecided(review) {
  const open = review.codes("undecided");
  if (!open.length) return true;
  const choice = await askToChoose(
    `${count(open.length, "suggestion")} still to decide`,
    h("p.muted", open.join(", ")),
    { back: "Go back", accepted: "Accept them", rejected: "Reject them" },
  );
  if (!choice || choice === "back") return false;
  review.decide(open, choice);
  return true;
}

/** Mark the review done, once the coder has seen whatever is wrong with it. Says whether it is. */
export async function finish(review) {
  if (!(await settleUndecided(review))) return false;
  const checkedContent = review.content;
  const problems = await findProblems(review);
  if (!review.codes("accepted").length) problems.push({ message: "No code is accepted." });
  const { length: queries } = review.queries;
  if (queries)
    problems.push({
      tone: "neutral",
      message: `${queries} ${queries > 1 ? "queries" : "query"} could change the claim.`,
    });
  const choices = { back: "Go back", finish: "Finish anyway" };
  if (
    problems.length &&
    (await askToChoose("Before you finish", problemList(problems), choices)) !== "finish"
  )
    return false;
  if (!same(checkedContent, review.content)) return false;

  review.allowsUnbillable = problems.some(({ tone }) => tone === "danger");
  review.setStatus("done");
  await review.saver.save();
  return review.saver.isSaved;
}
