// Short messages at the foot of the page.

import { Offline } from "./api.js";
import { byId, fill, html } from "./dom.js";

const MILLISECONDS = { done: 4000, undoable: 7000, problem: 9000 };
let timer;

export function toast(text, kind = "done") {
  const undo = kind === "undoable" && html("button", { "data-command": "undo" }, "Undo");
  fill(byId("toast"), html("span", {}, text), undo).className = kind;
  clearTimeout(timer);
  timer = setTimeout(clearToast, MILLISECONDS[kind]);
}

export const clearToast = () => void fill(byId("toast"));

export function showOffline(error) {
  fill(byId("offline"), error?.message).hidden = !error;
}

export const isOffline = () => !byId("offline").hidden;

export const complain = (error) => (error instanceof Offline ? showOffline(error) : toast(error.message, "problem"));

/** Wraps an async listener, so that its failure is shown. */
export const reporting =
  (task) =>
  async (...parameters) => {
    try {
      await task(...parameters);
    } catch (error) {
      complain(error);
    }
  };
