// The strip above the list: what it is narrowed to, a name that is missing, the harvest's notes, and what changed.

import { recall, remember } from "./address.js";
import { newestOnly } from "./api.js";
import { changeLines, showsChanges } from "./changes.js";
import { byId, changeDetector, countOf, html, refill } from "./dom.js";
import { askQuestions, isQuestions } from "./filters.js";
import { inTurn, perform } from "./keys.js";
import { reporting } from "./notices.js";
import { cutForPrecision, describePrecision } from "./precision.js";
import { announce, callClass, on, state } from "./store.js";

const banner = byId("banner");
const button = (label, click, kind) => html("button", { class: kind, "data-key": label, click }, label);
const rerankButton = () => button("Rerank", () => perform("rerank"));
const closer = (label, click) => html("button", { class: "quiet dismiss", "aria-label": label, click }, "✕");
const strip = (kind, lines, close) => html("div", { class: `strip ${kind}` }, html("div", {}, lines), close);
const answered = ({ ids }) => ids.filter((id) => state.rows.get(id)?.mark).length;

function questionLines(subset) {
  const progress = html("b", {}, `${answered(subset)} of ${subset.ids.length} answered.`);
  const finished = answered(subset) === subset.ids.length && subset.ids.length > 0;
  const more = finished && button("More rows", () => inTurn(() => askQuestions(subset.kind)));
  if (subset.kind === "queue") {
    const advice = finished ? "Rerank to learn from them." : "Accept or reject each; these would teach most.";
    return html("p", {}, html("span", {}, progress, " ", advice), finished && rerankButton(), more);
  }
  const precision = state.summary?.precision;
  const advice = precision ? describePrecision(precision) : "Accept or reject each row of this random sample.";
  return [html("p", {}, html("span", {}, progress, " ", advice)), finished && html("p", {}, more, cutForPrecision())];
}

function subsetStrip(subset) {
  const lines = isQuestions(subset)
    ? questionLines(subset)
    : html(
        "p",
        {},
        html("b", { dir: "auto" }, subset.title),
        button("Select all", () => perform("pickAll")),
      );
  const leave = () => (state.picked.size && perform("back"), perform("back"));
  return strip("subset", lines, closer("Show all rows", leave));
}

let absence = {};
const explainAbsence = newestOnly((name) => callClass("why", { names: [name] }));

/** Where no row is shown at all, the evidence panel explains the name. */
const partlyFound = () => state.ids.length > 0 && state.missingName;

async function loadAbsence() {
  const name = partlyFound();
  absence = (name && (await explainAbsence(name).catch(() => null))) || absence;
  draw();
}

function missingStrip(name) {
  const reason = absence.name === name && html("span", { class: "soft" }, " ", absence.reason);
  const add = button(`Add “${name}”`, () => perform("add", name));
  return strip("missing", html("p", {}, html("span", {}, html("b", {}, `No row is named “${name}”.`), reason), add));
}

function dismiss(kind) {
  remember(kind, state.overview.session);
  announce("overview", "rows");
}

function notesStrip(notes) {
  const shown = html("p", {}, notes[0]);
  const rest = html("summary", {}, countOf(notes.length - 1, "more note"));
  const folded =
    notes.length > 1 &&
    html(
      "details",
      {},
      rest,
      notes.slice(1).map((note) => html("p", {}, note)),
    );
  return strip(
    "notes",
    [shown, folded],
    closer("Hide the notes", () => dismiss("notes")),
  );
}

let behind = null; // the class whose list is older than the latest documents

async function loadBehind() {
  const { className } = state;
  behind = className !== null && (await callClass("behind").catch(() => false)) ? className : null;
  draw();
}

const behindStrip = () => strip("behind", html("p", {}, "Documents were added since this harvest.", rerankButton()));

const changed = changeDetector();
const harvestChanged = changeDetector();

function draw() {
  const { overview, subset } = state;
  const notes = overview?.counts.rows && recall("notes") !== overview.session ? overview.harvest.notes : [];
  const changes = showsChanges() && overview.changes;
  const progress = isQuestions(subset) && [answered(subset), state.summary?.precision];
  const missing = partlyFound();
  const isBehind = overview && behind === state.className;
  const gist = [notes, changes && overview.session, subset?.kind, subset?.title, progress, missing, absence, isBehind];
  // A button that is replaced while it is held down never gets its click.
  if (!changed(state.className, gist)) return;
  refill(
    banner,
    missing && missingStrip(missing),
    subset && subsetStrip(subset),
    isBehind && behindStrip(),
    notes.length > 0 && notesStrip(notes),
    changes &&
      strip(
        "changes",
        changeLines(changes),
        closer("Hide the changes", () => dismiss("changes")),
      ),
  ).hidden = !banner.hasChildNodes();
}

on("class overview summary rows", draw);
on("summary", () => harvestChanged(state.overview?.session, state.workspace.index) && loadBehind());
on("list", reporting(loadAbsence));
