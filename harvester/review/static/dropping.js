// Files that are dropped or chosen, and their copying into the workspace.

import { call, upload } from "./api.js";

const AT_ONCE = 3;

/** Each file is {path, file}. One that the browser cannot open has no `file`. */
export const chosenFiles = (input) =>
  [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

const promised = (entry, method) => new Promise((resolve, reject) => entry[method](resolve, reject));

async function* filesIn(entry) {
  const path = entry.fullPath.slice(1);
  // A hidden folder is reported once, and never opened.
  if (entry.isFile || entry.name.startsWith(".")) {
    yield { path, file: entry.isFile ? await promised(entry, "file").catch(() => null) : null };
    return;
  }
  const reader = entry.createReader();
  for (let batch; (batch = await promised(reader, "readEntries")).length;) {
    for (const inner of batch) yield* filesIn(inner);
  }
}

/** It must be called during the drop event, after which the browser withholds the items. */
export async function droppedFiles(transfer, most) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const files = [];
  for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
    for await (const found of entry ? filesIn(entry) : [{ path: file.name, file }]) {
      if (files.push(found) > most) return files;
    }
  }
  return files;
}

/** Gives the top-level names that were copied, the [path, reason] of what was not, and how many copies were replaced. */
export async function copyFiles(files, signal, onProgress) {
  const sizeOf = ({ file }) => file?.size ?? 0;
  const skipped = new Map(
    await call("plan-upload", { paths: files.map(({ path }) => path), sizes: files.map(sizeOf) }),
  );
  const waiting = files.filter(({ path }) => !skipped.has(path));
  const total = waiting.reduce((sum, each) => sum + sizeOf(each), 0);
  const [count, dropped] = [waiting.length, new Set()];
  let [done, replaced] = [0, 0];

  async function copy({ path, file }) {
    // A file that cannot be read would fail the request as if the server had gone.
    const readable = await file
      ?.slice(0, 1)
      .arrayBuffer()
      .catch(() => null);
    if (!readable) throw new Error("the browser cannot read it");
    dropped.add(path.split("/")[0]);
    if ((await upload(path, file)).replaced) replaced += 1;
  }

  async function work() {
    for (let next; !signal.aborted && (next = waiting.pop());) {
      await copy(next).catch((error) => skipped.set(next.path, error.message));
      onProgress({ done: (done += sizeOf(next)), total, files: count - waiting.length, count });
    }
  }

  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return { dropped: [...dropped], skipped: [...skipped], replaced };
}
