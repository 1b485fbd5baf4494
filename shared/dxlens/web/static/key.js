// The credential. A typed key lives only in this module's memory. The token of the private link
// also goes to the tab's session storage, since nobody could type it again after a reload.
import { PRIVATE_FIELD, callout, openDialog } from "./parts/controls.js";
import { h } from "./parts/dom.js";

const STORED_AS = "dxlens-link-token";

let key = sessionStorage.getItem(STORED_AS) ?? "";
let asking = null;

export const keyChanges = new EventTarget();
export const hasKey = () => Boolean(key);
export const authorization = () => (key ? { Authorization: `Bearer ${key}` } : {});

function setKey(value) {
  key = value;
  keyChanges.dispatchEvent(new Event("change"));
}

/** Move the private link's token out of the address, and so out of the tab's history. */
export function takeLinkToken() {
  const token = location.hash.match(/^#token=([\w-]+)$/)?.[1];
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  sessionStorage.setItem(STORED_AS, token);
  setKey(token);
}

export const forgetLinkToken = () => sessionStorage.removeItem(STORED_AS);

/** After a 401 for `refused`, whether there is a new key to try. */
export async function askForKey(refused) {
  if (refused.Authorization !== authorization().Authorization) return true;
  return ask(key && "That key was refused. It may be mistyped, or it may have expired.");
}

export const changeKey = () => ask();

/** Calls that fail together share one dialog. */
function ask(problem) {
  asking ??= showDialog(problem).finally(() => (asking = null));
  return asking;
}

function showDialog(problem) {
  // CSS masks it. A password field would have the browser offer to save the key.
  const input = h("input.secret", {
    type: "text",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    title: "A key has only ASCII characters, and no spaces.",
    ...PRIVATE_FIELD,
  });
  const dialog = openDialog(
    "Sign in to dxlens",
    h(
      "form.stack",
      { method: "dialog" },
      h(
        "p.muted",
        "Enter the key or token that you were given. It is forgotten when you lock, reload or close this tab.",
      ),
      problem && h("div", { role: "alert" }, callout("danger", problem)),
      h("label.field", "API key", input),
      h("button.button.primary", { value: "entered" }, "Continue"),
    ),
  );
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      if (dialog.returnValue) {
        forgetLinkToken();
        setKey(input.value.trim());
      }
      resolve(Boolean(dialog.returnValue));
    });
  });
}
