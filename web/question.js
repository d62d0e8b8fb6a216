/** The one question as parameters of the API. The list, the map, the counts, the download and curl all take them from here. */
import { catalog, findDataset, isTable, kindName, roadsAround } from "./catalog.js";
import * as state from "./state.js";
import { readDistance } from "./typed.js";

/**
 * What the service has made of the text in the box.
 * @typedef {object} Meaning
 * @property {URLSearchParams} filter gives all that the text asks for
 * @property {boolean} isName so the list is a search's own, and the filter only stands in for that
 * @property {boolean} isAddress or a street or a town, which have no hours
 */

const ROUTE_RADIUS_M = 200;
export const SEARCH_MAX = 50;
export const MINUTES = "15";

/** @type {Meaning | undefined} */
let meaning;
/** @type {string | undefined} */
let zoneOfPlaces;

/** @param {Meaning | undefined} read */
export const setMeaning = (read) => void (meaning = read);

/** @param {import("./api.js").Place[]} places the page follows the clock of the first */
export function noteTimeZone(places) {
  zoneOfPlaces = places[0]?.properties.hours?.tz ?? zoneOfPlaces;
}

export const timeZone = () => findDataset()?.tz ?? zoneOfPlaces ?? "UTC";

export const isRoute = () => Boolean(state.get("route"));
export const isSearch = () => Boolean(meaning?.isName) && !isRoute();
export const mode = () => (isRoute() ? "" : state.get("travel"));
export const minutes = () => state.get("minutes") || MINUTES;
export const isAddress = () => Boolean(meaning?.isAddress);
export const openAt = () => (isAddress() ? "" : state.get("open_at"));

/** An extract shows its points of interest until something else is asked for. */
export const isOnlyPois = () => !["all", "category", "q", "search"].some(state.get) && !isTable() && catalog.kinds.has("poi");

/** What is asked for, in a few words. */
export function subject() {
  if (state.get("search")) return `“${state.get("search")}”`;
  return isOnlyPois() ? "Points of interest" : kindName(state.get("category"));
}

/** @returns {number | undefined} in metres */
export function radius() {
  if (state.get("radius")) return readDistance(state.get("radius"));
  return isRoute() ? ROUTE_RADIUS_M : undefined;
}

/** Both may have a condition, and then the person's own stands first, in brackets. */
export const joinsConditions = () => Boolean(state.get("where") && meaning?.filter.has("where"));

/**
 * What is asked, and when and in which area.
 * @param {Record<string, string>} [more]
 */
export function filters(more = {}) {
  const query = state.query(["tag", "q", "where", "within", "bbox"], { category: isOnlyPois() ? "poi" : state.get("category"), open_at: openAt(), ...more });
  for (const [name, value] of meaning?.filter ?? []) {
    if (name === "tag") query.append(name, value);
    else query.set(name, name === "where" && joinsConditions() ? `(${state.get("where")}) AND (${value})` : value);
  }
  return query;
}

/** @returns {Record<string, string>} */
const point = () => ({ lat: state.get("lat"), lon: state.get("lon") });

/** @returns {Record<string, string>} a table borrows the roads of an extract */
export const network = () => (isTable() && roadsAround() ? { network: String(roadsAround()?.name) } : {});

/** @returns {Record<string, string>} */
const journey = () => (mode() ? { travel: mode(), minutes: minutes(), ...network() } : {});

/** @returns {Record<string, string>} how far from the point the places may be */
export function reach() {
  const limits = { ...(state.get("radius") && { radius: String(radius()) }), ...journey() };
  return Object.keys(limits).length ? { ...point(), ...limits } : {};
}

/** Only the local index knows the roads. */
export const engine = () => (mode() ? "" : state.get("engine"));

/** @param {Record<string, string>} more */
export const countUrl = (more) => `count?${filters({ dataset: state.get("dataset"), ...reach(), ...more })}`;

export const areaUrl = () => `isochrone?${state.query(["dataset"], { ...point(), ...journey() })}`;

function language() {
  const [code] = navigator.language.split("-");
  return code === "en" ? "" : code;
}

/**
 * The request that tells what a text means. Nothing narrows it.
 * @param {string} text
 */
export function readingUrl(text, limit = SEARCH_MAX) {
  return `search?${state.query(["dataset"], { ...point(), q: text, limit: String(limit), hours_at: "now", lang: language(), ...network() })}`;
}

/**
 * The request for the list. One for a route also needs the route as its body.
 * @param {number} limit
 */
export function listUrl(limit) {
  const common = { dataset: state.get("dataset"), hours_at: openAt() ? "" : "now", radius: String(radius() ?? "") };
  if (isRoute()) return `along?${filters({ ...common, engine: engine(), limit: String(limit) })}`;
  const fromHere = { ...common, ...point(), ...journey() };
  if (!isSearch()) return `near?${filters({ ...fromHere, engine: engine(), limit: String(limit) })}`;
  const query = filters({ ...fromHere, limit: String(SEARCH_MAX), lang: language() });
  query.set("q", state.get("search"));
  return `search?${query}`;
}
