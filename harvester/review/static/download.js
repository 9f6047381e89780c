// The form that exports a class.

import { post } from "./api.js";
import { showForm } from "./dialogs.js";
import { byId, countOf, fill, html, saveFile } from "./dom.js";
import { toast } from "./notices.js";
import { describePrecision } from "./precision.js";
import { on, state } from "./store.js";

const FORMAT_USES = {
  txt: "One name a line",
  csv: "Spreadsheets",
  tsv: "Tab-separated",
  jsonl: "With all evidence",
  spacy: "EntityRuler patterns",
  gate: "GATE gazetteer",
  solr: "Search synonyms",
  skos: "Taxonomy, in Turtle",
  graphml: "networkx, Gephi",
  conll: "Training sentences",
  html: "A report to send",
};

const formatChoice = (name) =>
  html(
    "label",
    {},
    html("input", { type: "radio", name: "format", value: name, checked: name === "csv" }),
    html("b", {}, name),
    html("span", { class: "soft" }, FORMAT_USES[name]),
  );

const dialog = byId("download-dialog");
const { all, only_new: onlyNew, every_class: everyClass } = dialog.querySelector("form").elements;

function drawSize() {
  const [{ counts }, precision] = [state.overview, state.summary?.precision];
  const checked = precision ? describePrecision(precision) : "Their precision has not been checked.";
  const members = `${countOf(counts.accepted, "member")}. ${checked}`;
  const size = all.checked ? `Up to ${countOf(counts.rows, "row")}, members or not.` : members;
  fill(byId("download-size"), !onlyNew.checked && !everyClass.checked && size);
}

async function download({ format }) {
  const choices = { all: all.checked, only: onlyNew.checked ? "new" : null, every_class: everyClass.checked };
  const response = await post("export", { class: state.className, format: format.value, ...choices });
  const { suffix, rows, notes } = JSON.parse(response.headers.get("Export-Report"));
  saveFile(await response.blob(), (everyClass.checked ? "classes" : state.className) + suffix);
  toast([`Exported ${countOf(rows, "row")}.`, ...notes].join(" "), notes.length ? "problem" : "done");
}

export function askForDownload() {
  if (!byId("formats").hasChildNodes()) fill(byId("formats"), state.workspace.formats.map(formatChoice));
  // The format is remembered. A tick is not, since it changes which rows leave.
  all.checked = onlyNew.checked = everyClass.checked = false;
  drawSize();
  const finished = showForm(dialog, download);
  byId("formats").querySelector(":checked").focus();
  return finished;
}

dialog.addEventListener("change", drawSize);
on("overview summary", () => dialog.open && drawSize());
