// Runs commands, whether a key or a button asks for them.

import { byId, fill, html } from "./dom.js";
import { complain } from "./notices.js";
import { state } from "./store.js";

const KEY_NAMES = { ArrowDown: "↓", ArrowUp: "↑", PageDown: "PgDn", PageUp: "PgUp", Escape: "Esc", " ": "Space" };
// Two clicks closer than this are one double click, or one double tap.
const DOUBLE_CLICK_MILLISECONDS = 300;
let commands = {};
let turn = Promise.resolve();
let fieldAwaited = false;

/** Runs a task after those before it, so that quick typing marks the rows in the order typed. */
export function inTurn(task) {
  turn = turn.then(() => task()).catch(complain);
  return turn;
}

/** A command can be used in the `list`, in any view of a `class`, once a class is `opened`, or `anywhere`. */
function isInScope({ scope = "class" }) {
  if (scope === "anywhere") return state.workspace !== null;
  if (scope === "opened") return state.className !== null;
  return scope === "list" ? state.view === "rows" : document.body.dataset.scope === "class";
}

export function perform(name, ...parameters) {
  const command = commands[name];
  // While the list is about to be reordered, a key could land on a row that the user has not seen.
  if (document.body.classList.contains("busy") || !isInScope(command)) return turn;
  fieldAwaited ||= command.takesText;
  return inTurn(() => {
    if (command.takesText) fieldAwaited = false;
    return command.run(...parameters);
  });
}

const keyName = (key) =>
  key
    .split("+")
    .map((part) => KEY_NAMES[part] ?? part)
    .join("+");

function addKeyHint(button) {
  const [key] = commands[button.dataset.command].keys ?? [];
  if (!key) return button;
  button.setAttribute("aria-keyshortcuts", key);
  button.append(html("kbd", { "aria-hidden": "true" }, keyName(key)));
  return button;
}

export const commandButton = (name, label, attributes) =>
  addKeyHint(html("button", { "data-command": name, ...attributes }, label));

function keyOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  if (altKey) return null;
  if (ctrlKey || metaKey) return `Ctrl+${key}`;
  return shiftKey && key.length > 1 ? `Shift+${key}` : key;
}

function onKey(event) {
  const { target } = event;
  // Letters meant for a field that has yet to appear must not run as commands.
  const typing = fieldAwaited || target.matches("textarea, input:not([type]), input[type=search]");
  // Controls need the arrows, Space and Enter, and panels other than the list scroll with them.
  const isLetter = /^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey;
  const pressing = [" ", "Enter"].includes(event.key) && target.matches("button, a, summary");
  const steering = !isLetter && event.key !== "Escape" && target.matches("input, select, #explanation, #plots");
  if (typing || pressing || steering || document.querySelector("dialog[open]")) return;
  const name = Object.keys(commands).find((each) => commands[each].keys?.includes(keyOf(event)));
  if (!name || !isInScope(commands[name])) return;
  event.preventDefault();
  if (!event.repeat || commands[name].repeats) perform(name);
}

let lastClick = { name: null, time: 0 };

function onClick(event) {
  const name = event.target.closest("[data-command]")?.dataset.command;
  if (!name) return;
  const byPointer = event.detail > 0;
  if (byPointer && name === lastClick.name && event.timeStamp - lastClick.time < DOUBLE_CLICK_MILLISECONDS) return;
  lastClick = { name, time: event.timeStamp };
  // Or Space and Enter, which are the list's keys, would press the button again.
  if (byPointer && state.view === "rows") byId("rows").focus({ preventScroll: true });
  perform(name);
}

export function install(table) {
  commands = table;
  document.querySelectorAll("button[data-hint]").forEach(addKeyHint);
  const described = Object.values(commands).filter((command) => command.keys);
  const caps = (keys) => keys.map((key) => html("kbd", {}, keyName(key)));
  const entry = ({ keys, does }) => html("div", {}, html("dt", {}, does), html("dd", {}, caps(keys)));
  fill(byId("keys"), described.map(entry));
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", onClick);
}
