/** The markers of the listed places. One that would cover another is counted on it instead. */
import { icon, title } from "./catalog.js";
import { inView, map, positionOf } from "./map.js";

const SIZE = 28;
const GAP = 6;

/** @type {Map<string, L.Marker>} */
const markers = new Map();
let selected = "";

function spread() {
  /** @type {{at: L.Point, box: HTMLElement}[]} */
  const kept = [];
  for (const [id, marker] of [...markers].sort(([a], [b]) => Number(b === selected) - Number(a === selected))) {
    marker.setLatLng(inView(marker.getLatLng().lat, marker.getLatLng().lng));
    const at = map.latLngToLayerPoint(marker.getLatLng());
    const box = /** @type {HTMLElement} */ (marker.getElement());
    const cover = kept.find((other) => Math.max(Math.abs(other.at.x - at.x), Math.abs(other.at.y - at.y)) < SIZE + GAP);
    box.classList.toggle("covered", Boolean(cover));
    box.classList.toggle("selected", id === selected);
    delete box.dataset.others;
    if (cover) cover.box.dataset.others = String(Number(cover.box.dataset.others ?? 0) + 1);
    else kept.push({ at, box });
  }
}

/**
 * @param {import("./api.js").Place[]} places
 * @param {(id: string) => void} choose
 */
export function addMarkers(places, choose) {
  for (const place of places.filter(({ id }) => !markers.has(id))) {
    const picture = L.divIcon({ className: "place-marker", html: icon(place.properties.category), iconSize: [SIZE, SIZE] });
    // The rows are the way in for the keyboard, so the markers add no stops.
    const marker = L.marker(positionOf(place), { icon: picture, title: title(place), keyboard: false }).addTo(map);
    marker.on("click", () => {
      if (marker.getElement()?.dataset.others && map.getZoom() < 18) map.setView(marker.getLatLng(), map.getZoom() + 2);
      else choose(place.id);
    });
    markers.set(place.id, marker);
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
  for (const [id, marker] of markers) {
    if (keeps(id)) continue;
    marker.remove();
    markers.delete(id);
  }
}

map.on("moveend", spread);
