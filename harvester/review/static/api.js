// Calls to the server. A failure is an Error whose message can be shown as it is.

const GONE = "harvester is not answering. All that you did is saved, and this page goes on when it is started again.";
const RESTARTED = "harvester was restarted. Open the new address that it printed, in any tab, and this page goes on.";

/** The server cannot be reached, which the page reports once and not for every call. */
export class Offline extends Error {}

async function send(address, type, body) {
  const request = { method: "POST", headers: { "Content-Type": type }, body };
  const response = await fetch(address, request).catch(() => {
    throw new Offline(GONE);
  });
  if (response.status === 403) throw new Offline(RESTARTED);
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `The server refused: ${response.statusText}.` }));
  throw new Error(error);
}

export const post = (name, body = {}) => send(`/api/${name}`, "application/json", JSON.stringify(body));

export const call = async (name, body) => (await post(name, body)).json();

/** Sends several {path, file} at once: a line that lists them, and then their bytes. */
export async function upload(files) {
  const list = { paths: files.map(({ path }) => path), sizes: files.map(({ file }) => file.size) };
  const body = new Blob([`${JSON.stringify(list)}\n`, ...files.map(({ file }) => file)]);
  return (await send("/api/upload", "application/octet-stream", body)).json();
}

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(() => ({ done: true }));
  let unfinished = "";
  for (let chunk = await read(); !chunk.done; chunk = await read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Runs a long call and passes on its steps. Gives its outcome, or undefined if it was cancelled in time. */
export async function runJob(name, body, { onStep, signal } = {}) {
  if (signal?.aborted) return undefined;
  for await (const event of eventsOf(await post(name, body))) {
    if (event.error) throw new Error(event.error);
    if ("done" in event || event.cancelled) return event.done;
    if (event.step) onStep?.(event.step);
    else if (signal?.aborted) await call("cancel", event);
    else signal?.addEventListener("abort", () => call("cancel", event));
  }
  throw new Error("The work ended early. The window in which harvester was started says why.");
}

/** Wraps an async function so that, of overlapping calls, all but the newest give undefined. */
export function newestOnly(load) {
  let newest = 0;
  return async (...parameters) => {
    const own = ++newest;
    try {
      const result = await load(...parameters);
      return own === newest ? result : undefined;
    } catch (error) {
      if (own === newest) throw error;
    }
  };
}
