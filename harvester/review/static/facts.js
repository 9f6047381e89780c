// The members and their attributes. A cell opens to show each of its values, with confidence and evidence.

import { newestOnly, post } from "./api.js";
import { byId, complain, fill, html, saveFile } from "./dom.js";
import { quotation } from "./evidence.js";
import { callClass, on, state } from "./store.js";

const panel = byId("facts");
const detail = html("section", { id: "fact", class: "panel card", "aria-live": "polite" });
const fetchTable = newestOnly(callClass);
const SURE = 0.5;

function showCell(button, member, attribute, values) {
  panel.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
  button.setAttribute("aria-pressed", true);
  const described = ({ text, confidence, evidence }) => [
    html("h3", { dir: "auto" }, text, " ", html("span", { class: "number soft" }, confidence.toFixed(2))),
    evidence.map(quotation),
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

const header = (advice, ...more) =>
  html("header", {}, html("div", {}, html("h1", {}, "Facts"), html("p", { class: "soft" }, advice)), more);

async function drawFacts() {
  fill(panel, header("Reading what is said of the members…"));
  const table = await fetchTable("facts").catch((error) => void fill(panel, header(error.message)));
  if (!table) return;
  if (!table.attributes.length) {
    fill(panel, header("No two members share a heading, an infobox label, a phrase or a query."));
    return;
  }
  const heading = (scope) => (text) => html("th", { scope, dir: "auto" }, text);
  const row = ([member, cells]) =>
    html("tr", {}, heading("row")(member), cells.map((values, at) => cell(member, table.attributes[at], values)));
  const head = html("thead", {}, html("tr", {}, ["member", ...table.attributes].map(heading("col"))));
  fill(
    panel,
    header("Choose a cell to see its evidence.", html("button", { click: () => download().catch(complain) }, "CSV")),
    html("div", { class: "panel sheet" }, html("table", {}, head, html("tbody", {}, table.rows.map(row)))),
    fill(detail),
  );
}

export const loadFacts = () => void drawFacts().catch(complain);

on("overview", () => document.body.dataset.view === "facts" && loadFacts());
