// Files that are dropped or chosen, and their copying into the workspace.

import { call, upload } from "./api.js";

const BATCH = { files: 200, bytes: 16 * 2 ** 20 }; // a larger file goes alone
const UNREADABLE = "the browser cannot read it";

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

const sizeOf = (files) => files.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);

function* batchesOf(files) {
  let batch = [];
  for (const next of files) {
    if (batch.length === BATCH.files || (batch.length && sizeOf([...batch, next]) > BATCH.bytes)) {
      yield batch;
      batch = [];
    }
    batch.push(next);
  }
  if (batch.length) yield batch;
}

/** A file that cannot be read fails its whole request, as if the server had gone. */
async function copyBatch(batch) {
  try {
    return await upload(batch);
  } catch (error) {
    const readable = await Promise.all(
      batch.map(({ file }) =>
        file
          .slice(0, 1)
          .arrayBuffer()
          .catch(() => null),
      ),
    );
    if (readable.every(Boolean)) throw error;
    const rest = await upload(batch.filter((_, at) => readable[at]));
    const unreadable = batch.filter((_, at) => !readable[at]).map(({ path }) => [path, UNREADABLE]);
    return { ...rest, skipped: [...rest.skipped, ...unreadable] };
  }
}

/** Fills `copied` with the top-level names, the [path, reason] of each file left out, and how many were replaced. */
export async function copyFiles(files, copied, signal, onProgress) {
  const [paths, sizes] = [files.map(({ path }) => path), files.map((each) => sizeOf([each]))];
  const skipped = new Map(await call("plan-upload", { paths, sizes }));
  for (const { path, file } of files) if (!file && !skipped.has(path)) skipped.set(path, UNREADABLE);
  const wanted = files.filter(({ path }) => !skipped.has(path));
  Object.assign(copied, { dropped: [], skipped: [...skipped] });
  const progress = { done: 0, total: sizeOf(wanted), files: 0, count: wanted.length };
  for (const batch of batchesOf(wanted)) {
    if (signal.aborted) return;
    onProgress(progress);
    const outcome = await copyBatch(batch);
    copied.dropped = [...new Set([...copied.dropped, ...outcome.dropped])];
    copied.skipped.push(...outcome.skipped);
    copied.replaced += outcome.replaced;
    Object.assign(progress, { done: progress.done + sizeOf(batch), files: progress.files + batch.length });
  }
}
