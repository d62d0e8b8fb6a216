/** The search box, and its suggestions. */
import { getJson, latestOnly } from "./api.js";
import { catalog, icon, kindName, title } from "./catalog.js";
import { isStored } from "./detail.js";
import { distanceText, element, make, several } from "./dom.js";
import { pointAt } from "./map.js";
import { describe } from "./places.js";
import { searchUrl } from "./question.js";
import * as state from "./state.js";
import { readCoordinates } from "./typed.js";

/** @typedef {{category: string | null, text: string, detail: string, changes: state.Changes}} Suggestion */

const TYPING_PAUSE_MS = 100;
const PLACES = 6;
const KINDS = 2;
/** A search has neither a circle nor a route, and its text replaces these. */
const NEW_SEARCH = { category: "", q: "", radius: "", route: "" };

const box = element("search");
const newest = latestOnly();
/** @type {Suggestion[]} */
let suggestions = [];
let active = -1;
let pause = 0;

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
  box.value = String(changes.search);
  state.ask(changes, changes.lat ? "always" : "if-hidden");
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
 * @returns {Promise<{list: Suggestion[], meant?: state.Changes}>} `meant` is what Enter does, unless that is a search
 */
async function suggest(text, signal) {
  const point = readCoordinates(text);
  if (point) {
    const changes = { ...pointAt(L.latLng(point.lat, point.lon)), search: "", route: "", pin: "1" };
    return { list: [{ category: null, text: `${changes.lat}, ${changes.lon}`, detail: "Go to these coordinates", changes }], meant: changes };
  }
  /** @type {{understood: {category?: string, filter?: string, near?: unknown}, features: import("./api.js").Place[]}} */
  const { understood, features } = await getJson(searchUrl(text, PLACES), { signal });
  // A kind stands in for the text only where it says all of that.
  const isOnlyKind = understood.filter === `category=${understood.category}` && (features[0]?.properties.match?.confidence ?? 1) >= 0.5;
  const kind = isOnlyKind && !understood.near && !understood.category?.includes(",") ? understood.category : undefined;
  const begun = [...catalog.kinds.values()].filter(({ name, group }) => group !== null && ` ${name}`.toLowerCase().includes(` ${text.toLowerCase()}`));
  const kinds = [...new Set([...(kind ? [kind] : []), ...begun.map(({ id }) => id)])].slice(0, KINDS).map(kindSuggestion);
  const places = features.map((place) => {
    const { category, distance_m, layer = "places" } = place.properties;
    const detail = [distance_m !== undefined && distanceText(distance_m), describe(place)].filter(Boolean).join(" · ");
    return { category, text: title(place), detail, changes: { ...NEW_SEARCH, search: text, place: isStored(place) ? place.id : "", layer: layer === "places" ? "" : layer } };
  });
  return { list: [...kinds, ...places], meant: kind ? kinds[0].changes : undefined };
}

async function submit() {
  const text = box.value.trim();
  close();
  const signal = newest();
  // If this fails, the search itself will say why.
  const found = text ? await suggest(text, signal).catch(() => undefined) : { meant: { search: "" } };
  if (!signal.aborted) go(found?.meant ?? { ...NEW_SEARCH, search: text });
}

export function showSearchText() {
  if (document.activeElement !== box || !suggestions.length) box.value = state.get("search");
}

box.addEventListener("input", () => {
  const text = box.value.trim();
  const signal = newest();
  clearTimeout(pause);
  if (!text) return state.get("search") ? go({ search: "" }) : close();
  pause = setTimeout(() => suggest(text, signal).then(({ list }) => offer(list), () => signal.aborted || offer([])), TYPING_PAUSE_MS);
});
box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && active >= 0) go(suggestions[active].changes);
  else if (event.key === "Enter") submit();
  else if (event.key === "Escape" && suggestions.length) close();
  else if (event.key === "ArrowDown" && !suggestions.length) element("places").querySelector("tr")?.focus();
  else if (event.key === "ArrowDown") activate(Math.min(active + 1, suggestions.length - 1));
  else if (event.key === "ArrowUp") activate(Math.max(active - 1, -1));
  else return;
  event.preventDefault();
});
box.addEventListener("blur", () => {
  clearTimeout(pause);
  offer([]);
});
// The box keeps the focus, or the list would close before the click.
element("suggestions").addEventListener("mousedown", (event) => event.preventDefault());
