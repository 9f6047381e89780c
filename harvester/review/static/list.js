// The ranked list. Only the rows in sight exist as elements, so its length does not matter.

import { showsChanges } from "./changes.js";
import { bar, byId, countOf, fill, grouped, html } from "./dom.js";
import { isQuestions } from "./filters.js";
import { idsBetween, loadRows, pick, select, selectedId, togglePick } from "./listing.js";
import { complain } from "./notices.js";
import { on, state } from "./store.js";

const ROW_HEIGHT = 44;
const BOX_WIDTH = 44; // a press this near the left edge is on the row's box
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
  if (row.rank === null || row.rank === row.previous_rank) return null;
  if (row.previous_rank === null) return html("span", { class: "move up" }, "new");
  const gain = row.previous_rank - row.rank;
  const attributes = { class: `move ${gain > 0 ? "up" : "down"}`, title: `Was ranked ${row.previous_rank}` };
  return html("span", attributes, `${gain > 0 ? "↑" : "↓"}${grouped(Math.abs(gain))}`);
}

function cells(row, withMovement) {
  const [sign, meaning] = STANDINGS[standingOf(row)];
  return [
    html("span", { class: "box" }),
    html("span", { class: "rank number" }, row.rank ?? "+"),
    html("span", { class: "sign", role: "img", title: meaning, "aria-label": meaning }, sign),
    html(
      "span",
      { class: "names" },
      html("bdi", { class: "name" }, row.name),
      row.seed && html("span", { class: "tag" }, "seed"),
      html("bdi", { class: "aliases" }, row.aliases.join(", ")),
    ),
    withMovement && movement(row),
    bar(row.confidence),
    html("span", { class: "number" }, row.rank === null ? "added" : row.confidence.toFixed(2)),
  ];
}

function line(id, place, withMovement) {
  const [row, isPicked, isCurrent] = [state.rows.get(id), state.picked.has(id), place === state.selected];
  const attributes = {
    id: `row-${place}`,
    class: ["row", row ? standingOf(row) : "loading", isCurrent && "current", isPicked && "picked"]
      .filter(Boolean)
      .join(" "),
    role: "option",
    "aria-label": !row && "Loading",
    "aria-selected": String(state.picked.size ? isPicked : isCurrent),
    "aria-posinset": place + 1,
    "aria-setsize": state.ids.length,
    style: { top: `${place * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` },
  };
  return html("div", attributes, row && cells(row, withMovement));
}

// The row at the top edge, which stays there when others come and go. Null until the selected row has been in sight.
let anchor = null;

const fitTrack = () => (track.style.height = `${state.ids.length * ROW_HEIGHT}px`);

function draw() {
  if (!viewport.checkVisibility()) return;
  fitTrack();
  const top = Math.floor(viewport.scrollTop / ROW_HEIGHT);
  anchor &&= { id: state.ids[top], scrollTop: viewport.scrollTop };
  const first = Math.max(0, top - SPARE_ROWS);
  const last = first + rowsInSight() + 2 * SPARE_ROWS;
  const withMovement = showsChanges();
  fill(
    track,
    state.ids.slice(first, last).map((id, offset) => line(id, first + offset, withMovement)),
  );
  const active = byId(`row-${state.selected}`);
  if (active) viewport.setAttribute("aria-activedescendant", active.id);
  else viewport.removeAttribute("aria-activedescendant");
  loadRows([
    ...state.ids.slice(first - (first % BATCH), last + BATCH - (last % BATCH)),
    ...state.ids.slice(state.selected, state.selected + 1),
  ]).catch(complain);
}

function reveal() {
  anchor = viewport.clientHeight ? {} : null;
  fitTrack();
  const top = state.selected * ROW_HEIGHT;
  const margin = rowsInSight() > 6 ? ROW_HEIGHT : 0;
  const least = top + ROW_HEIGHT + margin - viewport.clientHeight;
  viewport.scrollTop = Math.min(Math.max(viewport.scrollTop, least), top - margin);
  draw();
}

function keepPlace() {
  if (!anchor) return reveal();
  fitTrack();
  const [was, now] = [Math.floor(anchor.scrollTop / ROW_HEIGHT), state.ids.indexOf(anchor.id)];
  // At the very top, a row that arrives above the others should be seen.
  if (anchor.scrollTop && now >= 0 && now !== was) viewport.scrollTop += (now - was) * ROW_HEIGHT;
  return draw();
}

function emptyReason({ harvest, counts }) {
  if (!counts.rows) return harvest.notes.join(" ");
  if (state.filters.only === "new" && !state.filters.search) return "The latest documents brought no such member.";
  return isQuestions(state.subset) ? "No row is left to ask about." : "No row matches.";
}

function drawHeadline() {
  fill(byId("class-name"), state.className).title = state.className ?? "";
  if (!state.overview) return void fill(byId("counts"));
  const { counts, undo } = state.overview;
  const listed = state.ids.length === counts.rows ? "" : ` · ${grouped(state.ids.length)} shown`;
  fill(byId("counts"), html("b", {}, countOf(counts.accepted, "member")), ` of ${grouped(counts.rows)}${listed}`);
  Object.assign(byId("undo"), { disabled: !undo, title: undo ? `Undo: ${undo}` : "Nothing to undo" });
  fill(byId("no-rows"), emptyReason(state.overview)).hidden = state.ids.length > 0;
}

let isTouch = false;

function press(event) {
  if (event.button !== 0) return;
  event.preventDefault();
  viewport.focus({ preventScroll: true });
  const box = track.getBoundingClientRect();
  const place = Math.floor((event.clientY - box.top) / ROW_HEIGHT);
  const onBox = event.clientX - box.left < BOX_WIDTH;
  if (event.shiftKey) pick([...state.picked, ...idsBetween(state.selected, place)]);
  else if (onBox || (isTouch && state.picked.size)) togglePick(state.ids[place]);
  else if (event.ctrlKey || event.metaKey) addToPicks(state.ids[place]);
  else if (state.picked.size) pick([]);
  // The list is not scrolled, or the second click of a double one would land on another row.
  const { scrollTop } = viewport;
  select(place);
  viewport.scrollTop = scrollTop;
}

const addToPicks = (id) => (state.picked.size ? togglePick(id) : pick([selectedId(), id]));

on("rows picks", draw);
on("selection", reveal);
on("shift", keepPlace);
on("class list shift overview", drawHeadline);
viewport.addEventListener("scroll", draw);
new ResizeObserver(() => (anchor ? draw() : reveal())).observe(viewport);
track.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
// Rows are drawn afresh at any moment, and a click needs the same element to be there on release.
track.addEventListener("mousedown", press);
