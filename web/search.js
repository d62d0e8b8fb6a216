/** The search box, and its suggestions. */
import { getJson, latestOnly } from "./api.js";
import { catalog, icon, kindName, title } from "./catalog.js";
import { distanceText, element, make, several } from "./dom.js";
import { askHere } from "./origin.js";
import { describe } from "./places.js";
import { readingUrl } from "./question.js";
import * as state from "./state.js";

/** @typedef {{category: string | null, text: string, detail: string, changes: state.Changes}} Suggestion */

const TYPING_PAUSE_MS = 100;
const PLACES = 6;
const KINDS = 2;

const box = element("search");
const newest = latestOnly();
/** @type {Suggestion[]} */
let suggestions = [];
let active = -1;
let pause = 0;
let isEdited = false;

/** @param {number} index */
function activate(index) {
  active = index;
  [...element("suggestions").children].forEach((option, i) => (option.ariaSelected = String(i === index)));
  if (index < 0) box.removeAttribute("aria-activedescendant");
  else box.setAttribute("aria-activedescendant", `suggestion-${index}`);
}

/** @param {Suggestion[]} list */
function offer(list) {
  suggestions = list;
  element("suggestions").replaceChildren(
    ...list.map(({ category, text, detail, changes }, i) => {
      const words = make("div", { className: "wide" }, make("span", {}, text), make("small", {}, detail));
      return make("li", { id: `suggestion-${i}`, role: "option", onclick: () => go(changes) }, icon(category), words);
    }),
  );
  element("suggestions").hidden = !list.length;
  box.ariaExpanded = String(list.length > 0);
  activate(-1);
}

function close() {
  clearTimeout(pause);
  newest();
  offer([]);
}

/** @param {state.Changes} changes */
function go(changes) {
  close();
  isEdited = false;
  box.value = String(changes.search);
  askHere({ category: "", q: "", ...changes });
}

/**
 * @param {string} id
 * @returns {Suggestion}
 */
function kindSuggestion(id) {
  const detail = `The nearest of ${several(catalog.kinds.get(id)?.count ?? 0, "place")}`;
  return { category: id, text: kindName(id) || id, detail, changes: { search: "", category: id } };
}

/**
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<Suggestion[]>}
 */
async function suggest(text, signal) {
  /** @type {import("./meaning.js").Reply} */
  const { understood, features } = await getJson(readingUrl(text, PLACES), { signal });
  const begun = [...catalog.kinds.values()].filter(({ name, group }) => group !== null && ` ${name}`.toLowerCase().includes(` ${text.toLowerCase()}`));
  const kinds = begun.slice(0, KINDS).map(({ id }) => kindSuggestion(id));
  const whole = { category: understood.category?.split(",")[0] ?? null, text, detail: "Show all of them", changes: { search: text } };
  const places = features.map((place) => {
    const { category, distance_m, layer = "places" } = place.properties;
    const detail = [distance_m !== undefined && distanceText(distance_m), describe(place)].filter(Boolean).join(" · ");
    return { category, text: title(place), detail, changes: { search: text, place: place.id, layer: layer === "places" ? "" : layer } };
  });
  return [...(understood.filter && !kinds.length ? [whole] : kinds), ...places];
}

/** It leaves a text that is still being typed. */
export function showSearchText() {
  isEdited &&= document.activeElement === box;
  if (!isEdited) box.value = state.get("search");
}

box.addEventListener("input", () => {
  const text = box.value.trim();
  const signal = newest();
  clearTimeout(pause);
  isEdited = true;
  if (!text) return close();
  pause = setTimeout(() => suggest(text, signal).then(offer, () => signal.aborted || offer([])), TYPING_PAUSE_MS);
});
box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && active >= 0) go(suggestions[active].changes);
  else if (event.key === "Enter") go({ search: box.value.trim() });
  else if (event.key === "Escape" && suggestions.length) close();
  else if (event.key === "ArrowDown" && !suggestions.length) element("places").querySelector("tr")?.focus();
  else if (event.key === "ArrowDown") activate(Math.min(active + 1, suggestions.length - 1));
  else if (event.key === "ArrowUp") activate(Math.max(active - 1, -1));
  else return;
  event.preventDefault();
});
// The box's own cross, and Escape, empty it.
box.addEventListener("search", () => !box.value && state.get("search") && go({ search: "" }));
box.addEventListener("blur", () => {
  close();
  if (isEdited && !box.value && state.get("search")) state.ask({ search: "" }, "never");
});
// The box keeps the focus, or the list would close before the click.
element("suggestions").addEventListener("mousedown", (event) => event.preventDefault());
