/** The rows of the list, and which place is chosen. */
import { getJson, latestOnly } from "./api.js";
import { icon, isTable, kindName, title } from "./catalog.js";
import { hideCard, itemUrl, showCard } from "./detail.js";
import { distanceText, durationText, element, gridRow, make, notify, oneTabStop } from "./dom.js";
import { openState } from "./hours.js";
import { addMarkers, keepMarkers, selectMarker } from "./markers.js";
import { confidence, GUESS } from "./meaning.js";
import * as state from "./state.js";

/** @typedef {import("./api.js").Place} Place */

/** @type {Map<string, HTMLElement>} the rows by their places' ids */
export const listed = new Map();
/** @type {Map<string, Place>} the answer so far. Each has a marker, and the first ones have rows. */
const answer = new Map();
/** @type {Place[]} those that a name found, though the answer may leave them out */
let named = [];
const newest = latestOnly();
/** @type {Element | null} where the focus was before the card opened */
let opener = null;

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<Place>}
 */
async function fetchPlace(id, signal) {
  const query = new URLSearchParams({ geometry: "point", fields: "tags", hours_at: state.get("open_at") || "now" });
  const place = await getJson(`${itemUrl(id)}?${query}`, { signal });
  // The collections give the tags as text.
  if (typeof place.properties.tags === "string") place.properties.tags = JSON.parse(place.properties.tags);
  return place;
}

/** Shows the place that the state names, or none. It need not be in the list. */
export async function showChosen({ takesFocus = false, zooms = false } = {}) {
  const signal = newest();
  const id = state.get("place");
  const hadFocus = element("detail").contains(document.activeElement);
  for (const [each, row] of listed) row.ariaSelected = String(each === id);
  keepMarkers((each) => answer.has(each));
  selectMarker(id);
  if (!id) {
    hideCard();
    if (hadFocus) (opener instanceof HTMLElement && opener.isConnected ? opener : element("advanced-open")).focus();
    return;
  }
  listed.get(id)?.scrollIntoView({ block: "nearest" });
  try {
    const place = answer.get(id) ?? named.find((each) => each.id === id) ?? (await fetchPlace(id, signal));
    addMarkers([place], choosePlace);
    await showCard(place, { close: closeCard, takesFocus, zooms, signal });
  } catch (error) {
    notify(/** @type {Error} */ (error));
  }
}

/**
 * @param {Place} place
 * @param {boolean} [zooms]
 */
export function choosePlace({ id, properties: { layer = "places" } }, zooms) {
  state.push({ ...state.NO_CARD, place: id, layer: layer === "places" ? "" : layer }, "card");
  opener = listed.get(id) ?? document.activeElement;
  showChosen({ takesFocus: true, zooms });
}

/** Closing is a step back, so that Back does not open the card again. */
function closeCard() {
  if (history.state === "card") return history.back();
  state.set(state.NO_CARD);
  showChosen();
}

/**
 * The second line of a row or a suggestion.
 * @param {Place} place
 */
export function describe(place) {
  const { category, tags, label } = place.properties;
  const street = [tags["addr:street"], tags["addr:housenumber"]].filter(Boolean).join(" ");
  const address = label?.split(", ").slice(place.properties.name || !category ? 0 : 1) ?? [street];
  const parts = isTable() ? Object.values(tags).slice(0, 5) : [kindName(category), street, ...address];
  return [...new Set(parts)].filter((part) => part && part !== title(place)).join(" · ");
}

/** @param {Place} place */
function rowOf(place) {
  const { category, distance_m, along_m, travel_s, travel_m, hours } = place.properties;
  const distance = distance_m === undefined ? "" : distanceText(travel_m ?? distance_m);
  const first = along_m !== undefined ? `after ${distanceText(along_m)}` : travel_s !== undefined ? durationText(travel_s) : distance;
  const more = [along_m !== undefined ? `${distance} off the route` : travel_s !== undefined && distance, describe(place)];
  const doubt = confidence(place) < GUESS ? [make("span", { className: "doubtful" }, "A guess · ")] : [];
  return gridRow(
    () => choosePlace(place),
    make("td", {}, make("span", { className: "badge" }, icon(category))),
    make("td", { className: "wide" }, make("span", {}, title(place)), make("small", {}, ...doubt, more.filter(Boolean).join(" · "))),
    make("td", { className: "amount" }, first, make("small", {}, ...openState(hours, false))),
  );
}

/** @param {Place[]} places */
export function addPlaces(places) {
  for (const place of places) answer.set(place.id, place);
  addMarkers(places, choosePlace);
}

/**
 * Gives rows to so many more of the answer, and returns whether some still have none.
 * @param {number} count
 */
export function listMore(count) {
  for (const place of [...answer.values()].slice(listed.size, listed.size + count)) {
    const row = element("places").appendChild(rowOf(place));
    row.dataset.id = place.id;
    listed.set(place.id, row);
  }
  return listed.size < answer.size;
}

/** @param {Place[]} [found] by a name */
export function clearPlaces(found = []) {
  named = found;
  listed.clear();
  answer.clear();
  keepMarkers(() => false);
  element("places").replaceChildren();
  element("results").scrollTop = 0;
  // On a phone the whole panel scrolls, and must not take a field away from under the fingers.
  if (element("advanced").hidden) element("panel").scrollTop = 0;
}

oneTabStop(element("places"));
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented && element("detail").checkVisibility() && !document.querySelector("dialog[open]")) closeCard();
});
