// Calls to the server. A failure is an Error whose message can be shown as it is.

const GONE = "harvester is not answering. Start it again with `harvester serve`. What the page showed is saved.";

export async function post(name, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${name}`, request).catch(() => {
    throw new Error(GONE);
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const call = async (name, body) => (await post(name, body)).json();

/** Runs a harvest, passes on each round as it ends, and returns the name of the class. */
export async function watch(name, body, onRound) {
  const reader = (await post(name, body)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  const read = () => reader.read().catch(() => ({ done: true }));
  for (let chunk = await read(); !chunk.done; chunk = await read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new Error(event.error);
      if (event.harvested) return event.harvested;
      onRound(event.round);
    }
  }
  throw new Error("The harvest ended early. The terminal that runs `harvester serve` says why.");
}

/** Wraps an async function so that, of overlapping calls, all but the newest give undefined. */
export function newestOnly(load) {
  let newest = 0;
  return async (...parameters) => {
    const own = ++newest;
    const result = await load(...parameters);
    return own === newest ? result : undefined;
  };
}
