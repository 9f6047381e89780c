// The form for a class's terms, which starts a harvest or edits a class, and the rerank.

import { call, runJob } from "./api.js";
import { confirmed, NOT_YET, showForm } from "./dialogs.js";
import { byId, changeDetector, countOf, fill, html } from "./dom.js";
import { askQuestions, isQuestions } from "./filters.js";
import { reporting, toast } from "./notices.js";
import { announce, callClass, showView, state } from "./store.js";
import { closeClass, loadWorkspace, openClass, reload } from "./sync.js";

const dialog = byId("harvest-dialog");
const form = dialog.querySelector("form");
const { name, seeds, negatives } = form.elements;
const submitButton = form.querySelector(".primary");
const MODES = {
  new: { title: "New harvest", advice: "Give a name, a few members, or both. Both is best.", verb: "Harvest" },
  edit: {
    title: "Edit the class",
    advice: "It is harvested again, and your marks are kept.",
    verb: "Save and harvest",
  },
};
let mode, opened;

function drawArrival({ number, candidates, leaders }) {
  const considered = html("span", {}, countOf(candidates, "name"));
  const line = [html("b", {}, `Round ${number}`), considered, html("span", { class: "soft" }, leaders.join(", "))];
  byId("arrivals").lastChild.before(html("p", {}, line));
}

const drawWarnings = (warnings) =>
  fill(
    byId("warnings"),
    warnings.map((warning) => html("p", {}, warning)),
  );

const existsWarning = (known) =>
  `“${known}” exists already, and its terms are filled in. Going on harvests it again and keeps your marks.`;

/** In a new harvest, a name that exists brings up that class's terms, ahead of any that were typed. */
async function existingClass() {
  const known = mode === MODES.new && name.value.trim() && (await call("terms", { name: name.value }));
  if (!known || known.name === opened) return known?.name;
  opened = known.name;
  for (const field of [seeds, negatives]) {
    const lines = new Set(`${known[field.name]}\n${field.value}`.split("\n").filter((line) => line.trim()));
    field.value = [...lines, ...(field.value ? [] : [""])].join("\n");
  }
  drawWarnings([existsWarning(known.name)]);
  return known.name;
}

/** Gives the name of the class that was harvested, if one was. Warnings stop the first attempt only. */
function askForTerms(chosenMode, terms = {}, { atOnce = false } = {}) {
  [mode, opened] = [chosenMode, null];
  for (const field of [name, seeds, negatives]) field.value = terms[field.name] ?? "";
  fill(byId("harvest-title"), mode.title);
  fill(byId("harvest-advice"), mode.advice);
  fill(submitButton, mode.verb);
  fill(byId("arrivals"));
  drawWarnings([]);
  byId("delete").hidden = mode !== MODES.edit;
  const isUnseen = changeDetector();
  const finished = showForm(dialog, async (_, signal) => {
    const existing = await existingClass();
    const read = await call("read-terms", { seeds: seeds.value, negatives: negatives.value });
    const warnings = [existing && existsWarning(existing), ...read.warnings].filter(Boolean);
    drawWarnings(warnings);
    if (isUnseen(warnings) && warnings.length && !atOnce) {
      fill(submitButton, `${mode.verb} anyway`);
      return NOT_YET;
    }
    const edited = mode === MODES.edit ? state.className : existing;
    const request = { class: edited, name: existing || name.value, seeds: read.seeds, negatives: read.negatives };
    fill(byId("arrivals"), html("p", { class: "waiting" }, "Searching the documents…"));
    const running = runJob(edited ? "edit" : "harvest", request, { onStep: drawArrival, signal });
    const harvested = await running.finally(() => byId("arrivals").lastChild.remove());
    if (signal.aborted)
      toast(harvested ? "It was too late to cancel: the harvest is saved." : "Cancelled. Nothing was saved.");
    return harvested;
  });
  if (atOnce) form.requestSubmit();
  return finished;
}

async function show(harvested) {
  if (!harvested) return;
  closeClass();
  await loadWorkspace();
  await openClass(harvested);
}

/** Given a discovered class, it starts at once. */
export async function newHarvest(found) {
  if (state.workspace.has_documents) return show(await askForTerms(MODES.new, found, { atOnce: Boolean(found) }));
  toast("Add some documents first.");
  return showView("documents");
}

export const editClass = async () =>
  show(await askForTerms(MODES.edit, await call("terms", { name: state.className })));

export async function rerank() {
  document.body.classList.add("busy");
  try {
    if (!(await runJob("rerank", { class: state.className }))) return toast("Cancelled. Nothing was saved.");
    // The answers have changed which rows are worth asking about, so the questions start afresh.
    if (isQuestions(state.subset)) await askQuestions(state.subset.kind);
    await reload();
    return showView("rows");
  } finally {
    document.body.classList.remove("busy");
  }
}

export async function restore() {
  await callClass("restore");
  await reload();
  toast("The earlier list is back, with all your marks.");
}

async function deleteClass() {
  const { className, overview } = state;
  const deleted = await confirmed({
    title: `Delete ${className}?`,
    consequence: `Its list and your ${countOf(overview.counts.marked, "mark")} go too. This cannot be undone.`,
    verb: "Delete",
    act: () => callClass("delete"),
  });
  if (!deleted) return;
  dialog.close();
  closeClass();
  await loadWorkspace();
  announce("class");
  showView("start");
  toast(`Deleted ${className}.`);
}

name.addEventListener("change", reporting(existingClass));
form.addEventListener("input", () => fill(submitButton, mode.verb));
byId("delete").addEventListener("click", reporting(deleteClass));
