// The forms: a new harvest, a download, and a question about a row.

import { newestOnly, post, watch } from "./api.js";
import { byId, clamp, countOf, fill, grouped, html, saveFile, toast } from "./dom.js";
import { state } from "./store.js";

const FORMAT_USES = {
  txt: "One name a line",
  csv: "Spreadsheets",
  tsv: "Tab-separated",
  jsonl: "With all evidence",
  spacy: "EntityRuler patterns",
  gate: "GATE gazetteer",
  solr: "Search synonyms",
  skos: "Taxonomy, in Turtle",
  graphml: "networkx, Gephi",
  conll: "Training sentences",
  html: "A report to send",
};

/** Shows a form until `submit` succeeds or the user gives up. A failure is shown in it, and nothing typed is lost. */
function showForm(dialog, submit) {
  const form = dialog.querySelector("form");
  const [problem, button] = [".problem", ".primary"].map((selector) => form.querySelector(selector));
  fill(problem);
  dialog.showModal();
  return new Promise((resolve) => {
    // The event of an earlier closing can arrive after the dialog is open again.
    dialog.onclose = () => dialog.open || resolve();
    form.onsubmit = async (event) => {
      event.preventDefault();
      if (button.disabled) return;
      button.disabled = true;
      fill(problem);
      try {
        resolve(await submit(form.elements));
        dialog.close();
      } catch (error) {
        fill(problem, error.message);
      } finally {
        button.disabled = false;
      }
    };
  });
}

const arrival = ({ number, accepted, candidates, leaders }) =>
  html(
    "li",
    {},
    html("b", {}, `Round ${number}`),
    html("span", {}, `${grouped(accepted)} likely of ${grouped(candidates)}`),
    html("span", { class: "soft" }, leaders.join(", ")),
  );

/** Gives the name of the class that was harvested, if one was. */
export function askForHarvest() {
  const arrivals = fill(byId("arrivals"));
  return showForm(byId("harvest-dialog"), async ({ name, seeds, negatives }) => {
    const request = { name: name.value, seeds: seeds.value.split("\n"), negatives: negatives.value.split("\n") };
    fill(arrivals);
    const harvested = await watch("harvest", request, (round) => arrivals.append(arrival(round)));
    seeds.form.reset();
    return harvested;
  });
}

const formatChoice = (name) =>
  html(
    "label",
    {},
    html("input", { type: "radio", name: "format", value: name, checked: name === "csv" }),
    html("b", {}, name),
    html("span", { class: "soft" }, FORMAT_USES[name]),
  );

export function askForDownload() {
  if (!byId("formats").hasChildNodes()) fill(byId("formats"), state.workspace.formats.map(formatChoice));
  const finished = showForm(byId("download-dialog"), async ({ format, all, every_class }) => {
    const choices = { format: format.value, all: all.checked, every_class: every_class.checked };
    const response = await post("export", { class: state.className, ...choices });
    const { suffix, rows, notes } = JSON.parse(response.headers.get("Export-Report"));
    saveFile(await response.blob(), (choices.every_class ? "classes" : state.className) + suffix);
    toast([`Exported ${countOf(rows, "row")}.`, ...notes].join(" "), notes.length ? "problem" : "done");
  });
  byId("formats").querySelector(":checked").focus();
  return finished;
}

/** Asks for a text or, given `offer`, for one of the options ({label, detail, value}) that it finds for the text. */
export function ask({ title, verb, text = "", hint = "", offer, submit }) {
  const dialog = byId("ask-dialog");
  const input = dialog.querySelector("input");
  const findOptions = newestOnly(async () => offer?.(input.value) ?? []);
  let [options, chosen, searching] = [[], 0, null];

  function choose(place) {
    chosen = clamp(place, 0, options.length - 1);
    const option = ({ label, detail }, at) =>
      html(
        "div",
        { id: `option-${at}`, role: "option", "aria-selected": String(at === chosen), click: () => choose(at) },
        html("bdi", {}, label),
        html("span", { class: "soft" }, detail),
      );
    fill(byId("options"), options.map(option));
    input.setAttribute("aria-activedescendant", `option-${chosen}`);
  }

  async function search() {
    options = (await findOptions()) ?? options;
    choose(0);
  }

  fill(byId("ask-title"), title);
  fill(dialog.querySelector(".primary"), verb);
  choose(0);
  Object.assign(input, { value: text, placeholder: hint, oninput: () => (searching = search()) });
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !offer) return;
    event.preventDefault();
    choose(chosen + step);
  };
  searching = search();
  const finished = showForm(dialog, async () => {
    await searching;
    if (offer && !options.length) throw new Error("Nothing matches. Try another spelling.");
    return submit(offer ? options[chosen].value : input.value);
  });
  input.select();
  return finished;
}

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) dialog.querySelector("form")?.requestSubmit();
  });
}
