// What the page knows. Views draw from it, and change it only through these functions and those of listing.js.

import { call, newestOnly } from "./api.js";

export const state = {
  workspace: null,
  view: "loading",
  className: null,
  missingClass: null, // one that the address asked for, or that was deleted
  overview: null,
  summary: null, // what the plots show
  filters: {},
  subset: null, // {kind, title, ids}: the queue, a sample, or the rows of a group or source
  missingName: null, // what was searched for, if no row is spelled so, though some may contain it
  // The list is a snapshot of ids, so a row stays in its place when a mark takes it out of the filter.
  ids: [],
  rows: new Map(),
  selected: 0,
  picked: new Set(), // the ids that the next mark is for, in place of the selected row
};

const TOPICS = "workspace index recovery view class overview summary list shift rows selection picks undo";
const listeners = Object.fromEntries(TOPICS.split(" ").map((topic) => [topic, []]));

export function on(topics, listener) {
  for (const topic of topics.split(" ")) listeners[topic].push(listener);
}

export const announce = (...topics) =>
  new Set(topics.flatMap((topic) => listeners[topic])).forEach((listener) => listener());

/** Listens only while a view is shown, and also for its being opened. */
export const onInView = (view, topics, listener) =>
  on(`view recovery ${topics}`.trim(), () => state.view === view && listener());

export const callClass = (name, body) => call(name, { class: state.className, ...body });

export function showView(view) {
  state.view = view;
  announce("view");
}

const fetchers = { overview: newestOnly(callClass), summary: newestOnly(callClass) };

export async function load(topic) {
  const className = state.className;
  const facts = await fetchers[topic](topic);
  if (!facts || className !== state.className) return;
  state[topic] = facts;
  announce(topic);
}
