/** The nearest places, as rows and markers that mark each other. */
import { showDetail, title } from "./detail.js";
import { element, gridRow, make } from "./dom.js";
import { inView, map } from "./map.js";
import * as state from "./state.js";

/** @typedef {import("./api.js").Place} Place */

export const markers = L.featureGroup().addTo(map);
/** @type {Map<string, {place: Place, row: HTMLElement, marker: L.Marker}>} */
export const listed = new Map();

/** Marks a place that has no numbered marker. */
const halo = L.circleMarker([0, 0], { className: "halo", radius: 10, interactive: false });

/** @param {number} metres */
function distanceText(metres) {
  return metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(metres < 100_000 ? 1 : 0)} km`;
}

/** @param {Place} [place] none takes the mark away */
export function markPlace(place) {
  state.set({ place: place?.id ?? "" });
  for (const [id, { row, marker }] of listed) {
    row.ariaSelected = String(id === place?.id);
    marker.getElement()?.classList.toggle("selected", id === place?.id);
  }
  listed.get(place?.id ?? "")?.row.scrollIntoView({ block: "nearest" });
  halo.remove();
  if (place && !listed.has(place.id)) halo.setLatLng(inView(place.geometry.coordinates[1], place.geometry.coordinates[0])).addTo(map);
  showDetail(place, () => markPlace());
}

/** @param {Place} place */
function addPlace(place) {
  const number = String(listed.size + 1);
  const [lon, lat] = place.geometry.coordinates;
  const icon = L.divIcon({ className: "place-marker", html: make("span", {}, number), iconSize: [24, 24] });
  // The rows are the way in for the keyboard, so the markers add no stops.
  const marker = L.marker(inView(lat, lon), { icon, title: title(place), keyboard: false, riseOnHover: true });
  const tags = Object.entries(place.properties.tags).filter(([key]) => key !== "name");
  const choose = () => {
    markPlace(place);
    // On a narrow map the card spans its top.
    const card = element("detail");
    const top = card.offsetWidth > map.getSize().x / 2 ? card.offsetHeight : 0;
    map.panInside(marker.getLatLng(), { paddingTopLeft: [30, top + 30], paddingBottomRight: [30, 30] });
  };
  const row = gridRow(
    choose,
    make("td", {}, make("span", { className: "number" }, number)),
    make("td", { className: "wide" }, make("span", {}, title(place)), make("small", {}, tags.map((tag) => tag.join("=")).join(" · "))),
    make("td", { className: "amount" }, distanceText(place.properties.distance_m ?? 0)),
  );
  element("places").append(row);
  markers.addLayer(marker.on("click", () => markPlace(place)));
  listed.set(place.id, { place, row, marker });
}

/** @param {Place[]} places */
export function addPlaces(places) {
  places.forEach(addPlace);
}

export function clearPlaces() {
  listed.clear();
  markers.clearLayers();
  element("places").replaceChildren();
}
