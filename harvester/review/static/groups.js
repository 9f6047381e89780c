// Groups of similar rows, each to accept, reject or move in one step.

import { newestOnly } from "./api.js";
import { decide, MARKED, move } from "./correcting.js";
import { byId, countOf, fill, grouped, html, placeholder } from "./dom.js";
import { inTurn, perform } from "./keys.js";
import { callClass, onInView } from "./store.js";

const panel = byId("group-list");
const fetchGroups = newestOnly(callClass);

/** A group that has been judged keeps its place and size, so that a second click cannot land on the next. */
function card({ label, ids, names, accepted }) {
  const title = label || `Like ${names[0]}`;
  const rows = countOf(ids.length, "row");
  const standing = html("p", { class: "soft" }, `${rows}, of which ${grouped(accepted)} count as members`);
  const judge = (task) => () =>
    inTurn(async () => {
      const outcome = !node.classList.contains("judged") && (await task());
      if (!outcome) return;
      node.classList.add("judged");
      node.querySelectorAll(".verdicts button").forEach((button) => (button.disabled = true));
      fill(standing, outcome);
    });
  const mark = (verdict) => async () => {
    const outcome = `${MARKED[verdict]} ${rows}.`;
    await decide("mark", { ids, verdict }, () => outcome);
    return outcome;
  };
  const moveAll = async () => {
    const to = await move(ids, label);
    return to && `Moved ${rows} to ${to}.`;
  };
  const open = () => perform("showSubset", title, ids, { picked: true });
  const rest =
    ids.length > names.length &&
    html("button", { class: "chip more", click: open }, `+${grouped(ids.length - names.length)}`);
  const node = html(
    "section",
    { class: "panel card group" },
    html("h2", { dir: "auto" }, title),
    standing,
    html(
      "p",
      { class: "chips" },
      names.map((name) => html("bdi", { class: "tag" }, name)),
      rest,
    ),
    html(
      "div",
      { class: "buttons verdicts" },
      html("button", { click: judge(mark("accept")) }, "Accept all"),
      html("button", { click: judge(mark("reject")) }, "Reject all"),
      html("button", { class: "quiet", click: judge(moveAll) }, "Move"),
      html("button", { class: "quiet", click: open }, "Open"),
    ),
  );
  return node;
}

async function draw() {
  fill(panel, placeholder("Grouping the rows…", true));
  try {
    const groups = await fetchGroups("groups");
    const cards = groups && html("div", { class: "shelf" }, groups.map(card));
    if (groups) fill(panel, groups.length ? cards : placeholder("No unmarked rows form a group."));
  } catch (error) {
    fill(panel, placeholder(error.message));
  }
}

onInView("groups", "undo", draw);
