/** The map, its base layer and its view. */
import * as state from "./state.js";

const MAX_ZOOM = 19;
const DOUBLE_CLICK_MS = 300;
const PANNED_PIXELS = 40;
const OSM = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';

export const map = L.map("map", { maxZoom: MAX_ZOOM, minZoom: 1 }).setView([25, 0], 2);
L.control.scale({ imperial: false }).addTo(map);
// Regions lie between the base map and the density, so that they hide neither.
map.createPane("regions").style.zIndex = "250";
map.createPane("density").style.zIndex = "300";
// The point that is measured from stays in sight among the markers.
map.createPane("origin").style.zIndex = "620";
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
  credit = (text ?? "").replace(/[<&]/g, (mark) => `&#${mark.charCodeAt(0)};`).replace("© OpenStreetMap contributors", OSM);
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
 * Moves each line and each polygon as a whole, since one that spans the far side of the world would otherwise be torn.
 * @param {any} geometry
 * @returns {any}
 */
function geometryInView({ type, coordinates, geometries }) {
  if (geometries) return { type, geometries: geometries.map(geometryInView) };
  if (type.startsWith("Multi")) return { type, coordinates: coordinates.map((/** @type {any} */ part) => geometryInView({ type: type.slice(5), coordinates: part }).coordinates) };
  const outline = type === "Point" ? [coordinates] : type === "Polygon" ? coordinates[0] : coordinates;
  const middle = L.bounds(outline).getCenter().x;
  const shift = inView(0, middle).lng - middle;
  /** @type {(item: any) => any} */
  const move = (item) => (Array.isArray(item[0]) ? item.map(move) : [item[0] + shift, item[1]]);
  return { type, coordinates: move(coordinates) };
}

/**
 * A feature's shape on that copy.
 * @param {{geometry: any}} feature
 * @param {L.GeoJSONOptions} options
 */
export const shapeInView = ({ geometry }, options) => L.geoJSON(geometryInView(geometry), options);

/** @param {L.LatLng} point */
export const pointAt = (point) => ({ lat: Math.max(-90, Math.min(90, point.lat)).toFixed(6), lon: point.wrap().lng.toFixed(6) });

let settledAt = map.getCenter();

/** Notes that the page has put the map where it is, or has asked about it there. */
export function settleView() {
  settledAt = map.getCenter();
  map.fire("settle");
}

/** Whether the person has moved the map since. */
export const hasPanned = () => map.latLngToContainerPoint(settledAt).distanceTo(map.getSize().divideBy(2)) > PANNED_PIXELS;

/** The width of the map that an open card hides. */
export function coveredWidth() {
  const card = /** @type {HTMLElement | null} */ (document.querySelector(".card:not([hidden])"));
  return card && getComputedStyle(card).position !== "fixed" ? card.offsetWidth : 0;
}

/** @param {L.LatLngBounds} bounds */
export function show(bounds, maxZoom = 17) {
  if (!bounds.isValid()) return;
  const margin = Math.min(40, map.getSize().y / 12);
  map.fitBounds(bounds, { paddingTopLeft: [30, margin], paddingBottomRight: [30 + coveredWidth(), margin], maxZoom, animate: false });
  settleView();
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
  settleView();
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
