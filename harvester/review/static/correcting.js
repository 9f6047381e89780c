// The user's decisions. Each waits for the server to save before it shows anything.

import { ask } from "./dialogs.js";
import { countOf } from "./dom.js";
import { narrow, pick, refreshList, rowOf, saveMarks, select, selectedId, settled } from "./listing.js";
import { clearToast, toast } from "./notices.js";
import { announce, callClass, state } from "./store.js";
import { catchUp, recountAfterMark, reload, syncSoon } from "./sync.js";

const OPTIONS_OFFERED = 7;
export const MARKED = { accept: "Accepted", reject: "Rejected", clear: "Cleared the marks of" };

/** Saves a decision, keeps the user's place, and offers to undo it. `say` words the outcome. */
export async function decide(name, decision, say) {
  document.body.classList.add("saving");
  const outcome = await callClass(name, decision).finally(() => document.body.classList.remove("saving"));
  await catchUp();
  toast(say(outcome), "undoable");
  return outcome;
}

export const pickedIds = () => state.ids.filter((id) => state.picked.has(id));

export async function addMember(name) {
  const [row] = await callClass("mark", { names: [name], verdict: "accept" });
  await narrow({ filters: { search: name } }, row.id);
  toast(`Added ${row.name}.`, "undoable");
  syncSoon();
}

export async function mark(verdict) {
  await settled();
  const [ids, id] = [pickedIds(), selectedId()];
  if (!id) return verdict === "accept" && state.missingName && addMember(state.missingName);
  await saveMarks(ids.length ? ids : [id], verdict);
  if (ids.length) {
    syncSoon();
    toast(`${MARKED[verdict]} ${countOf(ids.length, "row")}.`, "undoable");
    return pick([]);
  }
  recountAfterMark();
  // An older offer to undo would now take back this mark instead.
  clearToast();
  // A name that the user added has no row without its mark.
  if (verdict === "clear") syncSoon();
  else if (id === selectedId()) select(state.selected + 1);
}

/** Asks about the selected row. The question's `submit` gives the row to select afterwards, and what to say. */
const editing = (question) => async () => {
  const row = await rowOf(selectedId());
  const outcome = row && (await ask(question(row)));
  if (!outcome) return;
  toast(outcome.message, "undoable");
  await reload(outcome.row.id);
};

export const merge = editing((row) => ({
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
    const merged = await callClass("merge", { ids: [id, row.id] });
    return { row: merged, message: `Merged ${row.name} into ${merged.name}.` };
  },
}));

const containing = (text) => (name) => name.toLowerCase().includes(text.trim().toLowerCase());

export const split = editing((row) => {
  if (!row.aliases.length) throw new Error(`${row.name} has no alias to split off.`);
  return {
    title: `Split from ${row.name}`,
    verb: "Split",
    hint: "Choose the alias that is another thing",
    offer: (text) =>
      row.aliases
        .filter(containing(text))
        .sort((one, other) => one.length - other.length)
        .map((alias) => ({ label: alias, value: alias })),
    async submit(alias) {
      const parts = await callClass("split", { alias });
      return { row: parts.at(-1), message: `${alias} has a row of its own.` };
    },
  };
});

export const rename = editing((row) => ({
  title: `Rename ${row.name}`,
  verb: "Rename",
  text: row.name,
  async submit(to) {
    const renamed = await callClass("rename", { ids: [row.id], to });
    return { row: renamed, message: `Renamed to ${renamed.name}.` };
  },
}));

/** Gives the name of the class that took the rows, if the user went through with it. */
export function move(ids, suggestedName = "") {
  const rows = countOf(ids.length, "row");
  return ask({
    title: `Move ${rows} to another class`,
    verb: "Move",
    hint: "A new class, or one that exists",
    text: suggestedName,
    offer(text) {
      const others = state.workspace.classes.filter((name) => name !== state.className).filter(containing(text));
      const options = others
        .sort((one, other) => one.length - other.length)
        .map((name) => ({ label: name, value: name }));
      const isNew = text.trim() && others[0]?.length !== text.trim().length;
      return isNew ? [{ label: text, detail: "a new class", value: text }, ...options] : options;
    },
    submit: (to) => decide("move", { ids, to }, (name) => `Moved ${rows} to ${name}.`),
  });
}

export async function movePicked() {
  const ids = state.picked.size ? pickedIds() : state.ids.slice(state.selected, state.selected + 1);
  if (ids.length && (await move(ids))) pick([]);
}

export const describeCut = () => {
  const { cut, counts } = state.overview;
  return `${cut === null ? "The cut is automatic" : `Cut at ${cut.toFixed(2)}`}: ${countOf(counts.accepted, "member")}.`;
};

export const cut = (confidence) => decide("cut", { confidence }, describeCut);

export async function cutHere() {
  const row = await rowOf(selectedId());
  if (!row) return;
  if (!row.rank) throw new Error(`You added ${row.name}, so it has no confidence to cut at.`);
  const next = await rowOf(state.ids[state.selected + 1]);
  const tie = next?.confidence === row.confidence ? " Rows of equal confidence stay together." : "";
  await decide("cut", { confidence: row.confidence }, () => describeCut() + tie);
}

export async function undo() {
  const { undone, row } = await callClass("undo");
  toast(`Undone: ${undone}.`);
  announce("undo");
  await refreshList();
  syncSoon();
  if (state.ids.includes(row)) select(state.ids.indexOf(row));
}
