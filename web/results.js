/** Asks the current question, and shows its answer or what was wrong with it. */
import { getJson, latestOnly } from "./api.js";
import { findDataset, isTable, kindName, loadKinds } from "./catalog.js";
import { showChips } from "./chips.js";
import { hideDensity, showDensity } from "./density.js";
import { element, make, say, several } from "./dom.js";
import { showFault, showFilters } from "./filters.js";
import { inView, map, positionOf, show, showPoints } from "./map.js";
import { addPlaces, clearPlaces, listed, showChosen } from "./places.js";
import * as question from "./question.js";
import { shadeRegions } from "./regions.js";
import { drawRoute, routeBody } from "./route.js";
import * as state from "./state.js";
import { offerDownload } from "./takeaway.js";

/** @typedef {import("./api.js").Place} Place */

const PAGE = 20;
const ROUTE_PAGE = 10_000;

const origin = L.featureGroup().addTo(map);
const newest = latestOnly();
/** @type {Place[]} those that have come, and are not in the list yet */
let waiting = [];
let nextUrl = "";
/** @type {state.Changes | undefined} a filter that gives every match of a search that was cut short */
let everyMatch;
let asking = newest();

/**
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<Place[]>}
 */
async function fetchPage(url, signal) {
  const start = performance.now();
  const page = await getJson(url, url.startsWith("along") ? { signal, method: "POST", body: routeBody() } : { signal });
  say(`time-${page.engine}`, `${Math.max(1, Math.round(performance.now() - start))} ms`);
  say("engine-used", `${page.engine} engine`);
  // Only its query, since behind a proxy the link may name another origin than the page has.
  nextUrl = page.links?.length ? `${url.split("?")[0]}${new URL(page.links[0].href).search}` : "";
  const [lon, lat] = page.features[0]?.geometry.coordinates.map(String) ?? [];
  question.noteTimeZone(page.features);
  const filter = new URLSearchParams(page.understood?.filter);
  const narrowing = Object.fromEntries([...filter.keys()].map((name) => [name, filter.getAll(name)]));
  const isCut = page.understood && page.features.length === question.SEARCH_MAX;
  everyMatch = isCut ? { search: "", ...(page.understood.filter ? { ...narrowing, lat, lon } : { q: state.get("search") }) } : undefined;
  return page.features;
}

function listMore() {
  addPlaces(waiting.splice(0, PAGE));
  element("more").hidden = !waiting.length && !nextUrl;
  element("every-match").hidden = !everyMatch;
}

/** @param {AbortSignal} signal */
async function drawOrigin(signal) {
  const point = inView(Number(state.get("lat")), Number(state.get("lon")));
  const dot = L.circleMarker(point, { className: "origin", radius: 7, weight: 2.5, fillOpacity: 1, interactive: false }).addTo(origin);
  const radius = !state.get("search") && question.radius();
  if (radius) L.circle(point, { className: "radius-circle", radius, weight: 1.5, fillOpacity: 0.06, interactive: false }).addTo(origin);
  if (isTable()) return "";
  const [found] = (await getJson(`reverse?${state.query(["dataset", "lat", "lon"], { geometry: "point" })}`, { signal })).features;
  const label = found?.properties.label ?? "";
  if (label && !state.get("place") && !state.get("search") && state.get("pin")) {
    dot.bindTooltip(make("span", { id: "address" }, label), { permanent: true, direction: "top", offset: [0, -8] });
  }
  return label;
}

/**
 * @param {AbortSignal} signal
 * @param {Promise<string>} address of the point
 */
async function describeMatches(signal, address) {
  if (state.get("search") || state.get("route")) {
    const all = [...[...listed.values()].map(({ place }) => place), ...waiting];
    const what = state.get("search") ? `for “${state.get("search")}”` : `within ${question.radius()} m of the route`;
    say("status", all.length ? `${nextUrl ? "Over " : everyMatch ? "The best " : ""}${several(all.length, "place")} ${what}.` : `Nothing was found ${what}.`);
    return offerDownload(nextUrl ? undefined : all.length);
  }
  const more = { dataset: state.get("dataset"), engine: "local", ...question.circle() };
  const [{ count }, label] = await Promise.all([getJson(`count?${question.filters(more)}`, { signal }), address]);
  const kind = state.get("category") && kindName(state.get("category"));
  const from = label || `${Number(state.get("lat")).toFixed(4)}, ${Number(state.get("lon")).toFixed(4)}`;
  const matches = `${kind ? `${kind}: ` : ""}${several(count, "place")}${state.get("radius") ? " in the circle" : ""}`;
  say("status", count ? `${matches}, by distance from ${from}.` : `No place matches near ${from}.`);
  offerDownload(count);
}

/** @param {state.Fit} fit */
function bringIntoView(fit) {
  const points = [...listed.values()].map(({ place }) => positionOf(place));
  const chosen = listed.get(state.get("place"));
  if (fit === "never" || state.get("route")) return;
  if (state.get("search")) {
    if (chosen) showPoints([positionOf(chosen.place)]);
    else if (points.length) showPoints(points.slice(0, 3));
  } else if (state.get("radius") && fit === "always") show(origin.getBounds());
  else if (fit === "always" || points.slice(0, 1).some((point) => !map.getBounds().contains(point))) {
    showPoints([inView(Number(state.get("lat")), Number(state.get("lon"))), ...points.slice(0, fit === "always" ? PAGE : 5)]);
  }
}

function clear() {
  clearPlaces();
  origin.clearLayers();
  element("results").ariaBusy = "false";
}

/** @param {state.Fit} fit */
export async function showAnswer(fit) {
  const signal = (asking = newest());
  element("more").hidden = element("retry").hidden = element("every-match").hidden = true;
  element("results").ariaBusy = "true";
  say("status", "Searching…");
  offerDownload(0);
  showFault();
  try {
    await loadKinds(signal);
    showChips();
    showFilters();
    drawRoute(fit !== "never");
    waiting = await fetchPage(question.listUrl(state.get("route") ? ROUTE_PAGE : PAGE), signal);
    clear();
    listMore();
    const address = state.get("route") ? Promise.resolve("") : drawOrigin(signal).catch(() => "");
    bringIntoView(fit);
    showChosen(Boolean(state.get("search")));
    const dataset = findDataset();
    if (dataset && !state.get("search") && !state.get("route")) showDensity(dataset, question.filters());
    else hideDensity();
    shadeRegions();
    await describeMatches(signal, address);
  } catch (error) {
    if (signal.aborted) return;
    clear();
    hideDensity();
    state.set({ place: "" });
    showChosen();
    shadeRegions();
    const isBesideField = showFault(/** @type {Error} */ (error));
    say("status", isBesideField ? "Mend the marked field to see places." : error);
    element("retry").hidden = isBesideField;
  }
}

/** Stops asking, since there is no dataset. */
export function showNothing() {
  newest();
  clear();
  hideDensity();
  state.set({ place: "" });
  showChosen();
}

map.on("moveend", () => origin.eachLayer((layer) => layer instanceof L.CircleMarker && layer.setLatLng(inView(layer.getLatLng().lat, layer.getLatLng().lng))));
element("every-match").addEventListener("click", () => state.ask(everyMatch ?? {}));
element("more").addEventListener("click", async () => {
  const [url, first] = [nextUrl, listed.size];
  try {
    if (!waiting.length) {
      nextUrl = ""; // a second click must not fetch the same page
      if (!url) return;
      waiting = await fetchPage(url, asking);
    }
    listMore();
    [...listed.values()][first]?.row.focus();
  } catch (error) {
    if (!nextUrl) nextUrl = url;
    say("status", error);
  }
});
