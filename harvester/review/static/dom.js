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

export const bar = (share) =>
  html("span", { class: "bar" }, html("i", { style: { width: `${100 * clamp(share, 0, 1)}%` } }));

export const meter = (label, share, value) =>
  html("div", { class: "meter" }, html("span", {}, label), bar(share), html("span", { class: "number" }, value));

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const TOAST_MILLISECONDS = { done: 3000, problem: 9000 };
let toastTimer;

export function toast(text, kind = "done") {
  const node = fill(byId("toast"), text);
  node.className = `shown ${kind}`;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => node.classList.remove("shown"), TOAST_MILLISECONDS[kind]);
}

export const complain = (error) => toast(error.message, "problem");
