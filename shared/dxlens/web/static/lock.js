// Leaving the page: by the lock button, or by closing or reloading the tab.
import { deleteJobs } from "./api.js";
import { forgetLinkToken } from "./key.js";
import { askToChoose } from "./parts/controls.js";
import { fill, h } from "./parts/dom.js";
import { empty } from "./parts/states.js";

const FAREWELL_MS = 3000;

/** `unsaved()` lists, in words, what would be lost. Gives the function that locks. */
export function guardLeaving(unsaved) {
  let locked = false;
  addEventListener("beforeunload", (event) => {
    if (!locked && unsaved().length) event.preventDefault();
  });
  addEventListener("pagehide", deleteJobs);

  const confirmLoss = () =>
    askToChoose(
      "Lock, and lose this?",
      h(
        "ul.points",
        unsaved().map((what) => h("li", what)),
      ),
      { back: "Go back", lock: "Lock anyway" },
    );

  // The screen is cleared first: the server may take long to answer, or never do.
  return async function lock() {
    const main = document.querySelector("main");
    main.hidden = true;
    if (unsaved().length && (await confirmLoss()) !== "lock") {
      main.hidden = false;
      return;
    }
    locked = true;
    forgetLinkToken();
    fill(document.body, h("main", empty("lock", "Locked", "Nothing is left in this tab.")));
    await Promise.race([deleteJobs(), new Promise((done) => setTimeout(done, FAREWELL_MS))]);
    history.replaceState(null, "", location.pathname);
    location.reload();
  };
}
