// How often the members are mentioned, by a field or by date.

import { call, newestOnly, post } from "./api.js";
import {
  bar,
  byId,
  changeDetector,
  countOf,
  fill,
  grouped,
  html,
  lastStep,
  offer,
  percent,
  placeholder,
  refill,
  saveFile,
} from "./dom.js";
import { perform } from "./keys.js";
import { reporting } from "./notices.js";
import { on, onInView, state } from "./store.js";

const DATE_LABELS = 4;
const [form, panel] = [byId("count-choices"), byId("charts")];
const { measure, by } = form.elements;
let fields = [];
let member = null; // the one whose counts are charted, or null for all
let leaders = [];

const isPeriod = () => fields.some((field) => field.name === by.value && field.is_period);

const labelOf = (value) => (value === "" ? `no ${by.value}` : by.value === "document" ? lastStep(value) : value);

const describe = ({ value, mentions, documents, leaders: names }) =>
  `${labelOf(value)}: ${countOf(mentions, "mention")} in ${countOf(documents, "document")}` +
  (names.length && !member ? `, led by ${names.join(", ")}` : "");

function timeChart(totals, most) {
  const caption = html("p", { class: "soft caption" }, describe(totals.find((total) => total[measure.value] === most)));
  const column = (total) => {
    const height = `${(100 * total[measure.value]) / (most || 1)}%`;
    return html("div", { pointerenter: () => fill(caption, describe(total)) }, html("i", { style: { height } }));
  };
  const count = Math.min(DATE_LABELS, totals.length);
  const ticks = Array.from({ length: count }, (_, at) =>
    Math.round((at * (totals.length - 1)) / Math.max(count - 1, 1)),
  );
  // A label slides from its left edge to its right across the chart, so that none sticks out.
  const tick = (at) => {
    const across = percent((at + 0.5) / totals.length);
    return html("span", { style: { left: across, translate: `-${across}` } }, totals[at].value);
  };
  const summary = `From ${totals[0].value} to ${totals.at(-1).value}. The CSV has every figure.`;
  return [
    html(
      "div",
      { class: "timeline", role: "img", "aria-label": summary, "data-most": grouped(most) },
      totals.map(column),
    ),
    html("div", { class: "dates soft" }, ticks.map(tick)),
    caption,
  ];
}

const barLine = (label, count, most) => [
  html("bdi", {}, label),
  bar(count / (most || 1)),
  html("span", { class: "number" }, grouped(count)),
];

function valueChart({ totals, values, notes }) {
  const charted = isPeriod() ? totals.filter((total) => total.value !== "") : totals;
  const most = charted.reduce((highest, total) => Math.max(highest, total[measure.value]), 0);
  const line = (total) =>
    html("div", { class: "meter", title: describe(total) }, barLine(labelOf(total.value), total[measure.value], most));
  const remarks = [
    isPeriod() && totals.filter((total) => total.value === "").map(describe),
    values > totals.length && `The largest ${totals.length} of ${grouped(values)}. The CSV has them all.`,
    notes,
  ];
  const toRow = member && html("button", { class: "link", click: () => perform("goTo", member.name) }, "Show its row");
  const chart = () => (isPeriod() ? timeChart(charted, most) : html("div", { class: "meters" }, charted.map(line)));
  return html(
    "section",
    { class: "panel card" },
    html("h2", { dir: "auto" }, `${member?.name ?? "All members"}: ${measure.value} by ${by.value}`, " ", toRow),
    most ? chart() : placeholder("No mention has a value for this field."),
    remarks
      .flat()
      .filter(Boolean)
      .map((remark) => html("p", { class: "soft caption" }, remark)),
  );
}

function memberChart() {
  const line = (leader) => {
    const isChosen = leader.id === member?.id;
    const click = () => ((member = isChosen ? null : leader), draw());
    const attributes = { class: "meter quiet", "aria-pressed": String(isChosen), "data-key": leader.id, click };
    return html("button", attributes, barLine(leader.name, leader.count, leaders[0].count));
  };
  const title = html("h2", {}, "Most mentioned ", html("span", { class: "soft" }, "Choose one to chart it alone."));
  return (
    leaders.length > 0 &&
    html("section", { class: "panel card" }, title, html("div", { class: "meters" }, leaders.map(line)))
  );
}

const question = () => ({
  class: state.className,
  by: by.value,
  measure: measure.value,
  in_order: isPeriod(),
  ids: member ? [member.id] : [],
});

/** Unless the user has chosen, it counts by month where there are dates. */
async function offerFields() {
  fields = await call("fields");
  const named = (name) => fields.find((field) => field.name === name);
  const chosen = named(by.value) ?? named("month") ?? named("document") ?? fields[0];
  offer(
    by,
    fields.map(({ name }) => [name, `by ${name}`]),
    chosen?.name,
  );
}

const fetchCounts = newestOnly(async () => (await offerFields(), fields.length ? call("counts", question()) : null));
let changed = changeDetector();

async function draw() {
  const { className, overview, workspace } = state;
  const subject = () => [className, overview.session, overview.counts, overview.undo, workspace.index, question()];
  if (!overview || !changed(subject())) return;
  if (!leaders.length) fill(panel, placeholder("Counting the mentions…", true));
  panel.ariaBusy = true;
  try {
    const counts = await fetchCounts();
    if (counts === undefined) return;
    changed(subject());
    if (counts && !member) leaders = counts.members;
    refill(panel, counts ? [valueChart(counts), memberChart()] : placeholder("There are no documents to count in."));
  } catch (error) {
    changed = changeDetector();
    fill(panel, placeholder(error.message));
  }
  panel.ariaBusy = false;
}

async function download() {
  const response = await post("counts.csv", question());
  saveFile(await response.blob(), `${member?.name ?? state.className} by ${by.value}.csv`);
}

on("class", () => ([member, leaders] = [null, []]));
onInView("counts", "overview", draw);
form.addEventListener("change", draw);
byId("save-counts").addEventListener("click", reporting(download));
