/** The point that the answer is measured from: how it follows the person, its name, and its marks on the map. */
import { getJson } from "./api.js";
import { extractAround } from "./catalog.js";
import { make } from "./dom.js";
import { hasPanned, inView, map, pointAt, shapeInView } from "./map.js";
import * as question from "./question.js";
import * as state from "./state.js";

/** A place that somebody names takes the place of these. */
export const ANYWHERE = { route: "", within: "", bbox: "", in: "" };

const marks = L.featureGroup().addTo(map);
/** @type {{point: L.LatLng, name: string} | undefined} */
let openPlace;

/** Whether the person has chosen the point. Otherwise it goes with the map. */
export const isPinned = () => Boolean(state.get("pin"));

export const originPoint = () => inView(Number(state.get("lat")), Number(state.get("lon")));

/**
 * @param {L.LatLng} point
 * @returns {state.Changes}
 */
export const originAt = (point, name = "") => ({ ...pointAt(point), pin: "1", from: name });

/** @returns {state.Changes} */
export const originAtCentre = () => ({ ...originAt(map.getCenter()), pin: "" });

/** @param {typeof openPlace} place whose card is open */
export const noteOpenPlace = (place) => void (openPlace = place);

/**
 * Asks for something else, around what the person is looking at by now.
 * @param {state.Changes} changes
 * @param {string} [typedIn]
 */
export function askHere(changes, typedIn) {
  const hasLeft = hasPanned() && !(isPinned() && map.getBounds().contains(originPoint()));
  const origin = openPlace && !state.get("directions") ? originAt(openPlace.point, openPlace.name) : hasLeft ? originAtCentre() : {};
  state.ask({ ...(question.isRoute() ? {} : origin), ...changes }, "if-hidden", typedIn);
}

/** @returns {Promise<state.Changes>} the browser's position as the origin */
export function locate() {
  return new Promise((resolve, reject) => {
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve({ ...ANYWHERE, ...originAt(L.latLng(coords.latitude, coords.longitude), "where you are") }),
      (error) => reject(new Error(`The browser did not say where you are: ${error.message}.`)),
      { timeout: 20_000 },
    );
  });
}

/** @param {AbortSignal} signal */
async function findName(signal) {
  const dataset = extractAround()?.name;
  const url = `reverse?${state.query(["lat", "lon"], { dataset: dataset ?? "", geometry: "point" })}`;
  const page = dataset && (await getJson(url, { signal }).catch(() => undefined));
  const label = page?.features?.[0]?.properties.label.split(", ").slice(0, 2).join(", ");
  return label || `${Number(state.get("lat")).toFixed(4)}, ${Number(state.get("lon")).toFixed(4)}`;
}

let name = "";
export const originName = () => name;

export const clearOrigin = () => void marks.clearLayers();

/**
 * Marks the point and how far the question reaches from it.
 * @param {AbortSignal} signal
 * @returns {Promise<L.LatLngBounds | undefined>} that reach, if it has a limit
 */
export async function showOrigin(signal) {
  if (question.isRoute()) return clearOrigin();
  const [found, area] = await Promise.all([state.get("from") || findName(signal), question.mode() && getJson(question.areaUrl(), { signal }).catch(() => undefined)]);
  signal.throwIfAborted();
  name = found;
  clearOrigin();
  const style = { className: "reach", weight: 1.5, fillOpacity: 0.08, interactive: false };
  const radius = question.radius();
  const circle = radius ? L.circle(originPoint(), { ...style, radius }).addTo(marks) : undefined;
  const reached = area ? shapeInView(area, { style, interactive: false }).addTo(marks) : undefined;
  const dot = L.circleMarker(originPoint(), { className: "origin", pane: "origin", radius: 7, weight: 2.5, fillOpacity: 1, interactive: false }).addTo(marks);
  if (isPinned()) dot.bindTooltip(make("span", { id: "address" }, name), { className: "origin-name", permanent: true, direction: "top", offset: [0, -8] });
  return (reached ?? circle)?.getBounds();
}

map.on("moveend", () => marks.eachLayer((layer) => layer instanceof L.CircleMarker && layer.setLatLng(inView(layer.getLatLng().lat, layer.getLatLng().lng))));
