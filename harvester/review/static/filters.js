// The search box and the filters, and the ways to narrow the list to some rows.

import { byId, html, offer } from "./dom.js";
import { perform } from "./keys.js";
import { narrow, pick, selectedId } from "./listing.js";
import { reporting } from "./notices.js";
import { callClass, on, showView, state } from "./store.js";

const form = byId("filters");
const { search, extractor } = form.elements;

function applyFilters() {
  const filters = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  // A search is of the whole class. The other filters also work within a group or a source.
  return narrow({ filters, subset: filters.search || isQuestions(state.subset) ? null : state.subset });
}

export const isQuestions = (subset) => ["queue", "sample"].includes(subset?.kind);

export async function showRows(arrange) {
  showView("rows");
  await arrange();
}

/** The queue or the sample. Its rows are fixed from now on, so answers and undoing never reshuffle it. */
export async function askQuestions(kind) {
  const ids = await callClass("queue", { sample: kind === "sample" });
  await showRows(() => narrow({ subset: { kind, ids } }));
}

export const toggleQuestions = (kind) =>
  state.subset?.kind === kind && state.view === "rows" ? narrow({}, selectedId()) : askQuestions(kind);

export async function showSubset(title, ids, { picked = false } = {}) {
  await showRows(() => narrow({ subset: { kind: "rows", title, ids } }));
  if (picked) pick(state.ids);
}

export const showNames = async (title, names) => showSubset(title, await callClass("ids-of", { names }));

export function focusSearch() {
  showView("rows");
  search.select();
  search.focus();
}

export const nameLink = (name, label = name) =>
  html("button", { class: "chip", dir: "auto", click: () => perform("goTo", name) }, label);

function drawFilters() {
  const chosen = state.filters.extractor ?? "";
  const names = new Set([...(state.summary?.contributions ?? []).map(([name]) => name), chosen].filter(Boolean));
  offer(extractor, [["", "Any extractor"], ...[...names].sort().map((name) => [name, name])]);
  for (const field of form.querySelectorAll("[name]")) {
    const value = state.filters[field.name] ?? "";
    if (field.value !== value) field.value = value;
  }
  for (const kind of ["queue", "sample"]) byId(kind).ariaPressed = state.subset?.kind === kind;
  byId("unfold").classList.toggle(
    "active",
    Object.keys(state.filters).some((name) => name !== "search"),
  );
}

on("class list summary", drawFilters);
form.addEventListener("input", reporting(applyFilters));
form.addEventListener("submit", (event) => event.preventDefault());
byId("unfold").addEventListener("click", ({ target }) => (target.ariaExpanded = target.ariaExpanded !== "true"));
search.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  byId("rows").focus();
  if (event.key !== "Escape" || !search.value) return;
  search.value = "";
  form.dispatchEvent(new Event("input"));
});
