import { fill, h } from "./dom.js";

const TOAST_MS = 5000;
const UNDO_MS = 15_000;
let timer;

/** Tell screen readers of a change that the page already shows. */
export function announce(text) {
  const node = document.querySelector(".announcer");
  if (node) node.textContent = text;
}

/** A passing message. With `undo`, it has a button that calls it, and stays longer. */
export function toast(text, undo) {
  const node = document.querySelector(".toast");
  if (!node) return;
  const onclick = () => (fill(node), undo());
  fill(node, text, undo && h("button", { type: "button", onclick }, "Undo"));
  clearTimeout(timer);
  timer = setTimeout(() => fill(node), undo ? UNDO_MS : TOAST_MS);
}
