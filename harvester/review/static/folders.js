// The dialog that chooses a folder of the computer on which harvester runs.

import { call, newestOnly } from "./api.js";
import { showForm } from "./dialogs.js";
import { byId, countOf, fill, html, lastStep } from "./dom.js";

const dialog = byId("folder-dialog");
const field = dialog.querySelector("input");
const fetchFolder = newestOnly(call);
let place = "";

async function open(path) {
  const problem = fill(dialog.querySelector(".problem"));
  const folder = await fetchFolder("folder", { path }).catch((error) => void fill(problem, error.message));
  if (!folder) return;
  field.value = place = folder.path ?? "";
  const link = (label, to, kind) => {
    const click = (event) => event.detail < 2 && open(to);
    return html("button", { type: "button", class: `quiet ${kind}`, dir: "auto", click }, label);
  };
  const held = [countOf(folder.files, "file"), countOf(folder.folders.length + folder.more_folders, "folder")];
  const unlisted = folder.more_folders > 0 && ` Type the path of one of the last ${folder.more_folders}.`;
  const hadFocus = byId("subfolders").contains(document.activeElement);
  fill(
    byId("subfolders"),
    folder.path && link("Up", folder.parent ?? "", "parent"),
    folder.folders.map((inner) => link(folder.path ? lastStep(inner) : inner, inner, "folder")),
    folder.path && html("p", { class: "soft" }, `It holds ${held.join(" and ")}.`, unlisted),
  );
  if (hadFocus) byId("subfolders").firstChild.focus();
}

/** Gives the path of a folder that the page may read, if the user chooses one. */
export function askForFolder() {
  const finished = showForm(dialog, async () => {
    if (!field.value.trim()) throw new Error("Choose a folder from the list, or type its path.");
    return (await call("folder", { path: field.value.trim() })).path;
  });
  open(place);
  return finished;
}
