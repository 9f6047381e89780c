// Keeps the page in step with the workspace, which other tabs and programs may change at any moment.

import { call } from "./api.js";
import { outdateRows, refreshList, relist } from "./listing.js";
import { isOffline, reporting, showOffline } from "./notices.js";
import { announce, load, showView, state } from "./store.js";

const MILLISECONDS = { usual: 1000, afterChange: 100 };
let timer, countTimer;
let shown; // the revision that the open class was last read at

export async function loadWorkspace() {
  const [before, workspace] = [state.workspace, await call("workspace")];
  state.workspace = workspace;
  if (JSON.stringify(before) !== JSON.stringify(workspace)) announce("workspace");
  if (before && before.index !== workspace.index) announce("index");
}

const revision = () => `${state.workspace.revision} ${state.workspace.index}`;

/** After a change that reorders the rows. The list comes first, since it is what the user waits for. */
export async function reload(keep, otherwise) {
  await Promise.all([relist(keep, otherwise), load("overview")]);
  await load("summary");
}

export function closeClass(missingClass = null) {
  Object.assign(state, { className: null, missingClass, overview: null, summary: null, filters: {}, subset: null });
  Object.assign(state, { ids: [], rows: new Map(), selected: 0, picked: new Set() });
  outdateRows();
}

export async function openClass(className, { view = "rows", filters = {}, subset = null, row = null } = {}) {
  closeClass();
  Object.assign(state, { className, view, filters, subset });
  announce("class", "view", "rows");
  shown = revision();
  await reload(row, 0);
}

/** Reads the open class again, and keeps the user's place. */
export async function catchUp() {
  const [session, now] = [state.overview?.session, revision()];
  await load("overview");
  if (await refreshList({ reorder: session !== state.overview?.session })) shown = now;
  await load("summary");
}

async function sync() {
  const wasOffline = isOffline();
  await loadWorkspace();
  const { className, workspace } = state;
  if (workspace.classes.includes(className)) {
    if (wasOffline || shown !== revision()) await catchUp();
  } else if (className !== null && !workspace.jobs.length) {
    // With no job that could be renaming it, the class was deleted.
    closeClass(className);
    announce("class");
    showView("start");
  }
  if (!wasOffline) return;
  showOffline(null);
  announce("recovery");
}

async function keepInStep() {
  try {
    if (!document.hidden) await sync();
  } catch (error) {
    showOffline(error);
  }
  syncIn(MILLISECONDS.usual);
}

function syncIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(keepInStep, milliseconds);
}

export const syncSoon = () => syncIn(MILLISECONDS.afterChange);

/** Each mark puts the catching up off, so that a run of them has the server to itself. Only the counts follow at once. */
export function recountAfterMark() {
  syncIn(MILLISECONDS.usual);
  clearTimeout(countTimer);
  countTimer = setTimeout(
    reporting(() => state.className !== null && load("overview")),
    MILLISECONDS.afterChange,
  );
}
