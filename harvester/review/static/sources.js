// Every list, rule, wrapper and template that found rows, each with its rows and a switch.

import { newestOnly } from "./api.js";
import { bar, byId, changeDetector, countOf, grouped, html, lastStep, offer, placeholder, refill } from "./dom.js";
import { perform } from "./keys.js";
import { reporting } from "./notices.js";
import { callClass, on, onInView, showView, state } from "./store.js";

const [PAGE, MOST_OF_A_ROW] = [40, 500];
const [form, panel] = [byId("source-filters"), byId("source-list")];
const { search, kind: kindMenu } = form.elements;
let [origin, limit] = [{}, PAGE];

/** Given a `row`, only the sources that found it, led by the one that a `quote` came from. */
export function showSources(from = {}) {
  [origin, limit] = [from, from.row ? MOST_OF_A_ROW : PAGE];
  form.reset();
  showView("sources");
}

function isQuoted({ kind, text, document: where }) {
  const { quote } = origin;
  return kind === quote?.extractor && (where ? where === quote.source : text === quote.pattern);
}

function sourceLine(source) {
  const { id, kind, text, document: where, names, found, accepted, state: standing } = source;
  const [muted, trusted] = [standing === "muted", standing === "trusted"];
  const title = text || `A ${kind}`;
  // The switch moves when the list is drawn again, once the change is saved.
  const flip = (event) => {
    event.preventDefault();
    const outcome = muted ? "Switched on. Rerank to apply it." : "Switched off. Rerank to apply it.";
    if (event.detail < 2) perform("decide", "mute", { source: id, muted: !muted }, () => outcome);
  };
  const trust = (event) => {
    const outcome = () =>
      `${trusted ? "No longer trusted" : "Trusted"}: ${countOf(state.overview.counts.accepted, "member")}.`;
    if (event.detail < 2) perform("decide", "trust", { source: id, trusted: !trusted }, outcome);
  };
  const showRows = async () =>
    perform("showSubset", `${kind}: ${title}`, await callClass("source-rows", { source: id }));
  const toggle = {
    type: "checkbox",
    role: "switch",
    checked: !muted,
    disabled: trusted,
    "aria-label": `Use ${title}`,
    "data-key": `use ${id}`,
  };
  return html(
    "li",
    { class: `${standing} ${isQuoted(source) ? "quoted" : ""}` },
    html("label", { class: "switch" }, html("input", { ...toggle, click: flip })),
    html(
      "div",
      {},
      html(
        "span",
        { class: "headline" },
        html("span", { class: "tag" }, kind),
        html("code", { dir: "auto" }, text),
        where && html("span", { class: "soft path", title: where }, lastStep(where)),
      ),
      html("span", { class: "soft members", dir: "auto" }, names.join(", ")),
    ),
    html(
      "span",
      { class: "buttons" },
      html(
        "span",
        { class: "share" },
        html("span", { class: "number soft" }, `${grouped(accepted)} of ${grouped(found)} accepted`),
        bar(accepted / (found || 1)),
      ),
      html("button", { click: reporting(showRows) }, "Rows"),
      html(
        "button",
        { "aria-pressed": String(trusted), "data-key": `trust ${id}`, disabled: muted, click: trust },
        "Trust",
      ),
    ),
  );
}

const fetchSources = newestOnly(callClass);
const changed = changeDetector();

async function draw() {
  const ofRow = origin.row;
  const page = await fetchSources("sources", { search: search.value, kind: kindMenu.value, row: ofRow?.id, limit });
  if (!page) return;
  page.sources.sort((one, other) => isQuoted(other) - isQuoted(one));
  offer(kindMenu, [["", "Any kind"], ...page.kinds.map((name) => [name, name])]);
  if (!changed(page, origin)) return;
  const all = html("button", { class: "link", click: () => showSources() }, "Show all sources");
  const back = ofRow && html("button", { class: "link", "data-command": "rows" }, "Back to the row");
  const more = () => ((limit += PAGE), reporting(draw)());
  const left = page.total - page.sources.length;
  refill(
    panel,
    ofRow && html("p", { class: "chips" }, html("b", { dir: "auto" }, `What found ${ofRow.name}`), back, all),
    page.total ? html("ul", { class: "panel lines" }, page.sources.map(sourceLine)) : placeholder("No source matches."),
    left > 0 && html("button", { "data-key": "more", click: more }, `Show more of the other ${grouped(left)}`),
  );
}

on("class", () => {
  origin = {};
  form.reset();
});
onInView("sources", "overview", reporting(draw));
form.addEventListener("input", reporting(draw));
form.addEventListener("submit", (event) => event.preventDefault());
