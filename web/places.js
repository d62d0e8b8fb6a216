/** The rows of the list, and which place is chosen. */
import { getJson, latestOnly } from "./api.js";
import { icon, isTable, kindName, title } from "./catalog.js";
import { hideCard, itemUrl, showCard } from "./detail.js";
import { distanceText, element, gridRow, make, oneTabStop, say } from "./dom.js";
import { openState } from "./hours.js";
import { addMarkers, keepMarkers, selectMarker } from "./markers.js";
import * as state from "./state.js";

/** @typedef {import("./api.js").Place} Place */

/** @type {Map<string, {place: Place, row: HTMLElement}>} */
export const listed = new Map();
const newest = latestOnly();
/** @type {Element | null} where the focus was before the card opened */
let opener = null;

/** Shows the place that the state names, or none. It need not be in the list. */
export async function showChosen(takesFocus = false) {
  const signal = newest();
  const id = state.get("place");
  for (const [each, { row }] of listed) row.ariaSelected = String(each === id);
  keepMarkers((each) => listed.has(each));
  selectMarker(id);
  if (!id) return hideCard();
  listed.get(id)?.row.scrollIntoView({ block: "nearest" });
  try {
    const query = new URLSearchParams({ geometry: "point", fields: "tags", hours_at: state.get("open_at") || "now" });
    const place = listed.get(id)?.place ?? (await getJson(`${itemUrl(id)}?${query}`, { signal }));
    // The collections give the tags as text.
    if (typeof place.properties.tags === "string") place.properties.tags = JSON.parse(place.properties.tags);
    addMarkers([place], choosePlace);
    await showCard(place, closeCard, takesFocus, signal);
  } catch (error) {
    say("status", error);
  }
}

/** @param {string} id */
export function choosePlace(id) {
  const layer = listed.get(id)?.place.properties.layer ?? (id === state.get("place") ? state.get("layer") : "");
  state.set({ place: id, layer: layer === "places" ? "" : layer });
  opener = listed.get(id)?.row ?? document.activeElement;
  showChosen(true);
}

function closeCard() {
  const next = opener?.isConnected ? opener : (listed.get(state.get("place"))?.row ?? element("search"));
  state.set({ place: "", layer: "" });
  showChosen();
  if (next instanceof HTMLElement) next.focus();
}

/**
 * The second line of a row or a suggestion.
 * @param {Place} place
 */
export function describe(place) {
  const { category, tags, label } = place.properties;
  const street = [tags["addr:street"], tags["addr:housenumber"]].filter(Boolean).join(" ");
  const parts = isTable() ? Object.values(tags).slice(0, 4) : [kindName(category), ...(label?.split(", ") ?? [street])];
  return [...new Set(parts)].filter((part) => part && part !== title(place)).join(" · ");
}

/** @param {Place} place */
function rowOf(place) {
  const { category, distance_m, along_m, hours } = place.properties;
  const distance = distance_m === undefined ? "" : distanceText(distance_m);
  const detour = along_m === undefined ? "" : `${distance} off the route`;
  return gridRow(
    () => choosePlace(place.id),
    make("td", {}, make("span", { className: "badge" }, icon(category))),
    make("td", { className: "wide" }, make("span", {}, title(place)), make("small", {}, [describe(place), detour].filter(Boolean).join(" · "))),
    make("td", { className: "amount" }, along_m === undefined ? distance : `after ${distanceText(along_m)}`, make("small", {}, ...openState(hours, false))),
  );
}

/** @param {Place[]} places */
export function addPlaces(places) {
  for (const place of places) listed.set(place.id, { place, row: element("places").appendChild(rowOf(place)) });
  addMarkers(places, choosePlace);
}

export function clearPlaces() {
  listed.clear();
  keepMarkers(() => false);
  element("places").replaceChildren();
  element("results").scrollTop = 0;
}

oneTabStop(element("places"));
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented && !element("detail").hidden && !document.querySelector("dialog[open]")) closeCard();
});
