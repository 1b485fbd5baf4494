// Starts the page and moves between its views. The address holds a view's name and a review's
// random id, and nothing that tells of a patient.
import { getModel, getSamples } from "./api.js";
import { editorView } from "./editor/view.js";
import { explainView } from "./explain/view.js";
import { changeKey, hasKey, keyChanges, takeLinkToken } from "./key.js";
import { knowledgeView } from "./knowledge/view.js";
import { guardLeaving } from "./lock.js";
import { modelView } from "./model/view.js";
import { badge, iconButton } from "./parts/controls.js";
import { fill, h } from "./parts/dom.js";
import { toast } from "./parts/messages.js";
import { failed, loading } from "./parts/states.js";
import { reviewView } from "./review/view.js";
import { Session } from "./saving/session.js";
import { isTable } from "./worklist/import.js";
import { worklistView } from "./worklist/view.js";

const main = document.querySelector("main");
const links = [...document.querySelectorAll(".masthead nav a")];
let model, session, views;
const lock = guardLeaving(() => (views ? [...session.unsaved(), ...views.edit.unsaved()] : []));

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

function showTools() {
  fill(
    document.querySelector(".tools"),
    model?.demo &&
      badge(h("span", "Demo model", h("span.wide", ": not for clinical use")), "warning", "alert"),
    iconButton("Switch between light and dark", "theme", switchTheme),
    iconButton(hasKey() ? "Use another key" : "Enter a key", "key", changeKey),
    hasKey() && iconButton("Lock: forget the key and the notes", "lock", lock),
  );
}

const app = {
  go(name, id, { replace = false } = {}) {
    history[replace ? "replaceState" : "pushState"](null, "", id ? `#${name}/${id}` : `#${name}`);
    route();
  },
  explain(review) {
    app.go("explain", review.id);
    views.explain.start();
  },
  showPatterns(code) {
    views.knowledge.search(code);
    app.go("knowledge");
  },
};

/** A view with no id in its address is of the review that was open last, if any. */
function route() {
  const [name, given] = location.hash.match(/^#(\w+)(?:\/([0-9a-f]{32}))?$/)?.slice(1) ?? [];
  const replace = { replace: true };
  if (!Object.hasOwn(views, name))
    return app.go(session.isEmpty ? "edit" : "worklist", null, replace);
  if (!given && (name === "review" || name === "explain")) {
    if (session.current) return app.go(name, session.current.id, replace);
    if (name === "review") return app.go("edit", null, replace);
  }
  const link = links.find(({ hash }) => hash === `#${name === "edit" ? "review" : name}`);
  links.forEach((each) => (each.ariaCurrent = each === link ? "page" : null));
  document.title = `${link.textContent} · dxlens`;
  for (const [other, view] of Object.entries(views)) {
    if (other !== name && !view.node.hidden) view.onHide?.();
    view.node.hidden = other !== name;
  }
  main.scrollTop = 0;
  views[name].node.focus({ preventScroll: true });
  views[name].onShow?.(given);
}

// On the whole window, since a file that is dropped beside a target replaces the page.
function takeDroppedFiles() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      main.classList.toggle("dropping", type === "dragover");
      const files = [...event.dataTransfer.files];
      if (type !== "drop" || !files.length || document.querySelector("dialog")) return;
      const name = files.every(isTable) ? "worklist" : "edit";
      if (views[name].node.hidden) app.go(name);
      views[name].openFiles(files);
    });
  }
}

async function start() {
  fill(main, loading("Connecting to dxlens…"));
  let samples;
  try {
    [model, samples] = await Promise.all([getModel(), getSamples()]);
    session = await Session.start(model);
  } catch (error) {
    fill(main, failed("Could not open dxlens", error, start));
    return;
  } finally {
    showTools();
  }
  views = {
    worklist: worklistView(session, app),
    edit: editorView(session, samples, app),
    review: reviewView(session, app),
    explain: explainView(session, app),
    knowledge: knowledgeView(model),
    model: modelView(model, app),
  };
  fill(
    main,
    Object.values(views).map(({ node }) => Object.assign(node, { tabIndex: -1 })),
  );
  takeDroppedFiles();
  route();
}

/** A key that may save takes this tab's reviews to the server. */
async function onNewKey() {
  showTools();
  try {
    if (!views || !(await session.moveToServer())) return;
    toast("Your reviews are now saved on the server.");
    app.go("worklist", null, { replace: true });
  } catch (error) {
    toast(`Your reviews are still only in this tab. ${error.message}`);
  }
}

keyChanges.addEventListener("change", onNewKey);
addEventListener("hashchange", () => {
  takeLinkToken();
  if (views) route();
});
takeLinkToken();
showTools();
start();
