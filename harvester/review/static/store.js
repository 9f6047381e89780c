// What the page knows, and how it is kept in step with the workspace. Views draw from it and never change it.

import { call, newestOnly } from "./api.js";
import { clamp, complain } from "./dom.js";

export const state = {
  workspace: null,
  className: null,
  overview: null,
  curve: null,
  contributions: null,
  filters: {},
  inQueue: false,
  showChanges: false,
  // The list is a snapshot of ids, so a row stays in its place when a mark takes it out of the filter.
  ids: [],
  rows: new Map(),
  selected: 0,
};

const listeners = { workspace: [], overview: [], curve: [], contributions: [], list: [], rows: [], selection: [] };

export function on(topics, listener) {
  for (const topic of topics.split(" ")) listeners[topic].push(listener);
}

const announce = (...topics) => new Set(topics.flatMap((topic) => listeners[topic])).forEach((listener) => listener());

export const callClass = (name, body) => call(name, { class: state.className, ...body });

export const selectedId = () => state.ids[state.selected];

export function select(place) {
  state.selected = clamp(place, 0, state.ids.length - 1);
  announce("selection");
}

// Rows read before a change must not be shown after it.
let edition = 0;
const current = new Set();

function outdateRows() {
  edition += 1;
  current.clear();
}

export async function loadRows(ids) {
  const wanted = ids.filter((id) => !current.has(id));
  if (!wanted.length) return;
  const asked = edition;
  wanted.forEach((id) => current.add(id));
  const rows = await callClass("rows", { names: wanted });
  if (asked !== edition) return;
  rows.forEach((row) => state.rows.set(row.id, row));
  announce("rows");
}

export async function selectedRow() {
  const id = selectedId();
  return id && (state.rows.get(id) ?? (await callClass("rows", { names: [id] }))[0]);
}

/** Shows rows that the server has just saved. */
export function showSaved(rows) {
  outdateRows();
  rows.forEach((row) => state.rows.set(row.id, row));
  announce("rows");
}

const NEARBY = 40;

const fetchList = newestOnly(async (keep, otherwise) => {
  const ids = await (state.inQueue ? callClass("queue") : callClass("ids", state.filters));
  const place = ids.includes(keep) ? ids.indexOf(keep) : clamp(otherwise, 0, ids.length - 1);
  const rows = await callClass("rows", { names: ids.slice(Math.max(place - NEARBY, 0), place + NEARBY) });
  return { ids, place, rows };
});

/** Lists the rows afresh, and selects the row `keep` if it is among them, or else the place `otherwise`. */
export async function relist(keep = selectedId(), otherwise = state.selected) {
  const list = await fetchList(keep, otherwise);
  if (!list) return;
  outdateRows();
  Object.assign(state, { ids: list.ids, selected: list.place, rows: new Map(list.rows.map((row) => [row.id, row])) });
  list.rows.forEach((row) => current.add(row.id));
  announce("list", "rows", "selection");
}

export function setView(view, keep = null) {
  Object.assign(state, view);
  return relist(keep, 0);
}

export function showChanges(shown) {
  state.showChanges = shown;
  announce("overview", "rows");
}

const FACTS = ["overview", "curve", "contributions"];
const fetchFacts = Object.fromEntries(FACTS.map((topic) => [topic, newestOnly(callClass)]));

async function load(topic) {
  const facts = await fetchFacts[topic](topic);
  if (!facts) return;
  state[topic] = facts;
  announce(topic);
}

/** After a change that may add, remove or reorder rows. */
export async function reload(keep) {
  await Promise.all([relist(keep), load("overview")]);
  await Promise.all([load("curve"), load("contributions")]);
}

export async function openClass(name) {
  Object.assign(state, { className: name, overview: null, curve: null, filters: {}, inQueue: false });
  Object.assign(state, { showChanges: false, ids: [], rows: new Map(), selected: 0 });
  announce("workspace");
  if (name !== null) await reload();
}

/** Catches up with whatever has been saved since, by this page or by another program. */
export async function sync(wanted = state.className) {
  const [before, workspace] = [state.workspace, await call("workspace")];
  state.workspace = workspace;
  const name = workspace.classes.includes(wanted) ? wanted : (workspace.classes[0] ?? null);
  if (!before || name !== state.className) return openClass(name);
  if (workspace.revision === before.revision) return;
  announce("workspace");
  if (name === null) return;
  const old = state.overview;
  await load("overview");
  const now = state.overview;
  if (!old || !now || old.session !== now.session || old.counts.rows !== now.counts.rows) return reload();
  outdateRows();
  announce("rows");
  load("contributions").catch(complain);
}
