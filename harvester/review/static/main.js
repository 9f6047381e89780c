// Starts the page, and keeps it in step with the workspace.

import { call } from "./api.js";
import { COMMANDS, showView } from "./commands.js";
import { byId, complain, countOf, fill, html } from "./dom.js";
import "./evidence.js";
import { install, inTurn, perform } from "./keys.js";
import "./patterns.js";
import "./plots.js";
import { on, state, sync } from "./store.js";

const SYNC_MILLISECONDS = 1000;
const classes = byId("classes");

async function describeCorpus() {
  const sources = await call("sources");
  const total = (field) => sources.reduce((sum, source) => sum + source[field], 0);
  const held = `${countOf(total("documents"), "document")} and ${countOf(total("queries"), "query", "queries")}`;
  const advice = ["This workspace is empty. First run ", html("code", {}, "harvester index FOLDER"), " in a terminal."];
  fill(byId("corpus"), sources.length ? `This workspace holds ${held}.` : advice).title = state.workspace.folder;
}

function drawWorkspace() {
  const { className, workspace } = state;
  if (workspace.classes.join("\n") !== [...classes.options].map((option) => option.value).join("\n")) {
    fill(
      classes,
      workspace.classes.map((name) => new Option(name, name)),
    );
  }
  classes.value = className;
  document.title = className === null ? "harvester" : `${className} · harvester`;
  history.replaceState(null, "", className === null ? "/" : `?${new URLSearchParams({ class: className })}`);
  if (className === null) {
    showView("welcome");
    describeCorpus().catch(complain);
  } else if (["loading", "welcome"].includes(document.body.dataset.view)) {
    showView("rows");
  }
}

async function keepInStep() {
  try {
    // Catching up takes its turn, or it could move the selection between one key and the next.
    if (!state.workspace) await inTurn(() => sync(new URLSearchParams(location.search).get("class")));
    else if (!document.hidden && (await call("workspace")).revision !== state.workspace.revision) await inTurn(sync);
    byId("offline").hidden = true;
  } catch (error) {
    fill(byId("offline"), error.message).hidden = false;
  }
  setTimeout(keepInStep, SYNC_MILLISECONDS);
}

on("workspace", drawWorkspace);
classes.addEventListener("change", () => perform("open", classes.value).then(() => showView("rows")));
install(COMMANDS);
keepInStep();
