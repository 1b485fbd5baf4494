// Starts the page and moves between its views. The address holds a view's name and nothing else.
import { getModel, getSamples } from "./api.js";
import { explainView } from "./explain/view.js";
import { authorization } from "./key.js";
import { knowledgeView } from "./knowledge/view.js";
import { modelView } from "./model/view.js";
import { badge, iconButton } from "./parts/controls.js";
import { fill, h } from "./parts/dom.js";
import { failed, loading } from "./parts/states.js";
import { reviewView } from "./review/view.js";

const main = document.querySelector("main");
const links = [...document.querySelectorAll(".masthead nav a")];

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

function showTools(model) {
  fill(
    document.querySelector(".tools"),
    model?.demo &&
      badge(h("span", "Demo model", h("span.wide", ": not for clinical use")), "warning", "alert"),
    iconButton("Switch between light and dark", "theme", switchTheme),
    authorization().Authorization &&
      iconButton("Forget the key and the notes", "lock", () => location.reload()),
  );
}

function showViews(model, samples) {
  const open = (name) => {
    history.pushState(null, "", `#${name}`);
    route();
    views[name].node.focus();
  };
  const actions = {
    explain(review, code) {
      views.explain.start(review, code);
      open("explain");
    },
    showPatterns(code) {
      views.knowledge.search(code);
      open("knowledge");
    },
    backToReview() {
      open("review");
      views.review.focus();
    },
    currentReview: () => views.review.current(),
  };
  const views = {
    review: reviewView(model, samples, actions),
    explain: explainView(actions),
    knowledge: knowledgeView(model),
    model: modelView(model, actions),
  };

  function route() {
    const current = links.find((link) => link.hash === location.hash) ?? links[0];
    for (const link of links) {
      link.ariaCurrent = link === current ? "page" : null;
      views[link.hash.slice(1)].node.hidden = link !== current;
    }
    document.title = `${current.textContent} · dxlens`;
    views[current.hash.slice(1)].onShow?.();
  }

  fill(
    main,
    Object.values(views).map(({ node }) => Object.assign(node, { tabIndex: -1 })),
  );
  addEventListener("hashchange", route);
  route();
  views.review.focus();
}

async function start() {
  showTools();
  fill(main, loading("Connecting to dxlens…"));
  let model, samples;
  try {
    [model, samples] = await Promise.all([getModel(), getSamples()]);
  } catch (error) {
    showTools();
    fill(main, failed("Could not open the model", error, start));
    return;
  }
  showTools(model);
  showViews(model, samples);
}

start();
