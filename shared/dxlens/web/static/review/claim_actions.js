// What a coder can do to a claim, by mouse or key. Those with no argument act on the chosen code.
import { announce, toast } from "../parts/messages.js";
import { swapCode } from "./swap.js";
import { POA } from "./terms.js";

/** `panels` has current(), choose(code, options) and neighbour(step). */
export function claimActions(panels) {
  const { current, choose } = panels;
  // The codes just decided by key. A and R move on, and U must come back to them.
  let trail = [];

  const onChosen = (act) => () => current().selected && act(current(), current().selected);
  const onLine = (act) => onChosen((review, code) => review.line(code) && act(review, code));

  function goOn(step) {
    const code = panels.neighbour(step);
    if (code) choose(code, { focus: true });
  }

  function remove(code) {
    const review = current();
    const { poa } = review.line(code);
    const place = review.lines.findIndex((line) => line.code === code);
    review.decide([code], "undecided");
    toast(`Removed ${code}`, () => {
      review.decide([code], "accepted");
      review.setPoa(code, poa);
      review.move(code, place);
    });
  }

  function decide(code, verdict) {
    const review = current();
    const isSuggested = review.entry(code).origin === "suggested";
    if (verdict === "accepted" || isSuggested) review.decide([code], verdict);
    else if (review.line(code)) remove(code);
    announce(`${code} ${verdict}`);
  }

  const decideAndGoOn = (verdict) =>
    onChosen((review, code) => {
      const [earlier, wasListed] = [trail, review.line(code)];
      const next = review.lines[review.lines.findIndex((line) => line.code === code) + 1];
      decide(code, verdict);
      if (wasListed && next) choose(next.code, { focus: true });
      trail = [...earlier, code];
    });

  function takeBack() {
    const review = current();
    const [earlier, code] = [trail.slice(0, -1), trail.at(-1) ?? review.selected];
    if (!review.line(code)) return;
    choose(code, { focus: true });
    decide(code, "undecided");
    trail = earlier;
  }

  function move(code, place) {
    current().move(code, place);
    choose(code, { focus: true });
    announce(`${code} is number ${current().working.findIndex((line) => line.code === code) + 1}`);
  }

  const shift = (step) =>
    onLine((review, code) =>
      move(code, review.lines.findIndex((line) => line.code === code) + step),
    )();

  function nextPoa(review, code) {
    if (!review.system || review.encounter.setting !== "inpatient") return;
    if (review.checked(code)?.poa_exempt) return toast(`${code} is exempt from POA.`);
    const values = Object.keys(POA);
    const poa = values[(values.indexOf(review.poaOf(review.line(code))) + 1) % values.length];
    review.setPoa(code, poa);
    announce(`${code}: ${POA[poa]}`);
  }

  return {
    forgetTrail: () => (trail = []),
    next: () => goOn(1),
    previous: () => goOn(-1),
    accept: decideAndGoOn("accepted"),
    reject: decideAndGoOn("rejected"),
    takeBack,
    remove,
    move,
    shift,
    moveUp: () => shift(-1),
    moveDown: () => shift(1),
    nextPoa: onLine(nextPoa),
    toggle(code, verdict) {
      choose(code);
      decide(code, current().line(code)?.verdict === verdict ? "undecided" : verdict);
    },
    acceptRest() {
      current().decide(current().codes("undecided"), "accepted");
      choose(current().selected, { focus: true });
      announce("Accepted the rest");
    },
    makePrincipal: onLine((review, code) => {
      review.decide([code], "accepted");
      move(code, 0);
    }),
    add(listed) {
      current().add(listed);
      choose(listed.code, { focus: true });
      announce(`${listed.code} accepted`);
    },
    swap: onChosen((review, code) => {
      if (!review.system) return;
      swapCode(review.entry(code), review.encounter.date, (sibling) => {
        review.swap(code, sibling);
        choose(sibling.code, { focus: true });
        announce(`${sibling.code} replaces ${code}`);
      });
    }),
  };
}
