// One code of the list. It is updated in place, so a late answer never takes away the focus.
import { bar } from "../parts/bar.js";
import { badge, iconButton } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { percent, sentenceCase, titleOf } from "../parts/format.js";
import { POA, firstCodeName, flagsOf } from "./terms.js";

function strength({ origin, probability }, line) {
  if (origin !== "suggested" && line)
    return h("span.strength.muted", line.verdict === "accepted" ? "Added" : "Not suggested");
  if (probability == null) return null;
  const title = "How likely a coder is to bill it";
  return h("span.strength", { title }, bar(probability), h("b", percent(probability)));
}

export function codeRow(review, code, actions) {
  const toggle = (verdict, label, symbol) =>
    iconButton(`${label} ${code}`, symbol, () => actions.toggle(code, verdict), {
      "data-verdict": verdict,
    });
  const place = h("span.place", { "aria-hidden": true });
  const choice = h("button.choice", { type: "button", onclick: () => actions.choose(code) });
  const poa = h(
    "select.poa",
    {
      "aria-label": `Present on admission: ${code}`,
      onchange: () => review.setPoa(code, poa.value),
    },
    h("option", { value: "", hidden: true }, "POA"),
    h("option", { value: "exempt", hidden: true }, "Ex"),
    Object.entries(POA).map(([value, title]) => h("option", { value, title }, value)),
  );
  const [accept, reject] = [
    toggle("accepted", "Accept", "check"),
    toggle("rejected", "Reject", "cross"),
  ];
  const remove = iconButton(`Remove ${code}`, "trash", () => actions.remove(code));
  const node = h("li.code-row", { "data-code": code }, place, choice, poa, accept, reject, remove);
  let shown;

  /** `sequence` is the code's number on the working claim, or 0. */
  function update(line, sequence, queried) {
    const [entry, checked] = [review.entry(code), sequence ? review.checked(code) : undefined];
    const verdict = line?.verdict ?? "undecided";
    const warnings = new Set(flagsOf(review, code).map(({ warning }) => warning));
    const value = line && review.poaOf(line);
    const state = JSON.stringify([
      line,
      sequence,
      queried,
      checked,
      [...warnings],
      entry.title,
      value,
    ]);
    if (state === shown) return;
    shown = state;

    const { severity, hcc } = checked ?? {};
    const assertion = entry.origin === "suggested" && entry.assertion;
    const tags = [
      queried && badge("Query", "accent", "question"),
      [...warnings].map((warning) => warning && badge(warning, "warning", "alert")),
    ];
    fill(place, sequence || "");
    fill(
      choice,
      h(
        "span.line",
        h("b.code", code),
        sequence === 1 && review.system && badge(firstCodeName(review.encounter), "strong"),
        sequence > 1 && severity && badge(severity, "accent"),
        assertion && assertion !== "present" && badge(sentenceCase(assertion)),
        hcc?.length > 0 && h("small.hcc", `HCC ${hcc.join(", ")}`),
        strength(entry, line),
      ),
      h("span.title", titleOf(entry)),
      h("span.tags", tags),
    );
    const isAdded = Boolean(line) && entry.origin !== "suggested";
    node.dataset.verdict = verdict;
    node.draggable = Boolean(line);
    place.hidden = !line;
    poa.hidden = !(sequence && review.system && review.encounter.setting === "inpatient");
    poa.value = value ?? "";
    poa.disabled = Boolean(checked?.poa_exempt);
    poa.title = value === "exempt" ? "Exempt from POA" : (POA[value] ?? "Present on admission");
    poa.classList.toggle("unset", !value);
    accept.ariaPressed = verdict === "accepted";
    reject.ariaPressed = verdict === "rejected";
    reject.hidden = !line || isAdded;
    remove.hidden = !isAdded;
  }

  /** Tab stops only in the chosen row, so a long claim is a few presses to cross. */
  function setChosen(isChosen) {
    choice.ariaCurrent = isChosen ? "true" : null;
    for (const control of [choice, poa, accept, reject, remove])
      control.tabIndex = isChosen ? 0 : -1;
  }

  return { node, choice, update, setChosen };
}
