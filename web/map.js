/** The map, its base layer and its view. */
import * as state from "./state.js";

const MAX_ZOOM = 19;
const OSM = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';

export const map = L.map("map", { maxZoom: MAX_ZOOM, minZoom: 1 }).setView([25, 0], 2);
L.control.scale({ imperial: false }).addTo(map);
// Regions lie between the base map and the density, so that they hide neither.
map.createPane("regions").style.zIndex = "250";
map.createPane("density").style.zIndex = "300";
L.DomUtil.addClass(/** @type {HTMLElement} */ (map.getPane("density")), "leaflet-tile-pane");

const baseUrl = document.querySelector("meta[name=tile-url]")?.getAttribute("content");
if (baseUrl) {
  const attribution = baseUrl.includes("openstreetmap") ? OSM : undefined;
  L.tileLayer(baseUrl, { maxZoom: MAX_ZOOM, className: "base-map", attribution }).addTo(map);
}

let credit = "";

/** @param {string | null | undefined} text the dataset's attribution */
export function setCredit(text) {
  map.attributionControl.removeAttribution(credit);
  credit = text?.includes("OpenStreetMap") ? OSM : (text ?? "").replace(/[<&]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  map.attributionControl.addAttribution(credit);
}

/**
 * A position on the copy of the world that is in view.
 * @param {number} lat
 * @param {number} lon
 */
export function inView(lat, lon) {
  return L.latLng(lat, lon + 360 * Math.round((map.getCenter().lng - lon) / 360));
}

/** @param {L.LatLngBounds} bounds */
export function show(bounds) {
  if (bounds.isValid()) map.fitBounds(bounds, { padding: [30, 30], maxZoom: 17, animate: false });
}

/** @param {number[]} box west beyond east crosses the antimeridian */
export function showBox([west, south, east, north]) {
  show(L.latLngBounds([south, west], [north, east < west ? east + 360 : east]));
}

/** Goes to the view in the URL, if it has one, and from then on keeps it there. */
export function followView() {
  const [zoom, lat, lon] = state.get("view").split("/").map(parseFloat);
  const given = [zoom, lat, lon].every(Number.isFinite);
  if (given) map.setView([lat, lon], zoom, { animate: false });
  map.on("moveend", () => {
    const centre = map.getCenter().wrap();
    state.set({ view: `${map.getZoom()}/${centre.lat.toFixed(5)}/${centre.lng.toFixed(5)}` });
  });
  return given;
}
