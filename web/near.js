/** Asks /near, and shows the answer, its time, or what was wrong with the question. */
import { getJson, latestOnly, Problem } from "./api.js";
import { element, make, say, several } from "./dom.js";
import { inView, map, show } from "./map.js";
import { addPlaces, clearPlaces, listed, markers, markPlace } from "./places.js";
import * as state from "./state.js";

const PAGE = 20;
/** @type {Record<string, number>} */
const UNITS = { km: 1000, mi: 1609.344 };

const origin = L.featureGroup().addTo(map);
const newest = latestOnly();
let nextUrl = "";
let asking = newest();

/** @param {Record<string, string>} more */
export const nearUrl = (more) => `near?${state.query(["dataset", "lat", "lon", "radius", ...state.FILTERS, "engine"], more)}`;

/** @param {unknown} [error] */
function showSyntaxError(error) {
  const position = error instanceof Problem ? error.position : undefined;
  element("where").ariaInvalid = String(position !== undefined);
  if (position === undefined) return element("where-error").replaceChildren();
  const characters = [...state.get("where"), " "];
  const [before, after] = [characters.slice(0, position - 1), characters.slice(position, -1)];
  const text = make("code", {}, before.join(""), make("mark", {}, characters[position - 1]), after.join(""));
  element("where-error").replaceChildren(text);
}

function drawOrigin() {
  const point = inView(Number(state.get("lat")), Number(state.get("lon")));
  const radius = state.get("radius");
  origin.addLayer(L.circleMarker(point, { className: "origin", radius: 5, fillOpacity: 1, interactive: false }));
  if (!radius) return;
  const metres = parseFloat(radius) * (UNITS[radius.slice(-2)] ?? 1);
  origin.addLayer(L.circle(point, { className: "radius-circle", radius: metres, weight: 1.5, fillOpacity: 0.06, interactive: false }));
}

/**
 * @param {string} url
 * @param {AbortSignal} signal
 */
async function fetchPage(url, signal) {
  const start = performance.now();
  const page = await getJson(url, { signal });
  say(`time-${page.engine}`, `${Math.max(1, Math.round(performance.now() - start))} ms`);
  say("engine-used", `${page.engine} engine`);
  // Only its query, since behind a proxy the link may name another origin than the page has.
  nextUrl = page.links.length ? `near${new URL(page.links[0].href).search}` : "";
  element("more").hidden = !nextUrl;
  return /** @type {import("./api.js").Place[]} */ (page.features);
}

/** @param {AbortSignal} signal */
async function describeMatches(signal) {
  const circle = state.get("radius") ? ["lat", "lon", "radius"] : [];
  const { count } = await getJson(`count?${state.query(["dataset", ...circle, ...state.FILTERS], { engine: "local" })}`, { signal });
  say("status", count ? `${several(count, "place")}${circle.length ? " in the circle" : ""}. Click the map to ask there.` : "No place matches.");
}

/** @param {AbortSignal} signal */
async function restoreMark(signal) {
  const id = state.get("place");
  const url = `collections/${state.get("dataset")}/items/${encodeURIComponent(id)}`;
  const place = id ? (listed.get(id)?.place ?? (await getJson(url, { signal }))) : undefined;
  if (id === state.get("place")) markPlace(place);
}

/**
 * @param {"always" | "if-hidden" | "never"} fit when to move the map to the answer
 * @returns {Promise<boolean>} whether the question was sound, and is still the newest
 */
export async function askNear(fit) {
  const signal = (asking = newest());
  element("more").hidden = true;
  const outcome = await fetchPage(nearUrl({ limit: String(PAGE) }), signal).catch((error) => /** @type {Error} */ (error));
  if (signal.aborted) return false;
  clearPlaces();
  origin.clearLayers();
  showSyntaxError(outcome);
  if (outcome instanceof Error) {
    markPlace();
    say("status", outcome);
    return false;
  }
  drawOrigin();
  addPlaces(outcome);
  const [nearest] = listed.values();
  if (fit === "always" || (fit === "if-hidden" && nearest && !map.getBounds().contains(nearest.marker.getLatLng()))) {
    show(origin.getBounds().extend(markers.getBounds()));
  }
  Promise.all([describeMatches(signal), restoreMark(signal)]).catch((error) => say("status", error));
  return true;
}

element("more").addEventListener("click", () => {
  const url = nextUrl;
  nextUrl = ""; // a second click must not fetch the same page
  if (!url) return;
  fetchPage(url, asking).then(addPlaces, (error) => {
    if (error.name !== "AbortError") nextUrl = url;
    say("status", error);
  });
});
