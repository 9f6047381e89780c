// A quotation, which opens its document at that place.

import { html, lastStep } from "./dom.js";
import { perform } from "./keys.js";
import { reporting } from "./notices.js";
import { openReader, webLink } from "./reader.js";

const WITHOUT_SOURCE = ["alias", "mention", "sweep", ""];

function highlighted({ text, start, end }) {
  const letters = Array.from(text); // offsets count code points
  const part = (from, to) => letters.slice(from, to).join("");
  return [part(0, start), end > start && html("mark", {}, part(start, end)), part(end)];
}

/** What found the name. With the row, it leads to that source's switch. */
function finder(quote, row) {
  const { extractor, pattern } = quote;
  const text = pattern.replace(`${extractor} under`, "under");
  const parts = [extractor && html("span", { class: "tag" }, extractor), html("span", { class: "pattern" }, text)];
  if (!row || WITHOUT_SOURCE.includes(extractor)) return html("span", { class: "finder", title: pattern }, parts);
  const click = () => perform("sources", { row, quote });
  return html("button", { class: "finder link", title: "Show this source and its switch", click }, parts);
}

export function quotation(quote, row = null) {
  const { source, page, siblings, extractor } = quote;
  const read = reporting(() => openReader(quote));
  const onPage = page ? `, page ${page}` : "";
  // Selecting words to copy them ends in a click too.
  const click = () => source && getSelection().isCollapsed && read();
  const opener = (label) => html("button", { class: "source link", title: `Read ${source}`, click: read }, label);
  const link = webLink(source, onPage);
  return html(
    "figure",
    {},
    extractor === "alias" && html("p", { class: "merge" }, `${quote.pattern}.`),
    html("blockquote", { dir: "auto", click }, highlighted(quote)),
    siblings.length > 0 &&
      html(
        "ul",
        { class: "siblings" },
        siblings.map((name) => html("li", { dir: "auto" }, name)),
      ),
    html(
      "figcaption",
      {},
      extractor !== "alias" && finder(quote, row),
      link ? [link, opener("Read")] : source && opener(lastStep(source) + onPage),
    ),
  );
}
