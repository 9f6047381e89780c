// The start screen: the user's classes, and those that the documents hold.

import { call, newestOnly } from "./api.js";
import { byId, changeDetector, countOf, fill, grouped, html, placeholder } from "./dom.js";
import { perform } from "./keys.js";
import { reporting } from "./notices.js";
import { onInView, state } from "./store.js";

const MEMBERS_SHOWN = 8;

const card = ({ name, size, about, members, click }) =>
  html(
    "button",
    { class: "class-card", click },
    html("span", { class: "headline" }, html("b", { dir: "auto" }, name), html("span", { class: "soft" }, size)),
    about && html("span", { class: "tag" }, about),
    html("span", { class: "soft members", dir: "auto" }, members.slice(0, MEMBERS_SHOWN).join(", ")),
  );

const shelf = (title, advice, cards) => [
  html("h2", {}, title, " ", html("span", { class: "soft" }, advice)),
  html("div", { class: "shelf" }, cards),
];

const savedCard = ({ name, counts, leaders }) =>
  card({
    name,
    size: countOf(counts.accepted, "member"),
    about: counts.marked > 0 && `${grouped(counts.marked)} marked`,
    members: leaders,
    click: () => perform("open", name),
  });

function discoveredCard({ name, size, parent, members, seeds, labelled }) {
  const saved = () => state.workspace.classes.find((each) => each.toLowerCase() === name.toLowerCase());
  const click = (event) =>
    event.detail < 2 &&
    (saved() ? perform("open", saved()) : perform("harvest", { name: labelled ? name : "", seeds }));
  return card({
    name: labelled ? name : `Like ${name}`,
    size: `about ${grouped(size)}`,
    about: parent && `among ${parent}`,
    members,
    click,
  });
}

export function describeCorpus(sources) {
  const total = (logs) => sources.reduce((sum, each) => sum + (each.is_log === logs ? each.documents : 0), 0);
  const [documents, queries] = [total(false), total(true)];
  const parts = [
    (documents || !queries) && countOf(documents, "document"),
    queries && countOf(queries, "query", "queries"),
  ];
  return parts.filter(Boolean).join(" and ");
}

const fetchSaved = newestOnly(() => Promise.all([call("classes"), call("documents")]));
const savedChanged = changeDetector();

async function drawSaved() {
  const { missingClass } = state;
  fill(byId("missing"), missingClass !== null && `This workspace has no class “${missingClass}”.`);
  const [classes, documents] = (await fetchSaved()) ?? [];
  if (!classes || !savedChanged(classes, documents)) return;
  const add = html("button", { class: "link", "data-command": "documents" }, "Add documents");
  fill(byId("corpus"), `This workspace holds ${describeCorpus(documents.sources)}. `, add).title =
    state.workspace.folder;
  fill(byId("saved"), classes.length > 0 && shelf("Your classes", "", classes.map(savedCard)));
}

const fetchDiscovered = newestOnly(call);
let indexChanged = changeDetector();

async function drawDiscovered() {
  const { index, has_documents: hasDocuments } = state.workspace;
  if (!indexChanged(index)) return;
  const panel = fill(byId("discovered"), hasDocuments && placeholder("Looking for classes in the documents…", true));
  try {
    const found = hasDocuments && (await fetchDiscovered("discover"));
    if (!found) return;
    const cards = shelf("Found in the documents", "Choose one to harvest it.", found.map(discoveredCard));
    fill(panel, found.length ? cards : placeholder("No class stands out in these documents. Name one of your own."));
  } catch (error) {
    indexChanged = changeDetector();
    fill(panel, placeholder(error.message));
  }
}

onInView("start", "workspace", reporting(drawSaved));
onInView("start", "index", drawDiscovered);
