// The review's keys. They act on the code that is on show, unless the coder is typing.
import { openDialog } from "../parts/controls.js";
import { h } from "../parts/dom.js";

// Each row: the keys as `nameOf` gives them, how they are shown, what they do, and the action.
const KEYS = [
  [["arrowdown", "j"], "↓ or J", "Next code", "next"],
  [["arrowup", "k"], "↑ or K", "Previous code", "previous"],
  [["a"], "A", "Accept, and go on", "accept"],
  [["r"], "R", "Reject, and go on", "reject"],
  [["u"], "U", "Take back the verdict just given, or this code’s", "takeBack"],
  [["shift+a"], "Shift+A", "Accept the rest", "acceptRest"],
  [["shift+arrowdown", "shift+j"], "Shift+↓", "Move down the claim", "moveDown"],
  [["shift+arrowup", "shift+k"], "Shift+↑", "Move up the claim", "moveUp"],
  [["p"], "P", "Make principal or first-listed", "makePrincipal"],
  [["o"], "O", "Next POA indicator", "nextPoa"],
  [["s"], "S", "Swap for a sibling", "swap"],
  [["e"], "E", "Explain", "explain"],
  [["/", "shift+/"], "/", "Add a code", "search"],
  [["c"], "C", "Copy the accepted codes", "copy"],
  [["f"], "F", "Finish", "finish"],
  [["ctrl+z"], "Ctrl+Z", "Undo any change", "undo"],
  [["?", "shift+?"], "?", "These keys", "help"],
];
const REPEATING = ["next", "previous", "moveDown", "moveUp"];

const nameOf = ({ ctrlKey, metaKey, shiftKey, key }) =>
  (ctrlKey || metaKey ? "ctrl+" : "") + (shiftKey ? "shift+" : "") + key.toLowerCase();

export function onReviewKey(event, actions) {
  const { target } = event;
  if (event.key === "Escape" && target.matches("input")) return actions.leaveSearch();
  const action = KEYS.find(([names]) => names.includes(nameOf(event)))?.[3];
  if (!action || event.altKey || target.matches("input, textarea")) return;
  // A POA list takes its own letters, and the arrows scroll a panel that has the focus.
  const isArrow = event.key.startsWith("Arrow");
  if (target.matches("select") && (isArrow || action === "takeBack")) return;
  if (isArrow && target.closest(".note-panel, .reasons")) return;
  event.preventDefault();
  if (!event.repeat || REPEATING.includes(action)) actions[action]();
}

export const showKeys = () =>
  openDialog(
    "Keys",
    h(
      "dl.key-list",
      KEYS.map(([, shown, does]) => [h("dt", h("kbd", shown)), h("dd", does)]),
    ),
  );
