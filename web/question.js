/** The state as parameters of the API. The list, the counts, the tiles, the download and curl all take them from here. */
import { catalog, findDataset, isTable } from "./catalog.js";
import * as state from "./state.js";
import { readDistance } from "./typed.js";

const ROUTE_RADIUS_M = 200;
export const SEARCH_MAX = 50;

/** @type {string | undefined} */
let zoneOfPlaces;

/**
 * The service knows each place's clock, and the page follows that of the first one listed.
 * @param {import("./api.js").Place[]} places
 */
export function noteTimeZone(places) {
  zoneOfPlaces = places[0]?.properties.hours?.tz ?? zoneOfPlaces;
}

export const timeZone = () => findDataset()?.tz ?? zoneOfPlaces ?? Intl.DateTimeFormat().resolvedOptions().timeZone;

/** An extract shows its points of interest until something else is asked for. */
export function category() {
  const isOpen = !["all", "tag", "q", "where", "search"].some((name) => state.getAll(name).length);
  return state.get("category") || (isOpen && !isTable() && catalog.kinds.has("poi") ? "poi" : "");
}

/** @returns {number | undefined} in metres */
export function radius() {
  if (state.get("radius")) return readDistance(state.get("radius"));
  return state.get("route") ? ROUTE_RADIUS_M : undefined;
}

/** @param {Record<string, string>} [more] */
export function filters(more = {}) {
  return state.query(["tag", "q", "where", "within", "open_at"], { category: category(), ...more });
}

/** @returns {Record<string, string>} */
export function circle() {
  return state.get("radius") ? { lat: state.get("lat"), lon: state.get("lon"), radius: String(radius()) } : {};
}

/** @param {string} text */
export function searchUrl(text, limit = SEARCH_MAX) {
  const [language] = navigator.language.split("-");
  const more = { q: text, limit: String(limit), hours_at: state.get("open_at") ? "" : "now", lang: language === "en" ? "" : language };
  return `search?${state.query(["dataset", "lat", "lon", "tag", "where", "within", "open_at"], more)}`;
}

/**
 * The request for the list. One for a route also needs the route as its body.
 * @param {number} limit
 */
export function listUrl(limit) {
  if (state.get("search")) return searchUrl(state.get("search"));
  const isRoute = Boolean(state.get("route"));
  const more = { radius: String(radius() ?? ""), limit: String(limit), hours_at: state.get("open_at") ? "" : "now" };
  return `${isRoute ? "along" : "near"}?${state.query(["dataset", "engine", ...(isRoute ? [] : ["lat", "lon"])])}&${filters(more)}`;
}
