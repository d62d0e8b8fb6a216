/** The markers of the listed places. One that would cover another is counted on it instead. */
import { icon, title } from "./catalog.js";
import { make } from "./dom.js";
import { inView, map, positionOf } from "./map.js";

/** @typedef {import("./api.js").Place} Place */

const SIZE = 28;
const GAP = 6;

/** @type {Map<string, {marker: L.Marker, place: Place, covers: Place[]}>} */
const markers = new Map();
let selected = "";

function spread() {
  /** @type {{at: L.Point, box: HTMLElement, covers: Place[]}[]} */
  const kept = [];
  for (const [id, { marker, place, covers }] of [...markers].sort(([a], [b]) => Number(b === selected) - Number(a === selected))) {
    marker.setLatLng(inView(marker.getLatLng().lat, marker.getLatLng().lng));
    const at = map.latLngToLayerPoint(marker.getLatLng());
    const box = /** @type {HTMLElement} */ (marker.getElement());
    const cover = kept.find((other) => Math.max(Math.abs(other.at.x - at.x), Math.abs(other.at.y - at.y)) < SIZE + GAP);
    box.classList.toggle("covered", Boolean(cover));
    box.classList.toggle("selected", id === selected);
    delete box.dataset.others;
    covers.length = 0;
    if (cover) cover.box.dataset.others = String(cover.covers.push(place));
    else kept.push({ at, box, covers });
  }
}

/**
 * @param {Place[]} places that share a marker
 * @param {(place: Place) => void} choose
 */
function offer(places, choose) {
  const button = (/** @type {Place} */ place) => make("button", { className: "link", onclick: () => (map.closePopup(), choose(place)) }, title(place));
  const options = { offset: L.point(0, -8), minWidth: 140, maxHeight: Math.min(200, map.getSize().y - 110), closeButton: false, autoPan: true };
  map.openPopup(make("div", { id: "covered", className: "stack" }, ...places.map(button)), positionOf(places[0]), options);
}

/**
 * @param {Place[]} places
 * @param {(place: Place) => void} choose
 */
export function addMarkers(places, choose) {
  for (const place of places.filter(({ id }) => !markers.has(id))) {
    const picture = L.divIcon({ className: "place-marker", html: icon(place.properties.category), iconSize: [SIZE, SIZE] });
    // The rows are the way in for the keyboard, so the markers add no stops.
    const marker = L.marker(positionOf(place), { icon: picture, title: title(place), keyboard: false }).addTo(map);
    /** @type {Place[]} */
    const covers = [];
    marker.on("click", () => (covers.length ? offer([place, ...covers], choose) : choose(place)));
    markers.set(place.id, { marker, place, covers });
  }
  spread();
}

/** @param {string} id */
export function selectMarker(id) {
  selected = id;
  spread();
}

/** @param {(id: string) => boolean} keeps */
export function keepMarkers(keeps) {
  map.closePopup();
  for (const [id, { marker }] of markers) {
    if (keeps(id)) continue;
    marker.remove();
    markers.delete(id);
  }
}

map.on("moveend", spread);
