// A document as plain text, with the members marked. Words that are selected in it can be added as a member.

import { newestOnly } from "./api.js";
import "./dialogs.js";
import { byId, fill, grouped, html, lastStep, placeholder } from "./dom.js";
import { perform } from "./keys.js";
import { callClass } from "./store.js";
import { syncSoon } from "./sync.js";

const FIELDS_SHOWN = 4;
const [dialog, article, form, status] = ["reader", "text", "adding-member", "reader-status"].map(byId);
const { words, accept, reject, row: showRow } = form.elements;
const fetchDocument = newestOnly(callClass);
let quote, shown, member;

/** Only web addresses become links. */
export function webLink(address, suffix = "") {
  const attributes = { class: "source", title: address, href: address, target: "_blank", rel: "noopener noreferrer" };
  return /^https?:\/\//i.test(address) && html("a", attributes, address.replace(/^https?:\/\//i, ""), suffix);
}

/** The passage's text, divided wherever a member or the quoted place begins or ends. */
function marked({ text, spans }, place) {
  const letters = Array.from(text); // offsets count code points
  const ranges = place ? [...spans, place] : spans;
  const edges = [...new Set([0, letters.length, ...ranges.flatMap(({ start, end }) => [start, end])])];
  return edges
    .sort((one, other) => one - other)
    .map((start, at) => {
      const piece = letters.slice(start, edges[at + 1] ?? start).join("");
      const covers = (range) => range && range.start <= start && start < range.end;
      const [span, isQuoted] = [spans.find(covers), covers(place)];
      if (!span && !isQuoted) return piece;
      const click = () => span && getSelection().isCollapsed && choose(span.name, span);
      const kinds = [span && "member", isQuoted && "quoted"].filter(Boolean).join(" ");
      return html("mark", { class: kinds, title: span?.name, click }, piece);
    });
}

function draw() {
  const { source, url, fields, offset, total, passages, place, window: size } = shown;
  const block = (passage, at) => [
    passage.page > 0 &&
      passage.page !== passages[at - 1]?.page &&
      html("p", { class: "folio" }, `Page ${passage.page}`),
    html("p", { class: passage.role, dir: "auto" }, marked(passage, place?.passage === offset + at && place)),
  ];
  const turn = (label, to, edge) => html("button", { click: () => show(to, edge) }, label);
  const end = offset + passages.length;
  const facts = Object.entries(fields)
    .slice(0, FIELDS_SHOWN)
    .map(([name, value]) => `${name}: ${value}`);
  if (total > passages.length) facts.push(`passages ${grouped(offset + 1)} to ${grouped(end)} of ${grouped(total)}`);
  fill(byId("reader-about"), webLink(url || source), html("span", {}, facts.join(" · ")));
  fill(
    article,
    offset > 0 && turn("Earlier text", Math.max(0, offset - size), "end"),
    passages.map(block),
    end < total && turn("Later text", end, "start"),
  );
}

/** Reads from the passage `offset`, or around the quotation, and scrolls to an `edge` if one is given. */
async function show(offset, edge) {
  try {
    const read = await fetchDocument("read", { ...quote, offset });
    if (!read) return;
    shown = read;
    draw();
    if (edge) article.scrollTop = edge === "end" ? article.scrollHeight : 0;
    if (edge) article.focus({ preventScroll: true });
    if (offset === undefined) article.querySelector(".quoted")?.scrollIntoView({ block: "center" });
    if (offset === undefined && !shown.place) fill(status, "The quotation is no longer in this document.");
  } catch (error) {
    fill(article, placeholder(error.message));
  }
}

function choose(text, span = null) {
  member = span;
  if (words.value !== text) words.value = text;
  Object.assign(accept, { hidden: Boolean(span), disabled: !text.trim() });
  reject.hidden = showRow.hidden = !span;
}

async function mark(rows, verdict, outcome) {
  try {
    const [row] = await callClass("mark", { ...rows, verdict });
    fill(status, `${outcome} ${row.name}.`);
    getSelection().removeAllRanges();
    choose("");
    syncSoon();
    await show(shown.offset);
  } catch (error) {
    fill(status, error.message);
  }
}

export function openReader(opened) {
  quote = opened;
  fill(byId("reader-title"), lastStep(quote.source)).title = quote.source;
  fill(byId("reader-about"));
  fill(status, "Members are marked. Select other words to add them.");
  fill(article, placeholder("Opening the document…", true));
  choose("");
  dialog.showModal();
  article.focus();
  return show();
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (!dialog.open || selection.isCollapsed || !article.contains(selection.anchorNode)) return;
  const text = selection
    .toString()
    .trim()
    .replace(/^[,;:.]\s+|[,;:]$/g, "");
  choose(text.includes("\n") || text.length > words.maxLength ? "" : text);
});
words.addEventListener("input", () => choose(words.value));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!member && words.value.trim()) mark({ names: [words.value] }, "accept", "Added");
});
reject.addEventListener("click", () => mark({ ids: [member.id] }, "reject", "Rejected"));
showRow.addEventListener("click", () => {
  dialog.close();
  perform("goTo", member.name);
});
