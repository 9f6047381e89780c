// The selected row's evidence or, where a search finds no row, why the name is missing.

import { newestOnly } from "./api.js";
import { byId, complain, countOf, fill, grouped, html, meter } from "./dom.js";
import { commandButton } from "./keys.js";
import { standingOf } from "./list.js";
import { callClass, on, selectedId, state } from "./store.js";

const panel = byId("evidence");
const VERDICTS = { accept: "Accepted", reject: "Rejected", member: "Member", out: "Below the cut" };

function highlighted({ text, start, end }) {
  const letters = Array.from(text); // offsets count code points
  const part = (from, to) => letters.slice(from, to).join("");
  return [part(0, start), end > start && html("mark", {}, part(start, end)), part(end)];
}

function sourceOf({ source, page }) {
  const onPage = page ? `, page ${page}` : "";
  if (!/^https?:\/\//i.test(source)) {
    return html("span", { class: "source", title: source }, source.split(/[/\\]/).pop() || source, onPage);
  }
  const attributes = { class: "source", title: source, href: source, target: "_blank", rel: "noopener noreferrer" };
  return html("a", attributes, source.replace(/^https?:\/\//i, ""), onPage);
}

export function quotation(quote) {
  const merge = quote.extractor === "alias";
  const pattern = quote.pattern.replace(`${quote.extractor} under`, "under");
  const siblings = quote.siblings.map((name) => html("li", { dir: "auto" }, name));
  return html(
    "figure",
    {},
    merge && html("p", { class: "merge" }, `${quote.pattern}.`),
    html("blockquote", { dir: "auto" }, highlighted(quote)),
    siblings.length > 0 && html("ul", { class: "siblings" }, siblings),
    html(
      "figcaption",
      {},
      !merge && html("span", { class: "tag" }, quote.extractor),
      !merge && html("span", { class: "pattern", title: quote.pattern }, pattern),
      sourceOf(quote),
    ),
  );
}

const section = (title, items, kind) =>
  items.length > 0 && html("section", { class: kind }, html("h2", {}, title), html("div", {}, items));

function describeRow(row, evidence) {
  const facts = [
    row.rank ? `Rank ${grouped(row.rank)}` : "Added by you",
    `confidence ${row.confidence.toFixed(2)}`,
    row.hits && countOf(row.hits, "mention"),
    row.volume && countOf(row.volume, "search", "searches"),
    row.round && `round ${row.round}`,
  ];
  const verdict = html("span", { class: `verdict ${standingOf(row)}` }, VERDICTS[standingOf(row)]);
  const quotes = (merges) => evidence.filter((quote) => (quote.extractor === "alias") === merges).map(quotation);
  const scores = Object.entries(row.scores).map(([assessor, score]) => meter(assessor, score, score.toFixed(2)));
  return [
    html(
      "header",
      {},
      html("div", { class: "headline" }, html("h1", { dir: "auto" }, row.name), verdict),
      html("p", { class: "soft" }, facts.filter(Boolean).join(" · ")),
      row.aliases.length > 0 && html("p", { class: "soft" }, `Also written ${row.aliases.join(", ")}`),
      html(
        "div",
        { class: "buttons" },
        commandButton("accept", "Accept", { "aria-pressed": String(row.mark === "accept") }),
        commandButton("reject", "Reject", { "aria-pressed": String(row.mark === "reject") }),
        row.mark && commandButton("clear", "Clear", { class: "quiet" }),
        commandButton("merge", "Merge", { class: "quiet" }),
        row.aliases.length > 0 && commandButton("split", "Split", { class: "quiet" }),
        commandButton("rename", "Rename", { class: "quiet" }),
      ),
    ),
    section("What the assessors said", scores, "scores"),
    section("Evidence", quotes(false), "quotes"),
    section("Why these are one row", quotes(true), "quotes"),
    !evidence.length && html("p", { class: "soft nothing" }, "No quotation is stored for this name."),
  ];
}

function describeAbsence({ name, reason, evidence }) {
  return [
    html(
      "header",
      {},
      html("div", { class: "headline" }, html("h1", { dir: "auto" }, name)),
      html("p", { class: "soft" }, reason),
      html("div", { class: "buttons" }, commandButton("accept", "Add as a member")),
    ),
    section("Occurrences", evidence.map(quotation), "quotes"),
  ];
}

const explain = newestOnly((name) => name && callClass("why", { name }));
let drawn;

async function draw() {
  const name = selectedId() ?? state.filters.search?.trim() ?? "";
  const subject = JSON.stringify([state.className, name, state.rows.get(name)]);
  if (subject === drawn) return;
  drawn = subject;
  panel.ariaBusy = true;
  const explanation = await explain(name);
  if (explanation === undefined) return;
  panel.ariaBusy = false;
  const { row, evidence } = explanation;
  if (panel.dataset.name !== name) panel.scrollTop = 0;
  panel.dataset.name = name;
  if (!selectedId() && row) fill(panel, html("p", { class: "soft nothing" }, `The filters hide ${row.name}.`));
  else fill(panel, explanation && (row ? describeRow(row, evidence) : describeAbsence(explanation)));
}

on("selection rows", () => draw().catch(complain));
