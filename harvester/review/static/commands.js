// All that the user can do, with its keys.

import * as correct from "./correcting.js";
import { byId } from "./dom.js";
import { askForDownload } from "./download.js";
import { readFirstQuotation } from "./evidence.js";
import { focusSearch, showNames, showRows, showSubset, toggleQuestions } from "./filters.js";
import { editClass, newHarvest, rerank, restore } from "./harvest.js";
import { rowsInSight } from "./list.js";
import { goTo, idsBetween, narrow, pick, select, selectedId, togglePick } from "./listing.js";
import { showSources } from "./sources.js";
import { showView, state } from "./store.js";
import { openClass } from "./sync.js";

const moveBy = (rows) => () => select(state.selected + rows);
const page = (direction) => () => select(state.selected + direction * rowsInSight());

/** Going back over a picked row gives up the one that is left. */
const extendBy = (step) => () => {
  const [left, reached] = [selectedId(), state.ids[state.selected + step]];
  if (!reached) return;
  if (state.picked.has(reached)) togglePick(left);
  else pick([...state.picked, left, reached]);
  select(state.selected + step);
};

function pickBetween() {
  const isPicked = (id) => state.picked.has(id);
  pick(idsBetween(state.ids.findIndex(isPicked), state.ids.findLastIndex(isPicked)));
}

const inList = (keys, does, run, more) => ({ keys, does, run, scope: "list", ...more });
const view = (name, keys, does, scope) => ({ keys, does, scope, run: () => showView(name) });
const [repeats, takesText] = [true, true];

export const COMMANDS = {
  next: inList(["j", "ArrowDown"], "Next row", moveBy(1), { repeats }),
  previous: inList(["k", "ArrowUp"], "Previous row", moveBy(-1), { repeats }),
  pageDown: inList(["PageDown"], "Next screen", page(1), { repeats }),
  pageUp: inList(["PageUp"], "Previous screen", page(-1), { repeats }),
  first: inList(["Home"], "First row", moveBy(-Infinity)),
  last: inList(["End"], "Last row", moveBy(Infinity)),
  toggle: inList([" "], "Select or unselect the row", () => selectedId() && togglePick(selectedId())),
  extendDown: inList(["J", "Shift+ArrowDown"], "Select downwards", extendBy(1), { repeats }),
  extendUp: inList(["K", "Shift+ArrowUp"], "Select upwards", extendBy(-1), { repeats }),
  pickAll: inList(["Ctrl+a"], "Select all that are shown", () => pick(state.ids)),
  pickBetween: inList(null, null, pickBetween),
  back: inList(["Escape"], "Unselect, or show all rows", () =>
    state.picked.size ? pick([]) : narrow({}, selectedId()),
  ),
  accept: inList(["a"], "Accept", () => correct.mark("accept")),
  reject: inList(["x"], "Reject", () => correct.mark("reject")),
  clear: inList(["c"], "Clear the mark", () => correct.mark("clear")),
  merge: inList(["m"], "Merge into another row", correct.merge, { takesText }),
  split: inList(["s"], "Split off an alias", correct.split, { takesText }),
  rename: inList(["e"], "Rename", correct.rename, { takesText }),
  move: inList(["M"], "Move to another class", correct.movePicked, { takesText }),
  cutHere: inList(["-"], "Cut at this row", correct.cutHere),
  read: inList(["o", "Enter"], "Open its document", readFirstQuotation),
  undo: { keys: ["u"], does: "Undo", run: correct.undo },
  search: { keys: ["/"], does: "Search", takesText, run: focusSearch },
  queue: { keys: ["q"], does: "Rows that would teach most", run: () => toggleQuestions("queue") },
  sample: { keys: ["v"], does: "Check the precision", run: () => toggleQuestions("sample") },
  rerank: { keys: ["r"], does: "Rerank", run: rerank },
  edit: { keys: ["E"], does: "Edit the class", takesText, run: editClass },
  download: { keys: ["d"], does: "Export", run: askForDownload },
  harvest: { keys: ["n"], does: "New harvest", scope: "anywhere", takesText, run: newHarvest },
  rows: view("rows", ["l"], "The list", "opened"),
  groups: view("groups", ["g"], "Groups of similar rows"),
  sources: { keys: ["p"], does: "Sources and their switches", run: showSources },
  counts: view("counts", ["b"], "Counts by field or date"),
  facts: view("facts", ["t"], "The table of facts"),
  plots: view("plots"),
  start: view("start", ["h"], "All classes", "anywhere"),
  documents: view("documents", ["i"], "The documents", "anywhere"),
  help: { keys: ["?"], does: "These keys", scope: "anywhere", run: () => byId("help-dialog").showModal() },
  open: { scope: "anywhere", run: (name) => openClass(name) },
  restore: { run: restore },
  goTo: { run: (name) => showRows(() => goTo(name)) },
  showSubset: { run: showSubset },
  showNames: { run: showNames },
  add: { run: correct.addMember },
  decide: { run: correct.decide },
  cut: { run: correct.cut },
};
