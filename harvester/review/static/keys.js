// Runs commands, whether a key or a button asks for them.

import { byId, complain, fill, html } from "./dom.js";
import { state } from "./store.js";

const KEY_NAMES = { ArrowDown: "↓", ArrowUp: "↑", PageDown: "PgDn", PageUp: "PgUp", Escape: "Esc" };
let commands = {};
let turn = Promise.resolve();
let fieldAwaited = false;

/** Runs a task after those before it, so that quick typing marks the rows in the order typed. */
export function inTurn(task) {
  turn = turn.then(() => task()).catch(complain);
  return turn;
}

export function perform(name, ...parameters) {
  const command = commands[name];
  // While the list is about to be reordered, a key could land on a row that the user has not seen.
  if (document.body.classList.contains("busy") || (state.className === null && !command.always)) return turn;
  fieldAwaited ||= command.takesText;
  return inTurn(() => {
    if (command.takesText) fieldAwaited = false;
    return command.run(...parameters);
  });
}

const keyCap = (key) => html("kbd", {}, KEY_NAMES[key] ?? key);

function addKeyHint(button) {
  const [key] = commands[button.dataset.command].keys;
  button.setAttribute("aria-keyshortcuts", key);
  button.append(html("kbd", { "aria-hidden": "true" }, key));
  return button;
}

export const commandButton = (name, label, attributes) =>
  addKeyHint(html("button", { "data-command": name, ...attributes }, label));

function onKey(event) {
  // Letters meant for a field that has yet to appear must not run as commands.
  const typing = fieldAwaited || event.target.matches("textarea, input[type=search]");
  // Sliders and menus need the arrows, and panels other than the list scroll with them.
  const steering = event.key.length > 1 && event.target.matches("input, select, #evidence");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (typing || steering || modified || document.querySelector("dialog[open]")) return;
  const name = Object.keys(commands).find((each) => commands[each].keys?.includes(event.key));
  if (!name) return;
  event.preventDefault();
  if (!event.repeat || commands[name].repeats) perform(name);
}

export function install(table) {
  commands = table;
  document.querySelectorAll("button[data-command]:not(nav *)").forEach(addKeyHint);
  const described = Object.values(commands).filter((command) => command.keys);
  const entry = ({ keys, does }) => html("div", {}, html("dt", {}, does), html("dd", {}, keys.map(keyCap)));
  fill(byId("keys"), described.map(entry));
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", (event) => {
    const name = event.target.closest("[data-command]")?.dataset.command;
    if (name) perform(name);
  });
}
