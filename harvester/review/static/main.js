// Starts the page, and draws its frame: the top bar and the work in progress.

import { followAddress, WORKSPACE_VIEWS } from "./address.js";
import { call } from "./api.js";
import "./banner.js";
import { COMMANDS } from "./commands.js";
import "./counts.js";
import "./documents.js";
import { byId, changeDetector, fill, html, offer } from "./dom.js";
import "./evidence.js";
import "./facts.js";
import "./groups.js";
import { inTurn, install, perform } from "./keys.js";
import { reporting, showOffline } from "./notices.js";
import "./plots.js";
import "./start.js";
import { on, state } from "./store.js";
import { loadWorkspace, syncSoon } from "./sync.js";

const RETRY_MILLISECONDS = 1000;
const classes = byId("classes");

function drawView() {
  const { view } = state;
  Object.assign(document.body.dataset, { view, scope: WORKSPACE_VIEWS.includes(view) ? "workspace" : "class" });
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-current", tab.dataset.command === view);
  }
  if (view === "rows") byId("rows").focus({ preventScroll: true });
}

function drawClasses() {
  const choices = state.workspace.classes.map((name) => [name, name]);
  offer(classes, choices, state.className);
}

const jobsChanged = changeDetector();

/** Any tab shows them, so that work which outlives its page can be followed and stopped. */
function drawJobs() {
  const { jobs } = state.workspace;
  const line = ({ id, title }) => {
    const click = reporting(() => call("cancel", { job: id }));
    return html("p", { class: "waiting" }, html("span", {}, `${title}…`), html("button", { click }, "Cancel"));
  };
  if (jobsChanged(jobs)) fill(byId("jobs"), jobs.map(line));
}

async function start() {
  try {
    await loadWorkspace();
  } catch (error) {
    showOffline(error);
    setTimeout(start, RETRY_MILLISECONDS);
    return;
  }
  await inTurn(followAddress);
  syncSoon();
}

on("view", drawView);
on("workspace class", drawClasses);
on("workspace", drawJobs);
classes.addEventListener("change", () => perform("open", classes.value));
window.addEventListener("popstate", () => inTurn(followAddress));
install(COMMANDS);
start();
