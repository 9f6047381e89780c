// Confidence by rank with its cut, members by round, and members by extractor.

import { byId, clamp, countOf, fill, grouped, html, meter, svg } from "./dom.js";
import { nameLink } from "./filters.js";
import { perform } from "./keys.js";
import { on, selectedId, state } from "./store.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [280, 132, 24, 274, 8, 114];
const slider = byId("cut");
const curve = byId("curve");

const label = (x, y, anchor, text, kind) => svg("text", { x, y, "text-anchor": anchor, class: kind }, text);
const level = (y, kind) => svg("line", { x1: LEFT, x2: RIGHT, y1: y, y2: y, class: kind });
const heightOf = (confidence) => BOTTOM - confidence * (BOTTOM - TOP);

/** The user's cut, or else the lowest confidence that the harvest accepted. */
function cutInForce() {
  return state.overview.cut ?? state.curve.own_cut ?? 1;
}

function drawCurve(cut) {
  const { confidences } = state.curve;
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
    label(RIGHT - 8, heightOf(cut) + (cut > 0.85 ? 13 : -6), "end", countOf(above, "row"), "strong"),
    row?.rank && svg("circle", { class: "here", cx: across(row.rank), cy: heightOf(row.confidence), r: 3.5 }),
  );
  fill(curve, picture);
  fill(byId("cut-value"), cut.toFixed(2));
}

let moving = false;

function drawCut() {
  if (!state.curve || !state.overview || moving) return;
  slider.value = cutInForce();
  byId("auto-cut").disabled = state.overview.cut === null;
  drawCurve(cutInForce());
}

function previewCut() {
  moving = true;
  drawCurve(slider.valueAsNumber);
}

async function saveCut(confidence) {
  await perform("cut", confidence);
  moving = false;
  drawCut();
}

function dragCut(event) {
  const box = curve.getBoundingClientRect();
  const y = ((event.clientY - box.top) / box.height) * HEIGHT;
  slider.value = clamp((BOTTOM - y) / (BOTTOM - TOP), 0, 1);
  previewCut();
}

function drawRounds() {
  const { rounds, completeness, stop } = state.overview.harvest;
  const columns = rounds.map((round) => [round.number, round.new_members, "found"]);
  if (completeness) columns.push(["unfound", completeness.unfound, "unfound"]);
  const tallest = Math.max(1, ...columns.map(([, count]) => count));
  const column = ([name, count, kind]) =>
    html(
      "div",
      { class: kind },
      html("b", {}, `${kind === "unfound" ? "≈ " : ""}${grouped(count)}`),
      html("i", { style: { height: `${(44 * count) / tallest}px` } }),
      html("span", {}, name),
    );
  const estimate = completeness
    ? `About ${grouped(completeness.unfound)} more in the corpus ` +
      `(90% interval ${grouped(completeness.low)} to ${grouped(completeness.high)}).`
    : "The data is too thin to say how many are unfound.";
  fill(
    byId("rounds"),
    html("div", { class: "columns" }, columns.map(column)),
    html("p", { class: "soft" }, `${estimate} Stopped because ${stop}.`),
  );
}

function drawContributions() {
  const { contributions } = state;
  const meters = contributions.map(([name, count]) => meter(name, count / contributions[0][1], grouped(count)));
  fill(byId("contributions"), meters.length ? meters : html("p", { class: "soft" }, "No members yet."));
}

function drawAbout() {
  const { notes, labels, subclasses, rivals } = state.overview.harvest;
  const related = (title, classes) =>
    classes.length > 0 && [
      html("h2", {}, title),
      classes.map(({ name, members }) =>
        html(
          "p",
          { class: "related" },
          html("b", {}, name),
          members.slice(0, 4).map((member) => nameLink(member)),
        ),
      ),
    ];
  fill(
    byId("about"),
    notes.length > 0 && [html("h2", {}, "Notes"), notes.map((note) => html("p", {}, note))],
    labels.length > 0 && [html("h2", {}, "Also called"), html("p", {}, labels.join(", "))],
    related("Subclasses", subclasses),
    related("Rival classes", rivals),
  );
}

on("overview curve selection", drawCut);
on("overview", drawRounds);
on("overview", drawAbout);
on("contributions", drawContributions);
slider.addEventListener("input", previewCut);
slider.addEventListener("change", () => saveCut(slider.valueAsNumber));
byId("auto-cut").addEventListener("click", () => saveCut(null));
curve.addEventListener("pointerdown", (event) => {
  curve.setPointerCapture(event.pointerId);
  dragCut(event);
});
curve.addEventListener("pointermove", (event) => curve.hasPointerCapture(event.pointerId) && dragCut(event));
curve.addEventListener("lostpointercapture", () => saveCut(slider.valueAsNumber));
