// Which rows are listed, in what order, and which of them are selected.

import { newestOnly } from "./api.js";
import { clamp } from "./dom.js";
import { announce, callClass, state } from "./store.js";

const NEARBY = 40;

export const selectedId = () => state.ids[state.selected];

export function select(place) {
  state.selected = Math.max(0, Math.min(place, state.ids.length - 1));
  announce("selection");
}

export function pick(ids) {
  state.picked = new Set(ids);
  announce("picks");
}

export function togglePick(id) {
  if (!state.picked.delete(id)) state.picked.add(id);
  announce("picks");
}

export const idsBetween = (one, other) => state.ids.slice(Math.min(one, other), Math.max(one, other) + 1);

// Rows read before a change must not be shown after it.
let edition = 0;
const current = new Set();

export function outdateRows() {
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

export async function rowOf(id) {
  return id && (state.rows.get(id) ?? (await callClass("rows", { names: [id] }))[0]);
}

// The rows that were marked here since the list was made. They stay, whether or not they pass the filters.
const kept = new Set();

export async function saveMarks(ids, verdict) {
  ids.forEach((id) => kept.add(id));
  const rows = await callClass("mark", { ids, verdict });
  // An answer that is on its way is older than this one. The other rows are read again at the next catching up.
  edition += 1;
  for (const id of current) if (!state.rows.has(id)) current.delete(id);
  if (ids.length > 1) current.clear();
  rows.forEach((row) => state.rows.set(row.id, row));
  announce("rows");
}

async function fetchIds() {
  const { filters, subset } = state;
  const ids = await callClass("ids", { ...filters, least: Number(filters.least ?? 0), within: subset?.ids });
  if (!subset || filters.order || filters.search) return ids;
  const listed = new Set(ids);
  return subset.ids.filter((id) => listed.has(id));
}

const fetchList = newestOnly(async (keep, otherwise) => {
  const search = state.filters.search?.trim();
  const [ids, exact] = await Promise.all([fetchIds(), search && callClass("rows", { names: [search] })]);
  const place = ids.includes(keep) ? ids.indexOf(keep) : clamp(otherwise, 0, ids.length - 1);
  const rows = await callClass("rows", { names: ids.slice(Math.max(place - NEARBY, 0), place + NEARBY) });
  return { ids, place, rows, missingName: search && !exact.length ? search : null };
});

let relisting = Promise.resolve();

/** Lists the rows afresh, and selects the row `keep` if it is among them, or else the place `otherwise`. */
export function relist(keep = selectedId(), otherwise = state.selected) {
  relisting = fetchList(keep, otherwise).then((list) => {
    if (!list) return;
    outdateRows();
    kept.clear();
    list.rows.forEach((row) => current.add(row.id));
    const rows = new Map(list.rows.map((row) => [row.id, row]));
    Object.assign(state, {
      ids: list.ids,
      selected: list.place,
      missingName: list.missingName,
      rows,
      picked: new Set(),
    });
    announce("list", "rows", "selection", "picks");
  });
  return relisting;
}

/** Resolves once the list is the one that was last asked for. */
export const settled = () => relisting.catch(() => {});

export function narrow({ filters = {}, subset = null }, keep = null) {
  Object.assign(state, { filters, subset });
  return relist(keep, 0);
}

/** Selects a row by any of its names, and drops the filters if they hide it. */
export async function goTo(name) {
  const [row] = await callClass("rows", { names: [name] });
  if (!row) await narrow({ filters: { search: name } });
  else if (state.ids.includes(row.id)) select(state.ids.indexOf(row.id));
  else await narrow({}, row.id);
}

/** The old order, with each newcomer after the row that comes before it in the fresh one. */
function merged(old, fresh, alsoStaying) {
  const [known, staying] = [new Set(old), new Set([...fresh, ...alsoStaying])];
  let before = null;
  const newcomers = Map.groupBy(fresh, (id) => (known.has(id) ? void (before = id) : before));
  const following = (id) => newcomers.get(id) ?? [];
  return [...following(null), ...old.filter((id) => staying.has(id)).flatMap((id) => [id, ...following(id)])];
}

/** Takes in rows that have come or gone, and keeps the user's place. Says whether it could. */
export async function refreshList({ reorder = false } = {}) {
  const basis = relisting;
  await settled();
  const asked = [...kept];
  const [fresh, existing] = await Promise.all([fetchIds(), asked.length ? callClass("ids", { within: asked }) : []]);
  if (basis !== relisting) return false;
  const keptSince = [...kept].slice(asked.length);
  const ids = reorder ? fresh : merged(state.ids, fresh, [...existing, ...keptSince]);
  const [listed, place] = [new Set(ids), ids.indexOf(selectedId())];
  const selected = place < 0 ? Math.max(0, Math.min(state.selected, ids.length - 1)) : place;
  Object.assign(state, { ids, selected, picked: new Set([...state.picked].filter((id) => listed.has(id))) });
  outdateRows();
  announce("shift", "rows", "picks");
  return true;
}
