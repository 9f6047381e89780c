// What the latest harvest or rerank changed: in short above the list, and in full in a dialog.

import { recall } from "./address.js";
import { byId, fill, grouped, html } from "./dom.js";
import { nameLink } from "./filters.js";
import { perform } from "./keys.js";
import { state } from "./store.js";

const NAMES_IN_SHORT = 3;
const dialog = byId("changes-dialog");

export const showsChanges = () => Boolean(state.overview?.changes) && recall("changes") !== state.overview.session;

function kindsOf({ appeared, vanished, new: brought = [] }) {
  const isBrought = new Set(brought);
  return [
    { label: "new in the documents", tone: "up", names: brought },
    { label: "joined", tone: "up", names: appeared.filter((name) => !isBrought.has(name)) },
    { label: "left", tone: "down", names: vanished },
  ].filter(({ names }) => names.length);
}

const titleOf = ({ label, names }) => `${grouped(names.length)} ${label}`;

export function showAllChanges() {
  const { changes } = state.overview;
  const section = (title, links, ...controls) =>
    html("section", {}, html("header", {}, html("h3", {}, title), controls), html("p", { class: "chips" }, links));
  const listed = (kind) => {
    const click = () => perform("showNames", titleOf(kind), kind.names);
    return section(
      titleOf(kind),
      kind.names.map((name) => nameLink(name)),
      html("button", { click }, "Show as rows"),
    );
  };
  const moves = changes.moved.map((move) => nameLink(move.name, `${move.name} ${move.before} → ${move.after}`));
  const kinds = kindsOf(changes);
  const same = !kinds.length && html("p", {}, "The members are the same.");
  fill(byId("changes"), same, kinds.map(listed), moves.length > 0 && section("Moved most", moves));
  dialog.showModal();
}

export function changeLines(changes) {
  const opener = (label, kind) => html("button", { class: `chip ${kind}`, click: showAllChanges }, label);
  const line = (kind) =>
    html(
      "p",
      {},
      html("b", { class: kind.tone }, titleOf(kind)),
      kind.names.slice(0, NAMES_IN_SHORT).map((name) => nameLink(name)),
      kind.names.length > NAMES_IN_SHORT && opener(`+${grouped(kind.names.length - NAMES_IN_SHORT)}`, "more"),
    );
  const lines = kindsOf(changes).map(line);
  const moved = changes.moved.length > 0 && opener("What moved", "more");
  return lines.length ? lines : html("p", {}, "Reranked. The members are the same.", moved);
}

dialog.addEventListener("click", (event) => event.target.closest("button") && dialog.close());
