// What a panel shows while it has nothing else: empty, loading or failed.
import { button, callout } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

export const empty = (symbol, title, text, ...actions) =>
  h("div.state", h("span.emblem", icon(symbol)), h("h2", title), h("p", text), actions);

export const loading = (text, ...actions) =>
  h("div.state", h("span.spinner"), h("p", { role: "status" }, text), actions);

/** The buttons for an error: its own remedy, after which the work is tried again, and a retry. */
export function recovery({ remedy }, retry) {
  return [
    remedy && button(remedy[0], async () => (await remedy[1]()) && retry && retry()),
    retry && !remedy && button("Try again", () => retry()),
  ];
}

export const errorCallout = (error, retry) =>
  callout("danger", error.message, " ", recovery(error, retry));

export const failed = (title, error, retry) =>
  h(
    "div.state.failed",
    { role: "alert" },
    h("span.emblem", icon("alert")),
    h("h2", title),
    h("p", error.message),
    recovery(error, retry),
    error.requestId && h("small", `Request ${error.requestId}`),
  );
