// What all forms share, and two small ones: a question and a confirmation.

import { newestOnly } from "./api.js";
import { byId, clamp, fill, html } from "./dom.js";

/** From `submit`, this keeps the form open. */
export const NOT_YET = Symbol("not yet");

/**
 * Shows a form until `submit` succeeds or the user gives up. A failure is shown in it, and nothing typed is lost.
 * Closing it aborts the signal that `submit` is given, and the outcome is still waited for.
 */
export function showForm(dialog, submit) {
  const form = dialog.querySelector("form");
  const [problem, button] = [".problem", ".primary"].map((selector) => form.querySelector(selector));
  const closing = new AbortController();
  let running = null;
  fill(problem);
  dialog.showModal();
  return new Promise((resolve) => {
    async function attempt() {
      fill(problem);
      try {
        const outcome = await submit(form.elements, closing.signal);
        if (outcome === NOT_YET) return;
        resolve(outcome);
        dialog.close();
      } catch (error) {
        fill(problem, error.message);
      }
    }
    dialog.onclose = async () => {
      // The event of an earlier closing can arrive after the dialog is open again.
      if (dialog.open) return;
      closing.abort();
      await running;
      resolve();
    };
    form.onsubmit = async (event) => {
      event.preventDefault();
      if (running) return;
      button.ariaDisabled = true;
      await (running = attempt());
      button.ariaDisabled = running = null;
    };
  });
}

/** Asks before a step that cannot be undone, and gives the outcome of `act` if the user goes on. */
export function confirmed({ title, consequence, verb, act }) {
  const dialog = byId("confirm-dialog");
  fill(byId("confirm-title"), title);
  fill(byId("consequence"), consequence);
  fill(dialog.querySelector(".primary"), verb);
  return showForm(dialog, act);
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
    if (options.length) input.setAttribute("aria-activedescendant", `option-${chosen}`);
    else input.removeAttribute("aria-activedescendant");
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
