// What a panel shows while it has nothing else: empty, loading or failed.
import { button } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

export const empty = (symbol, title, text, ...actions) =>
  h("div.state", h("span.emblem", icon(symbol)), h("h2", title), h("p", text), actions);

export const loading = (text, ...actions) =>
  h("div.state", h("span.spinner"), h("p", { role: "status" }, text), actions);

export const failed = (title, error, retry) =>
  h(
    "div.state.failed",
    { role: "alert" },
    h("span.emblem", icon("alert")),
    h("h2", title),
    h("p", error.message),
    retry && button("Try again", retry),
    error.requestId && h("small", `Request ${error.requestId}`),
  );
