const TOAST_MS = 3500;
let timer;

/** Tell screen readers of a change that the page already shows. */
export function announce(text) {
  document.querySelector(".announcer").textContent = text;
}

export function toast(text) {
  const node = document.querySelector(".toast");
  node.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => node.replaceChildren(), TOAST_MS);
}
