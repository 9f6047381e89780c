// Builds elements. Text only ever becomes a text node, so nothing harvested is parsed as markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export function fill(parent, ...children) {
  parent.replaceChildren(...present(children));
  return parent;
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** An attribute whose value is a function listens for the event of that name. */
export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

export const grouped = (number) => number.toLocaleString("en");

export const countOf = (number, singular, plural = `${singular}s`) =>
  `${grouped(number)} ${number === 1 ? singular : plural}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const lastStep = (path) => path.split(/[/\\]/).pop() || path;

export const bar = (share) =>
  html("span", { class: "bar" }, html("i", { style: { width: `${100 * clamp(share, 0, 1)}%` } }));

export const meter = (label, share, value) =>
  html("div", { class: "meter" }, html("span", {}, label), bar(share), html("span", { class: "number" }, value));

/** What a view shows while it waits, or when it has nothing to show. */
export const placeholder = (text, waiting = false) =>
  html("p", { class: `soft nothing ${waiting ? "waiting" : ""}` }, text);

/** Gives a menu these [value, label] pairs. Replacing equal ones would close it under the user's hand. */
export function offer(menu, choices, chosen = menu.value) {
  const offered = [...menu.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(offered) !== JSON.stringify(choices)) {
    menu.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
  }
  if (choices.some(([value]) => value === chosen)) menu.value = chosen;
}

/** Draws anew, and gives the focus back to the control with the same `data-key`. */
export function refill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(parent, children);
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return parent;
}

/** Gives a test of whether some values differ from those that it was last given. */
export function changeDetector() {
  let last;
  return (...values) => last !== (last = JSON.stringify(values));
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
