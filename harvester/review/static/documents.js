// The documents: adding them, with progress and what was skipped, and listing and forgetting them.

import { call, newestOnly, runJob } from "./api.js";
import { confirmed } from "./dialogs.js";
import { byId, changeDetector, countOf, fill, grouped, html, lastStep, percent, refill } from "./dom.js";
import { chosenFiles, copyFiles, droppedFiles } from "./dropping.js";
import { askForFolder } from "./folders.js";
import { reporting } from "./notices.js";
import { describeCorpus } from "./start.js";
import { onInView, showView, state } from "./store.js";
import { loadWorkspace } from "./sync.js";

const MEGABYTE = 2 ** 20;
const MOST_WALKED = 50_000; // of a drop's files; the server then refuses it, and says why
const SKIPS_UNFOLDED = 8;
const form = byId("adding");
let stopping = null;

function drawProgress(text, { done, total } = {}) {
  fill(byId("progress-text"), text);
  if (total && done < total) Object.assign(byId("progress-bar"), { max: total, value: done });
  else byId("progress-bar").removeAttribute("value");
}

const drawReading = (step) =>
  drawProgress(step.done < step.total ? `Reading… ${percent(step.done / step.total)}` : "Finding the names…", step);

const drawCopying = (step) => drawProgress(`Copying ${grouped(step.files)} of ${countOf(step.count, "file")}…`, step);

function skipList(skipped, count) {
  const inWorkspace = (path) => path.replace(`${state.workspace.uploads}/`, "");
  const line = ([path, reason]) =>
    html("li", {}, html("bdi", {}, inWorkspace(path)), html("span", { class: "soft" }, reason));
  const rest = count > skipped.length && html("li", { class: "soft" }, `and ${grouped(count - skipped.length)} more`);
  const summary = html("summary", {}, `${grouped(count)} skipped`);
  const list = html("ul", { tabindex: 0, "aria-label": "Skipped files" }, skipped.map(line), rest);
  return count > 0 && html("details", { class: "skipped", open: count <= SKIPS_UNFOLDED }, summary, list);
}

function describeReport(report, copied) {
  const read = [
    report.documents && countOf(report.documents, "document"),
    report.queries && countOf(report.queries, "query", "queries"),
  ];
  const title = read.some(Boolean) ? `Read ${read.filter(Boolean).join(" and ")}` : "Nothing new was read";
  const facts = [
    report.files_unchanged && `${countOf(report.files_unchanged, "file")} had not changed.`,
    report.files_forgotten && `Forgot ${countOf(report.files_forgotten, "file")}, no longer there.`,
    copied.replaced && `Replaced the earlier copy of ${countOf(copied.replaced, "file")}.`,
    ...report.notes,
    state.workspace.classes.length && read.some(Boolean) && "Rerank a class to find its members in them.",
  ];
  const next = html("button", { class: "primary", "data-command": "start" }, "Choose a class");
  return [
    html(
      "header",
      {},
      html("div", {}, html("h2", {}, title), html("p", { class: "soft" }, facts.filter(Boolean).join(" "))),
      next,
    ),
    skipList([...copied.skipped, ...report.skipped], copied.skipped.length + report.skipped_count),
  ];
}

function readingOptions() {
  return { ...Object.fromEntries(new FormData(form)), logs: form.elements.logs.checked };
}

/** Copies the `files`, if there are any, and reads them and the `sources`. */
async function add({ files = [], sources = {} }) {
  if (stopping) throw new Error("Other documents are being read. Add these when that is done.");
  const { signal } = (stopping = new AbortController());
  showView("documents");
  fill(byId("report"));
  drawProgress("Looking through the files…");
  byId("progress").hidden = false;
  byId("progress").scrollIntoView({ block: "nearest" });
  const copied = { dropped: [], skipped: [], replaced: 0 };
  try {
    if ((files = await files).length) await copyFiles(files, copied, signal, drawCopying);
    const request = { ...readingOptions(), dropped: copied.dropped, ...sources };
    if (!request.dropped.length && !request.paths && !signal.aborted) throw new Error("No file could be read.");
    drawProgress("Reading…");
    const report = await runJob("index", request, { onStep: drawReading, signal });
    if (!report) await runJob("discard", { dropped: copied.dropped });
    await loadWorkspace();
    fill(
      byId("report"),
      report ? describeReport(report, copied) : html("p", {}, "Stopped. What is listed below is kept."),
    );
    if (report && !report.skipped_count) form.reset();
  } catch (error) {
    fill(
      byId("report"),
      html("p", { class: "problem" }, error.message),
      skipList(copied.skipped, copied.skipped.length),
    );
  } finally {
    stopping = null;
    byId("progress").hidden = true;
    byId("report").scrollIntoView({ block: "nearest" });
  }
}

