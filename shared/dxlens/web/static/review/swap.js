// Swaps a code for a sibling: the same condition with another side, stage, type or episode of care.
import { searchCodes } from "../api.js";
import { openDialog, searchField } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { listbox, option } from "../parts/listbox.js";
import { errorCallout, loading } from "../parts/states.js";

const PAGE = 1000;
const MOST_SHOWN = 150;
// The one condition whose types are categories of their own.
const DIABETES = ["E08", "E09", "E10", "E11", "E13"];
const SIDE = /^(left|right|bilateral)$/;
const STAGE = /^(stage|grade|degree|trimester|acute|subacute|chronic|mild|moderate|severe|\d\w?)$/;
const NEUTRAL = /^(unspecified|side|laterality|of|on|the)$/;
const GROUPS = ["Side", "Stage or severity", "Episode of care", "Type", "Others in the category"];

const wordsOf = (title) => title.toLowerCase().match(/[a-z0-9]+/g) ?? [];
const singular = (word) => word.replace(/s$/, "");
const stemsOf = (title) => new Set(wordsOf(title).map(singular));

async function codesStartingWith(prefix, date) {
  const found = [];
  for (let more = true; more;) {
    const { codes, total } = await searchCodes({
      q: prefix,
      limit: PAGE,
      offset: found.length,
      date,
    });
    found.push(...codes);
    more = found.length < total && codes.at(-1)?.code.startsWith(prefix);
  }
  return found.filter(({ code, billable }) => billable && code.startsWith(prefix));
}

async function findSiblings(code, date) {
  const [category, rest] = [code.slice(0, 3), code.slice(3)];
  const otherTypes = DIABETES.includes(category) && rest ? DIABETES : [];
  const prefixes = [category, ...otherTypes.filter((c) => c !== category).map((c) => c + rest)];
  const found = await Promise.all(prefixes.map((prefix) => codesStartingWith(prefix, date)));
  return found.flat().filter((sibling) => sibling.code !== code);
}

/** What tells a sibling from the code, judged by the words in which their titles differ. */
function compare(own, sibling) {
  const [mine, its] = [stemsOf(own.title), stemsOf(sibling.title)];
  const differing = [...new Set([...mine, ...its])].filter((w) => mine.has(w) !== its.has(w));
  const telling = differing.filter((word) => !NEUTRAL.test(word));
  const allBut = (code) => code.slice(0, -1);
  const hasEpisode = /encounter|sequela/.test(own.title) && own.code.length === 8;
  const sameEpisode = !hasEpisode || sibling.code.at(-1) === own.code.at(-1);
  let group = "Others in the category";
  if (sibling.code.slice(0, 3) !== own.code.slice(0, 3)) group = "Type";
  else if (telling.length && telling.every((word) => SIDE.test(word))) group = "Side";
  else if (hasEpisode && allBut(sibling.code) === allBut(own.code)) group = "Episode of care";
  else if (telling.length && telling.every((word) => STAGE.test(word))) group = "Stage or severity";
  else if (sameEpisode && (telling.length <= 3 || sibling.code.startsWith(allBut(own.code))))
    group = "Type";
  return { ...sibling, group, distance: differing.length };
}

export async function swapCode(own, date, onSwap) {
  const list = listbox("Siblings");
  const state = h("div", loading("Finding its siblings…"));
  const field = searchField("Filter the siblings", show, {
    ...list.fieldAttributes,
    "aria-expanded": true,
    autofocus: true,
    onkeydown(event) {
      if (field.input.value.trim() !== filter) show(field.input.value.trim());
      else list.onKey(event);
    },
  });
  const dialog = openDialog(
    `Swap ${own.code}`,
    h("div.stack.swap", h("p.muted", own.title), field.node, list.node, state),
  );
  const ownStems = stemsOf(own.title);
  let [siblings, filter] = [null, ""];

  const item = (sibling) =>
    option(
      () => (dialog.close(), onSwap(sibling)),
      h("b.code", sibling.code),
      h(
        "span",
        sibling.title
          .split(/([a-z0-9]+)/i)
          .map((part, at) =>
            at % 2 && !ownStems.has(singular(part.toLowerCase())) ? h("b", part) : part,
          ),
      ),
    );

  function show(q) {
    if (!siblings) return;
    filter = q;
    const matches = ({ code, title }) =>
      wordsOf(q).every((word) => `${code} ${title}`.toLowerCase().includes(word));
    const found = siblings.filter(matches);
    const groups = Map.groupBy(found.slice(0, MOST_SHOWN), ({ group }) => group);
    fill(
      list.node,
      [...groups].map(([name, members]) => [
        h("li.eyebrow", { role: "presentation" }, name),
        members.map(item),
      ]),
    );
    const more = found.length > MOST_SHOWN && "There are more. Type a word to narrow them.";
    fill(state, h("p.footnote", found.length ? more : "No billable sibling matches."));
    list.activate(0);
  }

  try {
    const rank = ({ group, distance }) => [
      GROUPS.indexOf(group),
      group === GROUPS.at(-1) ? distance : 0,
    ];
    siblings = (await findSiblings(own.code, date))
      .map((sibling) => compare(own, sibling))
      .sort((a, b) => rank(a)[0] - rank(b)[0] || rank(a)[1] - rank(b)[1]);
    show(field.input.value.trim());
  } catch (error) {
    fill(state, errorCallout(error));
  }
}
