// All that the user can do, with its keys. Each command waits for the server to save before it shows anything.

import { watch } from "./api.js";
import { ask, askForDownload, askForHarvest } from "./dialogs.js";
import { byId, toast } from "./dom.js";
import { loadFacts } from "./facts.js";
import { clearFilters, goTo, toggleQueue } from "./filters.js";
import { rowsInSight } from "./list.js";
import {
  callClass,
  openClass,
  reload,
  select,
  selectedId,
  selectedRow,
  showChanges,
  showSaved,
  state,
  sync,
} from "./store.js";

const OPTIONS_OFFERED = 7;

export function showView(view) {
  document.body.dataset.view = view;
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-current", tab.dataset.command === view);
  }
  if (view === "rows") byId("rows").focus();
}

const inList = () => byId("list").checkVisibility();

async function mark(verdict) {
  const name = selectedId() ?? (verdict === "accept" && state.filters.search?.trim());
  if (!name || !inList()) return;
  const rows = await callClass("mark", { names: [name], verdict });
  // A name that the user added has no row without its mark.
  if (!selectedId() || !rows.length) return reload(rows[0]?.id);
  showSaved(rows);
  if (verdict !== "clear") select(state.selected + 1);
}

/** Asks about the selected row. The question's `submit` gives the row to select afterwards, and what to say. */
const editing = (question) => async () => {
  const row = inList() && (await selectedRow());
  const outcome = row && (await ask(question(row)));
  if (!outcome) return;
  toast(outcome.message);
  await reload(outcome.row.id);
};

const merge = editing((row) => ({
  title: `Merge ${row.name} into…`,
  verb: "Merge",
  hint: "Search for the row that stays",
  async offer(search) {
    if (!search.trim()) return [];
    const ids = (await callClass("ids", { search })).filter((id) => id !== row.id);
    const rows = await callClass("rows", { names: ids.slice(0, OPTIONS_OFFERED) });
    return rows.map((other) => ({ label: other.name, detail: other.aliases.join(", "), value: other.id }));
  },
  async submit(id) {
    const merged = await callClass("merge", { name: id, others: [row.id] });
    return { row: merged, message: `Merged ${row.name} into ${merged.name}.` };
  },
}));

const split = editing((row) => {
  if (!row.aliases.length) throw new Error(`${row.name} has no alias to split off.`);
  return {
    title: `Split from ${row.name}`,
    verb: "Split",
    hint: "Choose the alias that is another thing",
    offer: (text) =>
      row.aliases
        .filter((alias) => alias.toLowerCase().includes(text.toLowerCase()))
        .map((alias) => ({ label: alias, value: alias })),
    async submit(alias) {
      const parts = await callClass("split", { alias });
      return { row: parts.at(-1), message: `${alias} has a row of its own.` };
    },
  };
});

const rename = editing((row) => ({
  title: `Rename ${row.name}`,
  verb: "Rename",
  text: row.name,
  async submit(to) {
    const renamed = await callClass("rename", { name: row.id, to });
    return { row: renamed, message: `Renamed to ${renamed.name}.` };
  },
}));

async function undo() {
  const { undone, subjects } = await callClass("undo");
  toast(`Undone: ${undone}.`);
  await reload();
  if (subjects.length) await goTo(subjects[0][0]);
}

async function rerank() {
  document.body.classList.add("busy");
  try {
    await watch("rerank", { class: state.className }, () => {});
    await reload();
    showChanges(true);
    showView("rows");
  } finally {
    document.body.classList.remove("busy");
  }
}

async function harvest() {
  const earlier = state.workspace.classes;
  const name = await askForHarvest();
  if (!name) return;
  await sync(name);
  showChanges(earlier.includes(name));
  showView("rows");
}

async function decide(name, decision) {
  await callClass(name, decision);
  await reload();
}

function search() {
  showView("rows");
  byId("search").select();
  byId("search").focus();
}

function queue() {
  showView("rows");
  return toggleQueue();
}

const moveBy = (rows) => () => select(state.selected + rows);
const page = (direction) => () => select(state.selected + direction * rowsInSight());

export const COMMANDS = {
  next: { keys: ["j", "ArrowDown"], does: "Next row", repeats: true, run: moveBy(1) },
  previous: { keys: ["k", "ArrowUp"], does: "Previous row", repeats: true, run: moveBy(-1) },
  pageDown: { keys: ["PageDown"], does: "Next screen", repeats: true, run: page(1) },
  pageUp: { keys: ["PageUp"], does: "Previous screen", repeats: true, run: page(-1) },
  first: { keys: ["Home"], does: "First row", run: moveBy(-Infinity) },
  last: { keys: ["End"], does: "Last row", run: moveBy(Infinity) },
  search: { keys: ["/"], does: "Search", takesText: true, run: search },
  unfilter: { keys: ["Escape"], does: "Show all rows", run: () => clearFilters(selectedId()) },
  queue: { keys: ["q"], does: "Rows that would teach most", run: queue },
  rows: { keys: ["l"], does: "The list", run: () => showView("rows") },
  patterns: { keys: ["p"], does: "The patterns", run: () => showView("patterns") },
  facts: { keys: ["t"], does: "The table of facts", run: () => (showView("facts"), loadFacts()) },
  accept: { keys: ["a"], does: "Accept", run: () => mark("accept") },
  reject: { keys: ["x"], does: "Reject", run: () => mark("reject") },
  clear: { keys: ["c"], does: "Clear the mark", run: () => mark("clear") },
  merge: { keys: ["m"], does: "Merge into another row", takesText: true, run: merge },
  split: { keys: ["s"], does: "Split off an alias", takesText: true, run: split },
  rename: { keys: ["e"], does: "Rename", takesText: true, run: rename },
  undo: { keys: ["u"], does: "Undo", run: undo },
  rerank: { keys: ["r"], does: "Rerank", run: rerank },
  harvest: { keys: ["n"], does: "New harvest", always: true, takesText: true, run: harvest },
  download: { keys: ["d"], does: "Export", run: askForDownload },
  help: { keys: ["?"], does: "These keys", always: true, run: () => byId("help-dialog").showModal() },
  plots: { run: () => showView("plots") },
  open: { run: openClass },
  cut: { run: (confidence) => decide("cut", { confidence }) },
  mute: { run: (pattern, muted) => decide("mute", { pattern, muted }) },
};
