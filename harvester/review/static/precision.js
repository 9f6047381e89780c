// The precision that the user's answers on a sample have measured, and a cut for the precision that they want.

import { describeCut } from "./correcting.js";
import { byId, changeDetector, countOf, html, percent, refill } from "./dom.js";
import { perform } from "./keys.js";
import { on, state } from "./store.js";

const TARGETS = [0.8, 0.9, 0.95];

export const describePrecision = ({ estimate, low, high, sampled }) =>
  sampled
    ? `About ${percent(estimate)} of the members are right (${percent(low)} to ${percent(high)}, ` +
      `from ${countOf(sampled, "answer")}).`
    : "You have judged every member.";

export function cutForPrecision() {
  const choice = (precision) => {
    const click = () => perform("decide", "cut-at-precision", { precision }, describeCut);
    const name = `Cut for a precision of ${percent(precision)}`;
    return html("button", { class: "chip", "aria-label": name, "data-key": name, click }, percent(precision));
  };
  return html("span", { class: "chips" }, "Cut for", TARGETS.map(choice));
}

const changed = changeDetector();

function draw() {
  const { precision } = state.summary;
  if (!changed(precision)) return;
  const advice = "Not measured yet. Answer a random sample of rows to learn how many members are right.";
  const check = html("button", { "data-command": "sample" }, precision ? "Check more" : "Check a sample");
  refill(
    byId("precision"),
    html("h2", {}, "Precision"),
    html("p", { class: !precision && "soft" }, precision ? describePrecision(precision) : advice),
    html("div", { class: "buttons" }, check, precision && cutForPrecision()),
  );
}

on("summary", draw);
