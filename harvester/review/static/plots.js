// The cards beside the list: members by round and by extractor, and what the harvest learned about the class.

import { showAllChanges } from "./changes.js";
import "./cut.js";
import { byId, changeDetector, fill, grouped, html, meter } from "./dom.js";
import { nameLink } from "./filters.js";
import { perform } from "./keys.js";
import { on, state } from "./store.js";

function drawRounds() {
  const { completeness, stop } = state.overview.harvest;
  const columns = state.summary.rounds.map(([round, members]) => [round || "added", members, "found"]);
  if (completeness) columns.push(["unfound", completeness.unfound, "unfound"]);
  const tallest = Math.max(1, ...columns.map(([, count]) => count));
  const column = ([name, count, kind]) =>
    html(
      "div",
      { class: kind },
      html("b", {}, `${kind === "unfound" ? "≈ " : ""}${grouped(count)}`),
      html("i", { style: { height: `${(44 * count) / tallest}px` } }),
      html("span", {}, name),
    );
  const estimate = completeness
    ? `About ${grouped(completeness.unfound)} more in the corpus ` +
      `(likely ${grouped(completeness.low)} to ${grouped(completeness.high)}).`
    : "The data is too thin to say how many are unfound.";
  fill(
    byId("rounds"),
    html("div", { class: "columns" }, columns.map(column)),
    html("p", { class: "soft" }, `${estimate} Stopped because ${stop}.`),
  );
}

function drawContributions() {
  const { contributions } = state.summary;
  const meters = contributions.map(([name, count]) => meter(name, count / contributions[0][1], grouped(count)));
  fill(byId("contributions"), meters.length ? meters : html("p", { class: "soft" }, "No members yet."));
}

function droppable(label) {
  const click = () => perform("decide", "unlabel", { label }, () => `Dropped ${label}.`);
  const drop = html("button", { class: "quiet", "aria-label": `Drop ${label}`, click }, "✕");
  return html("span", { class: "removable" }, html("bdi", {}, label), drop);
}

const aboutChanged = changeDetector();

function drawAbout() {
  const { harvest, changes } = state.overview;
  const { notes, inferred_name: inferred, labels, subclasses, rivals } = harvest;
  if (!aboutChanged(notes, inferred, labels, subclasses, rivals, Boolean(changes))) return;
  const part = (title, lines) => lines.length > 0 && [html("h2", {}, title), lines];
  const chips = (...items) => html("p", { class: "chips" }, items);
  const related = ({ name, members }) =>
    chips(
      droppable(name),
      members.slice(0, 4).map((member) => nameLink(member)),
    );
  const names = [...new Set([inferred, ...labels])].filter((name) => name && name !== harvest.name);
  fill(
    byId("about"),
    part("Latest harvest", [
      ...notes.map((note) => html("p", {}, note)),
      ...(changes ? [chips(html("button", { class: "link", click: showAllChanges }, "What it changed"))] : []),
    ]),
    part("Also called", names.length ? [chips(names.map(droppable))] : []),
    part("Subclasses", subclasses.map(related)),
    part("Rival classes", rivals.map(related)),
  );
}

on("summary", () => state.overview && drawRounds());
on("summary", drawContributions);
on("overview", drawAbout);
