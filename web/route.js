/** Drawing or opening a route. A short one is in the URL, and a long one stays in the tab. */
import { element, notify, oneTabStop, say } from "./dom.js";
import { showMore } from "./filters.js";
import { inView, map, show } from "./map.js";
import { readRoute } from "./route_file.js";
import * as state from "./state.js";

const URL_CHARACTERS_MAX = 4000;
const KEPT = "kept-";

/** @type {Map<string, string>} */
const longRoutes = new Map();
const line = L.polyline([], { className: "route", weight: 5, opacity: 0.75, interactive: false }).addTo(map);
const ends = L.layerGroup().addTo(map);

export const isDrawing = () => !element("route-tools").hidden;

function positions() {
  const name = state.get("route");
  const text = name.startsWith(KEPT) ? (longRoutes.get(name) ?? sessionStorage.getItem(name)) : name;
  if (text === null) throw new Error("This route was too long for a link. Drop its file on the page again.");
  return text ? text.split("~").map((pair) => pair.split("_").map(Number)) : [];
}

export const routeBody = () => JSON.stringify({ type: "LineString", coordinates: positions() });

/**
 * @param {number[][]} route
 * @param {state.Fit} fit
 */
function setRoute(route, fit) {
  const text = route.map((position) => position.map((degrees) => Number(degrees.toFixed(6))).join("_")).join("~");
  const name = text.length > URL_CHARACTERS_MAX ? `${KEPT}${Date.now()}` : text;
  if (name !== text) {
    longRoutes.set(name, text);
    try {
      sessionStorage.setItem(name, text);
    } catch {
      // The browser has no room, so the route lasts until a reload.
    }
  }
  say("route-error", "");
  state.ask({ route: name }, fit, isDrawing() ? "route" : undefined);
}

/** @param {boolean} fit */
export function drawRoute(fit) {
  let last = map.getCenter().lng;
  line.setLatLngs(positions().map(([lon, lat]) => {
    const point = inView(lat, lon, last);
    last = point.lng;
    return point;
  }));
  const points = /** @type {L.LatLng[]} */ (line.getLatLngs());
  ends.clearLayers();
  for (const [point, label] of /** @type {const} */ ([[points[0], "Start"], [points.slice(1).at(-1), "End"]])) {
    if (!point) continue;
    const dot = L.circleMarker(point, { className: "route-end", pane: "origin", radius: 6, weight: 3, fillOpacity: 1, interactive: false });
    dot.addTo(ends).bindTooltip(label, { className: "origin-name", permanent: true, direction: "top", offset: [0, -8] });
  }
  if (fit && !line.isEmpty() && !isDrawing()) show(line.getBounds());
}

/** @param {L.LatLng} point */
export const extendRoute = (point) => setRoute([...positions(), [point.wrap().lng, point.lat]], "never");

/** @param {boolean} drawing */
export function setDrawing(drawing) {
  element("route-tools").hidden = !drawing;
}

/**
 * @param {File} file
 * @returns {Promise<boolean>} whether it is meant as a route, as opposed to places
 */
export async function openRoute(file) {
  const lines = await readRoute(file).catch((error) => say("route-error", error));
  if (!lines) return true;
  if (!lines.length) return false;
  setDrawing(false);
  setRoute(lines.flat(), "always");
  if (lines.length > 1) notify(`The file's ${lines.length} tracks are joined in their order.`);
  return true;
}

oneTabStop(element("route-buttons"));
element("route-draw").addEventListener("click", () => {
  showMore(false);
  setDrawing(true);
  element("route-done").focus();
});
element("route-add").addEventListener("click", () => extendRoute(map.getCenter()));
element("route-undo").addEventListener("click", () => setRoute(positions().slice(0, -1), "never"));
element("route-open").addEventListener("click", () => element("route-file").click());
element("route-done").addEventListener("click", () => {
  setDrawing(false);
  element("advanced-open").focus();
});
element("route-file").addEventListener("change", async () => {
  const [file] = element("route-file").files ?? [];
  if (file && !(await openRoute(file))) say("route-error", new Error(`${file.name} is no route. Choose a GPX, KML or GeoJSON file that has a line and no places.`));
  element("route-file").value = "";
});
