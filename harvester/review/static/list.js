// The ranked list. Only the rows in sight exist as elements, so its length does not matter.

import { bar, byId, complain, countOf, fill, grouped, html } from "./dom.js";
import { loadRows, on, select, state } from "./store.js";

const ROW_HEIGHT = 40;
const SPARE_ROWS = 10;
const BATCH = 50;
const viewport = byId("rows");
const track = byId("track");

const STANDINGS = {
  accept: ["✓", "You accepted it"],
  reject: ["✕", "You rejected it"],
  member: ["✓", "A member"],
  out: ["", "Below the cut"],
};

export const standingOf = (row) => row.mark ?? (row.accepted ? "member" : "out");

export const rowsInSight = () => Math.max(1, Math.floor(viewport.clientHeight / ROW_HEIGHT));

function movement(row) {
  if (!state.showChanges || row.rank === null || row.rank === row.previous_rank) return null;
  if (row.previous_rank === null) return html("span", { class: "move up" }, "new");
  const gain = row.previous_rank - row.rank;
  const attributes = { class: `move ${gain > 0 ? "up" : "down"}`, title: `Was ranked ${row.previous_rank}` };
  return html("span", attributes, `${gain > 0 ? "↑" : "↓"}${grouped(Math.abs(gain))}`);
}

function cells(row) {
  const [sign, meaning] = STANDINGS[standingOf(row)];
  return [
    html("span", { class: "rank number" }, row.rank ?? "+"),
    html("span", { class: "sign", role: "img", title: meaning, "aria-label": meaning }, sign),
    html(
      "span",
      { class: "names" },
      html("bdi", { class: "name" }, row.name),
      row.seed && html("span", { class: "tag" }, "seed"),
      html("bdi", { class: "aliases" }, row.aliases.join(", ")),
    ),
    movement(row),
    bar(row.confidence),
    html("span", { class: "number" }, row.confidence.toFixed(2)),
  ];
}

function line(id, place) {
  const row = state.rows.get(id);
  const attributes = {
    id: `row-${place}`,
    class: `row ${row ? standingOf(row) : "loading"}`,
    role: "option",
    "aria-selected": String(place === state.selected),
    "aria-posinset": place + 1,
    "aria-setsize": state.ids.length,
    style: { top: `${place * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` },
  };
  return html("div", attributes, row && cells(row));
}

function draw() {
  track.style.height = `${state.ids.length * ROW_HEIGHT}px`;
  const first = Math.max(0, Math.floor(viewport.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const last = first + rowsInSight() + 2 * SPARE_ROWS;
  fill(
    track,
    state.ids.slice(first, last).map((id, offset) => line(id, first + offset)),
  );
  loadRows(state.ids.slice(first - (first % BATCH), last + BATCH - (last % BATCH))).catch(complain);
}

function reveal() {
  track.style.height = `${state.ids.length * ROW_HEIGHT}px`;
  const top = state.selected * ROW_HEIGHT;
  const margin = rowsInSight() > 6 ? ROW_HEIGHT : 0;
  const least = top + ROW_HEIGHT + margin - viewport.clientHeight;
  viewport.scrollTop = Math.min(Math.max(viewport.scrollTop, least), top - margin);
  viewport.setAttribute("aria-activedescendant", `row-${state.selected}`);
  draw();
}

function drawHeadline() {
  if (!state.overview) return;
  const { harvest, counts, undo } = state.overview;
  const listed = state.ids.length === counts.rows ? "" : ` · ${grouped(state.ids.length)} shown`;
  fill(byId("class-name"), harvest.name);
  fill(byId("counts"), html("b", {}, countOf(counts.accepted, "member")), ` of ${grouped(counts.rows)}${listed}`);
  Object.assign(byId("undo"), { disabled: !undo, title: undo ? `Undo: ${undo}` : "Nothing to undo" });
  const nothing = state.inQueue ? "No row is left to ask about." : "No row matches.";
  fill(byId("no-rows"), counts.rows ? nothing : harvest.notes.join(" ")).hidden = state.ids.length > 0;
}

on("rows", draw);
on("selection", reveal);
on("list overview", drawHeadline);
viewport.addEventListener("scroll", draw);
new ResizeObserver(reveal).observe(viewport);
// Rows are drawn afresh at any moment, and a click needs the same element to be there on release.
track.addEventListener("mousedown", (event) => {
  event.preventDefault();
  viewport.focus();
  select(Math.floor((event.clientY - track.getBoundingClientRect().top) / ROW_HEIGHT));
});
