// The address holds the class, the view and the filters, and the tab remembers the rest, so a reload loses nothing.

import { selectedId } from "./listing.js";
import { announce, on, showView, state } from "./store.js";
import { closeClass, openClass } from "./sync.js";

export const WORKSPACE_VIEWS = ["start", "documents"];
export const CLASS_VIEWS = ["rows", "groups", "sources", "counts", "facts", "plots"];
const FILTERS = ["search", "only", "least", "extractor", "order"];
let following = false;

function writeAddress() {
  const { className, view, filters } = state;
  const place = WORKSPACE_VIEWS.includes(view) ? { view } : { class: className, ...(view !== "rows" && { view }) };
  const address = `?${new URLSearchParams({ ...place, ...(place.class && filters) })}`;
  const before = new URLSearchParams(location.search);
  const moved = before.get("class") !== (place.class ?? null) || before.get("view") !== (place.view ?? null);
  if (address !== location.search) history[moved && !following ? "pushState" : "replaceState"](null, "", address);
  document.title = place.class ? `${className} · harvester` : "harvester";
}

const storageKey = (kind, className) => JSON.stringify([kind, state.workspace.folder, className]);

export const recall = (kind, className = state.className) =>
  JSON.parse(sessionStorage.getItem(storageKey(kind, className)));

export const remember = (kind, value) =>
  sessionStorage.setItem(storageKey(kind, state.className), JSON.stringify(value ?? null));

async function visit(query) {
  const { classes, has_documents: hasDocuments } = state.workspace;
  const [wanted, view] = [query.get("class"), query.get("view")];
  const className = wanted === null ? classes[0] : classes.find((name) => name.toLowerCase() === wanted.toLowerCase());
  if (className && !WORKSPACE_VIEWS.includes(view)) {
    const filters = Object.fromEntries([...query].filter(([name, value]) => FILTERS.includes(name) && value));
    const [subset, row] = [recall("subset", className), recall("row", className)];
    return openClass(className, { view: CLASS_VIEWS.includes(view) ? view : "rows", filters, subset, row });
  }
  closeClass(className ? null : wanted);
  announce("class");
  const first = hasDocuments || wanted !== null ? "start" : "documents";
  return showView(WORKSPACE_VIEWS.includes(view) ? view : first);
}

export function followAddress() {
  following = true;
  const visited = visit(new URLSearchParams(location.search));
  following = false;
  return visited;
}

on("view list", writeAddress);
on("list", () => remember("subset", state.subset));
on("selection", () => remember("row", selectedId()));
