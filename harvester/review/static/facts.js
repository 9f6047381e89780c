// The members and their attributes. A cell opens to show each of its values, with confidence and evidence.

import { call, newestOnly, post } from "./api.js";
import { byId, changeDetector, fill, grouped, html, offer, placeholder, saveFile } from "./dom.js";
import { reporting } from "./notices.js";
import { quotation } from "./quotations.js";
import { onInView, state } from "./store.js";

const SURE = 0.5;
const ROWS_AT_ONCE = 200;
const [sheet, detail, related] = ["sheet", "fact", "related"].map(byId);

function showCell(button, member, attribute, values) {
  sheet.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
  button.setAttribute("aria-pressed", true);
  const described = ({ text, confidence, evidence }) => [
    html("h3", { dir: "auto" }, text, " ", html("span", { class: "number soft" }, confidence.toFixed(2))),
    evidence.map((quote) => quotation(quote)),
  ];
  fill(detail, html("h2", { dir: "auto" }, `${member}: ${attribute}`), values.map(described));
}

function cell(member, { name, several }, values) {
  if (!values) return html("td");
  const [best, ...others] = values;
  const click = (event) => showCell(event.currentTarget, member, name, values);
  const attributes = { class: best.confidence < SURE && "soft", title: best.confidence.toFixed(2), click };
  const text = several ? values.map((value) => value.text).join("; ") : best.text;
  const rivals =
    !several && others.length > 0 && html("span", { class: "tag", title: "Other values" }, `+${others.length}`);
  return html("td", {}, html("button", attributes, html("span", { dir: "auto" }, text), rivals));
}

/** In a large class most members have no facts, so those that have some come first. */
function table({ attributes, rows }) {
  const hasFacts = ([, cells]) => cells.some(Boolean);
  const waiting = [...rows.filter(hasFacts), ...rows.filter((row) => !hasFacts(row))];
  const heading = (scope) => (text) => html("th", { scope, dir: "auto" }, html("span", {}, text));
  const line = ([member, cells]) =>
    html(
      "tr",
      {},
      heading("row")(member),
      cells.map((values, at) => cell(member, attributes[at], values)),
    );
  const head = html("thead", {}, html("tr", {}, ["member", ...attributes.map(({ name }) => name)].map(heading("col"))));
  const body = html("tbody");
  const extend = () => {
    body.append(...waiting.splice(0, ROWS_AT_ONCE).map(line));
    fill(more, `Show more of the other ${grouped(waiting.length)}`).hidden = !waiting.length;
  };
  const more = html("button", { class: "link", click: extend });
  extend();
  return [html("table", {}, head, body), more];
}

const question = () => ({ class: state.className, to: related.value });
const fetchTable = newestOnly(call);
let changed = changeDetector();

async function draw() {
  const { className, overview, workspace } = state;
  const others = workspace.classes.filter((name) => name !== className);
  offer(related, [["", "Attributes"], ...others.map((name) => [name, `Relations to ${name}`])]);
  related.hidden = !others.length;
  if (!overview || !changed(question(), overview.session, overview.counts, overview.undo, workspace.index)) return;
  fill(sheet, placeholder("Reading what is said of the members…", true));
  fill(detail);
  try {
    const facts = await fetchTable("facts", question());
    if (facts) fill(sheet, facts.attributes.length ? table(facts) : placeholder("No fact is well enough supported."));
  } catch (error) {
    changed = changeDetector();
    fill(sheet, placeholder(error.message));
  }
}

async function download(wide) {
  const response = await post("facts.csv", { ...question(), wide });
  saveFile(await response.blob(), `${state.className} facts.csv`);
}

onInView("facts", "overview", draw);
related.addEventListener("change", draw);
byId("save-table").addEventListener(
  "click",
  reporting(() => download(true)),
);
byId("save-values").addEventListener(
  "click",
  reporting(() => download(false)),
);
