// Why the selected row is listed or, where a search finds no row, why the name is missing.

import { newestOnly } from "./api.js";
import { pickedIds } from "./correcting.js";
import { bar, byId, changeDetector, countOf, fill, grouped, html, placeholder } from "./dom.js";
import { commandButton, perform } from "./keys.js";
import { standingOf } from "./list.js";
import { selectedId } from "./listing.js";
import { reporting } from "./notices.js";
import { quotation } from "./quotations.js";
import { openReader } from "./reader.js";
import { callClass, on, state } from "./store.js";

const panel = byId("explanation");
const VERDICTS = { accept: "Accepted", reject: "Rejected", member: "Member", out: "Below the cut" };
const PICKS_NAMED = 40;
let scoresUnfolded = false;

const section = (title, items, kind) =>
  items.length > 0 && html("section", { class: kind }, html("h2", {}, title), html("div", {}, items));

const heading = (title, about, ...buttons) =>
  html(
    "header",
    {},
    html("h1", { dir: "auto" }, title),
    html("p", { class: "soft" }, about),
    html("div", { class: "buttons" }, buttons),
  );

const action = (name, label) => commandButton(name, label, { class: "quiet" });

function rowHeading(row) {
  const facts = [
    row.rank ? `Rank ${grouped(row.rank)} · confidence ${row.confidence.toFixed(2)}` : "Added by you",
    row.hits > 0 && countOf(row.hits, "mention"),
    row.volume > 0 && countOf(row.volume, "search", "searches"),
  ];
  return heading(
    row.name,
    facts.filter(Boolean).join(" · "),
    action("merge", "Merge"),
    row.aliases.length > 0 && action("split", "Split"),
    action("rename", "Rename"),
    row.rank !== null && action("cutHere", "Cut at this row"),
  );
}

function aliasChip(alias) {
  const isAmbiguous = state.overview?.harvest.ambiguous.includes(alias);
  const title = isAmbiguous && "It mostly means something else, so gazetteers leave it out";
  const click = () => perform("decide", "unalias", { alias }, () => `Deleted the alias ${alias}.`);
  const remove = html("button", { class: "quiet", "aria-label": `Delete the alias ${alias}`, click }, "✕");
  return html("span", { class: `removable ${isAmbiguous ? "soft" : ""}`, title }, html("bdi", {}, alias), remove);
}

function scores(measured) {
  const line = ({ name, score, meaning }) =>
    html(
      "li",
      {},
      html("b", {}, name),
      bar(score),
      html("span", { class: "number" }, score.toFixed(2)),
      html("span", { class: "soft" }, meaning),
    );
  const toggle = ({ target }) => (scoresUnfolded = target.open);
  const summary = html("summary", {}, "The assessors' scores, from 0 to 1");
  return html(
    "details",
    { class: "scores", open: scoresUnfolded, toggle },
    summary,
    html("ul", {}, measured.map(line)),
  );
}

function moreMentions(row) {
  const list = html("div");
  const click = reporting(async () => {
    button.disabled = true;
    const asked = callClass("mentions", { name: row.id, offset: list.childElementCount });
    const { mentions, total } = await asked.finally(() => (button.disabled = false));
    list.append(...mentions.map((mention) => quotation(mention)));
    const left = total - list.childElementCount;
    fill(button, `Show more of the other ${grouped(left)}`).hidden = left <= 0;
    if (!total) fill(list, placeholder("The documents do not mention it."));
  });
  const button = html("button", { click }, "Show every mention");
  return html("section", { class: "quotes mentions" }, list, button);
}

function describeRow({ row, evidence, reasons, scores: measured }) {
  const quotes = (merges) =>
    evidence.filter((quote) => (quote.extractor === "alias") === merges).map((quote) => quotation(quote, row));
  const foundBy = html(
    "button",
    { class: "link", click: () => perform("sources", { row }) },
    "Show the sources that found it",
  );
  const sentences = html(
    "ul",
    {},
    reasons.map((reason) => html("li", {}, reason)),
  );
  return [
    rowHeading(row),
    section("Why", [sentences, row.rank !== null && foundBy], "reasons"),
    section("Also written", row.aliases.map(aliasChip), "aliases"),
    section("Evidence", quotes(false), "quotes"),
    section("Why these are one row", quotes(true), "quotes"),
    moreMentions(row),
    measured.length > 0 && scores(measured),
  ];
}

const describeAbsence = ({ name, reason, evidence }) => [
  heading(name, reason, commandButton("accept", "Add as a member", { class: "primary" })),
  section(
    "Occurrences",
    evidence.map((quote) => quotation(quote)),
    "quotes",
  ),
];

function describePicks() {
  const ids = pickedIds();
  const names = ids.slice(0, PICKS_NAMED).flatMap((id) => state.rows.get(id)?.name ?? []);
  const span = state.ids.indexOf(ids.at(-1)) - state.ids.indexOf(ids[0]) + 1;
  const rest =
    ids.length > names.length && html("span", { class: "soft" }, `and ${grouped(ids.length - names.length)} more`);
  return [
    heading(
      `${countOf(ids.length, "row")} selected`,
      "Accept, reject or move them in one step, which can be undone.",
      action("move", "Move to a class"),
      span > ids.length && action("pickBetween", "Select those between"),
      ids.length < state.ids.length && action("pickAll", `Select all ${grouped(state.ids.length)}`),
      action("back", "Unselect"),
    ),
    html(
      "section",
      { class: "chips" },
      names.map((name) => html("bdi", { class: "tag" }, name)),
      rest,
    ),
  ];
}

/** These buttons are never replaced and never move, so each click on one spot means the same. */
function drawVerdicts() {
  const row = !state.picked.size && state.rows.get(selectedId());
  for (const button of byId("verdicts").querySelectorAll("button")) {
    const { command } = button.dataset;
    button.disabled = !selectedId() || (command === "clear" && row && !row.mark);
    if (command !== "clear") button.ariaPressed = row?.mark === command;
  }
  fill(byId("verdict"), row && VERDICTS[standingOf(row)]).className = row ? standingOf(row) : "";
}

const explain = newestOnly((subject) => subject && callClass("why", subject));
let changed = changeDetector();
let explained = Promise.resolve(null);

async function draw() {
  drawVerdicts();
  const [id, search] = [selectedId(), state.filters.search?.trim()];
  const row = state.rows.get(id);
  const picks = state.picked.size > 0 && describePicks();
  const gist = picks ? picks.map((part) => part.textContent) : [id ?? search, row, state.overview?.cut];
  if (!changed(state.className, gist)) return;
  const name = picks ? "" : (id ?? search ?? "");
  // Another row's evidence must not stand beside this one, even if the server never answers.
  if (panel.dataset.name !== name || picks) fill(panel, picks || (row && rowHeading(row))).scrollTop = 0;
  panel.dataset.name = name;
  explained = explain(name && (id ? { ids: [id] } : { names: [search] }));
  const explanation = await explained;
  if (!explanation) return;
  if (!explanation.row) fill(panel, describeAbsence(explanation));
  else fill(panel, id ? describeRow(explanation) : placeholder(`The filters hide ${explanation.row.name}.`));
}

export async function readFirstQuotation() {
  const [quote] = (await explained)?.evidence ?? [];
  if (quote) await openReader(quote);
}

on("recovery", () => (changed = changeDetector()));
on("selection rows picks recovery", reporting(draw));