async function forget(sources) {
  const what = sources.length > 1 ? `all ${grouped(sources.length)} sources` : lastStep(sources[0].path);
  const copies = sources.some((source) => source.is_copy) ? " The workspace's copy is deleted." : "";
  const forgotten = await confirmed({
    title: `Forget ${what}?`,
    consequence:
      "The text leaves the index. Its quotations leave your lists, and so do unmarked names that nothing else " +
      `mentions.${copies} Your marks and your own files stay.`,
    verb: "Forget",
    act: () => runJob("forget", { paths: sources.map((source) => source.path) }),
  });
  if (!forgotten) return;
  fill(
    byId("report"),
    html("h2", {}, `Forgot ${what}`),
    forgotten.notes.map((note) => html("p", { class: "soft" }, note)),
  );
  await loadWorkspace();
}

function sourceLine(source) {
  const { path, is_copy: isCopy, is_log: isLog, is_on_disk: isOnDisk, files, tokens } = source;
  const size = [files > 1 && countOf(files, "file"), describeCorpus([source]), countOf(tokens, "word")];
  const button = (label, task, kind = "") =>
    html("button", { class: `quiet ${kind}`, "aria-label": `${label}: ${path}`, click: reporting(task) }, label);
  return html(
    "li",
    {},
    html(
      "div",
      {},
      html("b", { dir: "auto" }, isOnDisk ? lastStep(path) : path),
      html("span", { class: "soft" }, size.filter(Boolean).join(" · ")),
      isOnDisk && html("span", { class: "soft path" }, isCopy ? "A copy, kept in the workspace" : path),
    ),
    isOnDisk && !isCopy && button("Read again", () => add({ sources: { paths: [path], logs: isLog } })),
    button("Forget", () => forget([source]), "danger"),
  );
}

const fetchDocuments = newestOnly(call);
const changed = changeDetector();

async function draw() {
  const documents = await fetchDocuments("documents");
  if (!documents || !changed(documents)) return;
  const { sources, limits } = documents;
  fill(
    byId("limits"),
    `Dropped files are copied into the workspace: up to ${grouped(limits.drop_files)} at once, ` +
      `${limits.file_bytes / MEGABYTE} MB each and ${limits.drop_bytes / MEGABYTE / 1024} GB in all. ` +
      `A folder that is read in place may hold ${grouped(limits.folder_files)} files.`,
  );
  const forgetAll = html("button", { class: "quiet danger", click: reporting(() => forget(sources)) }, "Forget all");
  const title = html("h2", {}, `In this workspace: ${describeCorpus(sources)}`);
  refill(
    byId("indexed"),
    sources.length > 0 && [
      html("header", {}, title, sources.length > 1 && forgetAll),
      html("ul", { class: "panel lines" }, sources.map(sourceLine)),
    ],
  );
}

async function browse() {
  const path = await askForFolder();
  if (path) await add({ sources: { paths: [path] } });
}

function choose({ target }) {
  const files = chosenFiles(target);
  target.value = "";
  return files.length && add({ files });
}

const holdsFiles = (event) => event.dataTransfer.types.includes("Files");

onInView("documents", "index", reporting(draw));
byId("browse").addEventListener("click", reporting(browse));
byId("stop").addEventListener("click", () => stopping?.abort());
form.addEventListener("submit", (event) => event.preventDefault());
for (const kind of ["files", "folder"]) {
  byId(`choose-${kind}`).addEventListener("click", () => byId(kind).click());
  byId(kind).addEventListener("change", reporting(choose));
}
// The whole window takes a drop, since the browser would otherwise leave the page to show the file.
document.addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  reporting(add)({ files: droppedFiles(event.dataTransfer, MOST_WALKED) });
});
