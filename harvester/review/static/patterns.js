// The best rules, patterns, wrappers and query templates, each with a switch.

import { bar, byId, fill, grouped, html } from "./dom.js";
import { perform } from "./keys.js";
import { on, state } from "./store.js";

const panel = byId("patterns");

function patternLine({ text, precision, found }) {
  const muted = state.overview.muted.includes(text);
  // The switch moves when the page is drawn again, once the change is saved.
  const click = (event) => {
    event.preventDefault();
    perform("mute", text, !muted);
  };
  return html(
    "label",
    { class: `pattern-line ${muted ? "muted" : ""}` },
    html("input", { type: "checkbox", role: "switch", checked: !muted, value: text, click }),
    html("code", { dir: "auto" }, text),
    found && [
      html("span", { class: "number soft" }, `${grouped(found)} found`),
      bar(precision),
      html("span", { class: "number", title: "Estimated precision" }, precision.toFixed(2)),
    ],
  );
}

let drawn;

function draw() {
  const { harvest, muted } = state.overview;
  // A switch that is replaced while the button is down never gets its click.
  const subject = JSON.stringify([harvest.patterns, muted]);
  if (subject === drawn) return;
  drawn = subject;
  const gone = muted.filter((text) => !harvest.patterns.some((pattern) => pattern.text === text));
  const patterns = [...harvest.patterns, ...gone.map((text) => ({ text, extractor: "switched off" }))];
  const groups = Map.groupBy(patterns, (pattern) => pattern.extractor);
  const card = ([kind, some]) => html("section", { class: "panel card" }, html("h2", {}, kind), some.map(patternLine));
  const advice = patterns.length
    ? "What found the members, and how precisely. Switch off one that misleads, then rerank."
    : "This harvest found its members without any pattern.";
  const focused = panel.contains(document.activeElement) && document.activeElement.value;
  fill(
    panel,
    html("header", {}, html("h1", {}, "Patterns"), html("p", { class: "soft" }, advice)),
    html("div", { class: "cards" }, [...groups].map(card)),
  );
  [...panel.querySelectorAll("input")].find((input) => input.value === focused)?.focus();
}

on("overview", draw);
