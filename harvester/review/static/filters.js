// The search box, the filters, and the banner that says what the list shows or what a rerank changed.

import { byId, complain, fill, grouped, html } from "./dom.js";
import { callClass, on, select, setView, showChanges, state } from "./store.js";

const NAMES_SHOWN = 6;
const form = byId("filters");

function applyFilters() {
  const filters = Object.fromEntries(new FormData(form));
  setView({ filters: { ...filters, least: Number(filters.least) }, inQueue: false }).catch(complain);
}

export function clearFilters(keep) {
  form.reset();
  return setView({ filters: {}, inQueue: false }, keep);
}

export function toggleQueue() {
  form.reset();
  return setView({ filters: {}, inQueue: !state.inQueue });
}

/** Selects a row by any of its names, and drops the filters if they hide it. */
export async function goTo(name) {
  const [row] = await callClass("rows", { names: [name] });
  if (row && state.ids.includes(row.id)) select(state.ids.indexOf(row.id));
  else if (row) await clearFilters(row.id);
}

export const nameLink = (name, label = name) =>
  html("button", { class: "chip", dir: "auto", click: () => goTo(name).catch(complain) }, label);

function changeLine(kind, label, links) {
  const more = links.length > NAMES_SHOWN && html("span", { class: "soft" }, `+${grouped(links.length - NAMES_SHOWN)}`);
  return links.length > 0 && html("p", {}, html("b", { class: kind }, label), links.slice(0, NAMES_SHOWN), more);
}

function describeChanges({ appeared, vanished, moved }) {
  const links = (names) => names.map((name) => nameLink(name));
  const moves = moved.slice(0, 3).map((move) => nameLink(move.id, `${move.name} ${move.before} → ${move.after}`));
  return [
    !appeared.length && !vanished.length && html("p", {}, "Reranked. The members are the same."),
    changeLine("up", `${grouped(appeared.length)} joined`, links(appeared)),
    changeLine("down", `${grouped(vanished.length)} left`, links(vanished)),
    changeLine("", "Moved most", moves),
    html("button", { class: "quiet dismiss", "aria-label": "Hide the changes", click: () => showChanges(false) }, "✕"),
  ];
}

function drawBanner() {
  const changes = state.showChanges && state.overview?.changes;
  const advice = state.inQueue && html("p", {}, "These answers would teach most. Mark a few, then rerank.");
  fill(byId("banner"), changes && describeChanges(changes), advice).hidden = !changes && !advice;
  byId("queue").setAttribute("aria-pressed", state.inQueue);
}

function drawExtractors() {
  const chosen = state.filters.extractor ?? "";
  const names = [...new Set([...state.contributions.map(([name]) => name), chosen])].filter(Boolean).sort();
  const select = form.elements.extractor;
  // Replacing the options would close the menu under the user's hand.
  if (["", ...names].join() === [...select.options].map((option) => option.value).join()) return;
  fill(
    select,
    new Option("Any extractor", ""),
    names.map((name) => new Option(name)),
  ).value = chosen;
}

on("list overview", drawBanner);
on("contributions", drawExtractors);
on("workspace", () => state.overview || form.reset());
form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
form.elements.search.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
  event.preventDefault();
  byId("rows").focus();
});
