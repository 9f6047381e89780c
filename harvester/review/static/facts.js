// The members and their attributes. A cell opens to show each of its values, with confidence and evidence.

import { newestOnly, post } from "./api.js";
import { byId, changeDetector, fill, html, pageHeader, saveFile } from "./dom.js";
import { reporting } from "./notices.js";
import { quotation } from "./quotations.js";
import { callClass, onInView, state } from "./store.js";

const panel = byId("facts");
const detail = html("section", { id: "fact", class: "panel card", "aria-live": "polite" });
const fetchTable = newestOnly(callClass);
const SURE = 0.5;

function showCell(button, member, attribute, values) {
  panel.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
  button.setAttribute("aria-pressed", true);
  const described = ({ text, confidence, evidence }) => [
    html("h3", { dir: "auto" }, text, " ", html("span", { class: "number soft" }, confidence.toFixed(2))),
    evidence.map((quote) => quotation(quote)),
  ];
  fill(detail, html("h2", { dir: "auto" }, `${member}: ${attribute}`), values.map(described));
}

function cell(member, attribute, values) {
  if (!values) return html("td");
  const [best, ...others] = values;
  const click = (event) => showCell(event.currentTarget, member, attribute, values);
  const attributes = { class: best.confidence < SURE && "soft", title: best.confidence.toFixed(2), click };
  const conflicts = others.length > 0 && html("span", { class: "tag", title: "Other values" }, `+${others.length}`);
  return html("td", {}, html("button", attributes, html("span", { dir: "auto" }, best.text), conflicts));
}

async function download() {
  const response = await post("facts.csv", { class: state.className });
  saveFile(await response.blob(), `${state.className} facts.csv`);
}

const header = (advice, ...controls) => pageHeader("Facts", advice, controls);
let changed = changeDetector();

async function drawFacts() {
  const { className, overview, workspace } = state;
  if (!overview || !changed(className, overview.session, overview.counts, overview.undo, workspace.index)) return;
  fill(panel, header("Reading what is said of the members…"));
  const table = await fetchTable("facts").catch((error) => {
    changed = changeDetector();
    fill(panel, header(error.message));
  });
  if (!table) return;
  if (!table.attributes.length) {
    fill(panel, header("No two members share a heading, an infobox label, a phrase or a query."));
    return;
  }
  const heading = (scope) => (text) => html("th", { scope, dir: "auto" }, html("span", {}, text));
  const row = ([member, cells]) =>
    html("tr", {}, heading("row")(member), cells.map((values, at) => cell(member, table.attributes[at], values)));
  const head = html("thead", {}, html("tr", {}, ["member", ...table.attributes].map(heading("col"))));
  fill(
    panel,
    header("Choose a cell to see its evidence.", html("button", { click: reporting(download) }, "CSV")),
    html("div", { class: "panel sheet", tabindex: 0 }, html("table", {}, head, html("tbody", {}, table.rows.map(row)))),
    fill(detail),
  );
}

onInView("facts", "overview", reporting(drawFacts));
