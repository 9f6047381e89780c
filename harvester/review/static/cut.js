// Confidence by rank, and the cut on it. Only a drag, or Apply after the arrow keys, saves a cut.

import { byId, clamp, countOf, fill, svg } from "./dom.js";
import { perform } from "./keys.js";
import { selectedId } from "./listing.js";
import { on, state } from "./store.js";

const HANDLE_WIDTH = 44;
const LEAST_DRAG = 5; // pixels; anything less is a click
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [280, 132, 24, 274, 8, 114];
const slider = byId("cut");
const curve = byId("curve");

const label = (x, y, anchor, text, kind) => svg("text", { x, y, "text-anchor": anchor, class: kind }, text);
const level = (y, kind) => svg("line", { x1: LEFT, x2: RIGHT, y1: y, y2: y, class: kind });
const heightOf = (confidence) => BOTTOM - confidence * (BOTTOM - TOP);

/** The user's cut, or else the lowest confidence that the harvest accepted. */
function cutInForce() {
  return state.overview.cut ?? state.summary.own_cut ?? 1;
}

/** Marks and seeds stand wherever the cut is. */
function membersAt(cut) {
  const { confidences, fixed } = state.summary;
  const movable = (sum, [confidence, accepted]) => sum + accepted - (confidence !== null && confidence >= cut);
  return fixed.reduce(movable, confidences.filter((confidence) => confidence >= cut).length);
}

function drawCurve(cut, members) {
  const { confidences } = state.summary;
  // On a log scale the few members are not lost beside the many candidates.
  const span = Math.log(Math.max(confidences.length, 2));
  const across = (rank) => LEFT + (Math.log(rank) / span) * (RIGHT - LEFT);
  const steps = Array.from({ length: WIDTH + 1 }, (_, step) => Math.round(Math.exp((span * step) / WIDTH)));
  const ranks = [...new Set(steps)].filter((rank) => rank <= confidences.length);
  const points = (some) => some.map((rank) => `${across(rank)},${heightOf(confidences[rank - 1])}`).join(" ");
  const above = confidences.filter((confidence) => confidence >= cut).length;
  const inside = [...ranks.filter((rank) => rank < above), above];
  const ticks = [1, 10, 100, 1000, 10_000, 100_000].filter((rank) => rank <= confidences.length);
  const row = state.rows.get(selectedId());
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Confidence by rank" },
    [0, 0.5, 1].map((at) => [level(heightOf(at), "grid"), label(LEFT - 6, heightOf(at) + 3, "end", at)]),
    ticks.map((rank) => label(across(rank), HEIGHT - 4, "middle", rank < 1000 ? rank : `${rank / 1000}k`)),
    above > 0 &&
      svg("polygon", { class: "area", points: `${LEFT},${BOTTOM} ${points(inside)} ${across(above)},${BOTTOM}` }),
    svg("polyline", { class: "trace", points: points(ranks) }),
    above > 0 && svg("polyline", { class: "trace inside", points: points(inside) }),
    level(heightOf(cut), "cut-line"),
    svg("circle", { class: "handle", cx: RIGHT, cy: heightOf(cut), r: 4.5 }),
    label(RIGHT - 8, heightOf(cut) + (cut > 0.85 ? 13 : -6), "end", countOf(members, "member"), "strong"),
    Boolean(row?.rank) && svg("circle", { class: "here", cx: across(row.rank), cy: heightOf(row.confidence), r: 3.5 }),
  );
  fill(curve, picture);
  fill(byId("cut-value"), cut.toFixed(2));
}

let previewing = false;

function drawCut() {
  if (!state.summary || !state.overview || previewing) return;
  slider.value = cutInForce();
  byId("apply-cut").hidden = true;
  Object.assign(byId("auto-cut"), { hidden: false, disabled: state.overview.cut === null });
  drawCurve(cutInForce(), state.overview.counts.accepted);
}

function preview() {
  previewing = true;
  drawCurve(slider.valueAsNumber, membersAt(slider.valueAsNumber));
}

function endPreview() {
  previewing = false;
  drawCut();
}

async function saveCut(confidence) {
  // The arrow keys are the list's again.
  byId("rows").focus({ preventScroll: true });
  if (byId("plots").contains(document.activeElement)) byId("plots").focus({ preventScroll: true });
  await perform("cut", confidence);
  endPreview();
}

let pressedAt = null;

function press(event) {
  // A finger on the plot is scrolling the page, unless it is on the handle.
  const onHandle = event.clientX > curve.getBoundingClientRect().right - HANDLE_WIDTH;
  if (event.button !== 0 || event.ctrlKey || (event.pointerType === "touch" && !onHandle)) return;
  curve.setPointerCapture(event.pointerId);
  pressedAt = event.clientY;
}

function drag(event) {
  if (pressedAt === null || (!previewing && Math.abs(event.clientY - pressedAt) < LEAST_DRAG)) return;
  const box = curve.getBoundingClientRect();
  const y = ((event.clientY - box.top) / box.height) * HEIGHT;
  slider.value = clamp((BOTTOM - y) / (BOTTOM - TOP), 0, 1);
  preview();
}

function release(event) {
  const wasDragged = pressedAt !== null && previewing && event.type === "pointerup";
  pressedAt = null;
  return wasDragged ? saveCut(slider.valueAsNumber) : endPreview();
}

let byKeys = false;

function steer(event) {
  byKeys = true;
  if (event.key === "Enter" && previewing) saveCut(slider.valueAsNumber);
  if (event.key === "Escape") endPreview();
}

function settle() {
  if (!byKeys) return saveCut(slider.valueAsNumber);
  byId("apply-cut").hidden = false;
  byId("auto-cut").hidden = true;
}

on("overview summary selection", drawCut);
on("class selection", () => byKeys && previewing && endPreview());
curve.addEventListener("pointerdown", press);
curve.addEventListener("pointermove", drag);
curve.addEventListener("pointerup", release);
curve.addEventListener("pointercancel", release);
slider.addEventListener("pointerdown", () => (byKeys = false));
slider.addEventListener("keydown", steer);
slider.addEventListener("input", preview);
slider.addEventListener("change", settle);
byId("apply-cut").addEventListener("click", () => saveCut(slider.valueAsNumber));
byId("auto-cut").addEventListener("click", () => saveCut(null));
