// The API key. It lives in this module's memory and nowhere else.
import { PRIVATE_FIELD, callout, openDialog } from "./parts/controls.js";
import { h } from "./parts/dom.js";

let key = "";
let asking = null;

export const authorization = () => (key ? { Authorization: `Bearer ${key}` } : {});

/** After a 401 for `refused`, whether there is a new key to try. Calls share one dialog. */
export async function askForKey(refused) {
  if (refused.Authorization !== authorization().Authorization) return true;
  asking ??= ask(Boolean(key)).finally(() => (asking = null));
  return asking;
}

function ask(wasRefused) {
  // CSS masks it. A password field would have the browser offer to save the key.
  const input = h("input.secret", {
    type: "text",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    title: "A key has only ASCII characters, and no spaces.",
    ...PRIVATE_FIELD,
  });
  const dialog = openDialog(
    "This service needs a key",
    h(
      "form.stack",
      { method: "dialog" },
      h("p.muted", "Enter an API key or a token. It is kept until you close or reload this tab."),
      wasRefused &&
        h(
          "div",
          { role: "alert" },
          callout("danger", "That key was refused. It may be mistyped or expired."),
        ),
      h("label.field", "API key", input),
      h("button.button.primary", { value: "entered" }, "Continue"),
    ),
  );
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      key = dialog.returnValue ? input.value.trim() : "";
      resolve(Boolean(key));
    });
  });
}
