/** The map, its base layer and its view. */
import * as state from "./state.js";

const MAX_ZOOM = 19;
const DOUBLE_CLICK_MS = 300;
const OSM = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';

export const map = L.map("map", { maxZoom: MAX_ZOOM, minZoom: 1 }).setView([25, 0], 2);
L.control.scale({ imperial: false }).addTo(map);
// Regions lie between the base map and the density, so that they hide neither.
map.createPane("regions").style.zIndex = "250";
map.createPane("density").style.zIndex = "300";
L.DomUtil.addClass(/** @type {HTMLElement} */ (map.getPane("density")), "leaflet-tile-pane");

/** @param {(isMissing: boolean) => void} report called when it is known whether the base map loads */
export function addBaseMap(report) {
  const url = document.querySelector("meta[name=tile-url]")?.getAttribute("content");
  if (!url) return report(true);
  const attribution = url.includes("openstreetmap") ? OSM : undefined;
  // A firewall may drop the requests, so that they never fail.
  const patience = setTimeout(() => report(true), 3000);
  const layer = L.tileLayer(url, { maxZoom: MAX_ZOOM, className: "base-map", attribution }).addTo(map);
  layer.on("tileerror tileload", ({ type }) => {
    clearTimeout(patience);
    report(type === "tileerror");
  });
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
export function inView(lat, lon, centre = map.getCenter().lng) {
  return L.latLng(lat, lon + 360 * Math.round((centre - lon) / 360));
}

/** @param {import("./api.js").Place} place */
export const positionOf = ({ geometry: { coordinates: [lon, lat] } }) => inView(lat, lon);

/**
 * A shape on that copy.
 * @param {any} geojson
 * @param {L.GeoJSONOptions} options
 */
export const shapeInView = (geojson, options) => L.geoJSON(geojson, { ...options, coordsToLatLng: ([lon, lat]) => inView(lat, lon) });

/** @param {L.LatLng} point */
export const pointAt = (point) => ({ lat: Math.max(-90, Math.min(90, point.lat)).toFixed(6), lon: point.wrap().lng.toFixed(6) });

/** @param {L.LatLngBounds} bounds */
export function show(bounds) {
  if (bounds.isValid()) map.fitBounds(bounds, { padding: [30, 30], maxZoom: 17, animate: false });
}

/** @param {L.LatLng[]} points */
export const showPoints = (points) => show(L.latLngBounds(points.map(({ lat, lng }) => inView(lat, lng, points[0].lng))));

/** @param {number[]} box west beyond east crosses the antimeridian */
export function showBox([west, south, east, north]) {
  show(L.latLngBounds([south, west], [north, east < west ? east + 360 : east]));
}

/** Goes to the view in the URL, and returns whether it has one. */
export function restoreView() {
  const [zoom, lat, lon] = state.get("view").split("/").map(parseFloat);
  const given = [zoom, lat, lon].every(Number.isFinite);
  if (given) map.setView([lat, lon], zoom, { animate: false });
  return given;
}

/** @param {(point: L.LatLng) => void} handle not called for the clicks of a double click, which zooms */
export function onSingleClick(handle) {
  /** @type {number[]} */
  const timers = [];
  map.on("click", (event) => timers.push(setTimeout(() => handle(event.latlng), DOUBLE_CLICK_MS)));
  map.on("dblclick", () => timers.splice(0).slice(-2).forEach(clearTimeout));
}

map.on("moveend", () => {
  const centre = map.getCenter().wrap();
  state.set({ view: `${map.getZoom()}/${centre.lat.toFixed(5)}/${centre.lng.toFixed(5)}` });
});
