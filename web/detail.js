/** The card of one place, and its outline on the map. */
import { getJson } from "./api.js";
import { isTable, kindName, roadsAround, title } from "./catalog.js";
import { hideDirections, showDirections } from "./directions.js";
import { actionButton, distanceText, durationText, element, make, notify } from "./dom.js";
import { editButtons } from "./editor.js";
import { noRoads } from "./filters.js";
import { clock, openState, week } from "./hours.js";
import { coveredWidth, map, positionOf, settleView, shapeInView, show } from "./map.js";
import { ANYWHERE, noteOpenPlace, originAt } from "./origin.js";
import { BY_MODE } from "./parts.js";
import * as question from "./question.js";
import * as state from "./state.js";

/**
 * @typedef {import("./api.js").Place} Place
 * @typedef {{close: () => void, takesFocus: boolean, zooms: boolean, signal: AbortSignal}} Showing
 */

/** @type {Record<string, string>} */
const OSM_TYPES = { n: "node", w: "way", r: "relation" };
const MODES = { walk: "Walk", bike: "Bike", drive: "Drive" };
/** @type {Record<string, string>} the tags whose values read as they are */
const FACTS = { cuisine: "Cuisine", wheelchair: "Wheelchair", internet_access: "Internet", outdoor_seating: "Seats outside", takeaway: "Takeaway", fee: "Fee", stars: "Stars" };
const HOUSE_ZOOM = 18;
const TOWN_ZOOM = 14;

const outline = L.layerGroup().addTo(map);

/** @param {string} id */
export function itemUrl(id) {
  const collection = [state.get("dataset"), ...state.getAll("layer")].join("__");
  return `collections/${encodeURIComponent(collection)}/items/${encodeURIComponent(id)}`;
}

/**
 * @param {string} href
 * @param {string} text
 */
const link = (href, text) => make("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);

/** @param {string} value */
const linkIfWeb = (value) => (/^(https?:\/\/|www\.)\S+$/i.test(value) ? link(value.replace(/^www\./i, "https://www."), value) : value);

/**
 * @param {string} term
 * @param {...(Node | string)} value
 */
const entry = (term, ...value) => [make("dt", {}, term), make("dd", {}, ...value)];

/** @param {Place} place */
function facts(place) {
  const { tags } = place.properties;
  const [phone, website] = ["phone", "website"].map((key) => (tags[key] ?? tags[`contact:${key}`])?.split(";")[0]);
  // A table's columns are its owner's own words.
  const own = Object.entries(tags).filter(([key, value]) => value !== title(place) && !/^(phone|website|opening_hours|addr:.*)$/.test(key));
  const known = Object.keys(FACTS).filter((key) => tags[key]).map((key) => [FACTS[key], tags[key].replaceAll("_", " ").replaceAll(";", ", ").replace("wlan", "wifi")]);
  return [
    ...(phone ? entry("Phone", make("a", { href: `tel:${phone.replace(/[^+\d]/g, "")}` }, phone)) : []),
    ...(website ? entry("Website", linkIfWeb(website)) : []),
    ...(isTable() ? own : known).flatMap(([term, value]) => entry(term, linkIfWeb(value))),
  ];
}

/**
 * @param {Place} place
 * @param {AbortSignal} signal
 */
async function address({ geometry, properties: { tags } }, signal) {
  const street = [tags["addr:street"] ?? tags["addr:place"], tags["addr:housenumber"]].filter(Boolean).join(" ");
  if (tags["addr:street"] ?? tags["addr:place"]) return entry("Address", [street, tags["addr:city"]].filter(Boolean).join(", "));
  if (isTable() || state.get("layer")) return [];
  const [lon, lat] = geometry.coordinates.map(String);
  const [found] = (await getJson(`reverse?${state.query(["dataset"], { lat, lon, geometry: "point" })}`, { signal })).features;
  return found ? entry("Near", found.properties.label) : [];
}

/**
 * @param {Place} place
 * @param {AbortSignal} signal
 */
async function hours({ id, properties }, signal) {
  const { tags, hours: { tz = "UTC", state: now = "unknown", until = null } = {} } = properties;
  if (now === "unknown" && !until && !tags.opening_hours) return [];
  const days = await week(itemUrl(id), tz, signal);
  if (!days.length) return tags.opening_hours ? entry("Hours", tags.opening_hours) : [];
  const rows = days.flatMap(([day, text]) => entry(day, text));
  if (days.length > 1) rows[0].className = "today";
  return [...rows, ...(clock(tz) === clock(Intl.DateTimeFormat().resolvedOptions().timeZone) ? [] : entry("Local time", `${clock(tz).slice(11)}, ${tz}`))];
}

/** @param {Place} place */
function keepInView(place) {
  const free = map.getSize().subtract([coveredWidth(), 0]);
  const at = map.latLngToContainerPoint(positionOf(place));
  if (L.bounds(free.multiplyBy(0.15), free.multiplyBy(0.85)).contains(at)) return;
  map.panBy(at.subtract(free.divideBy(2)), { animate: false });
  settleView();
}

/**
 * A search also gives crossings, postcodes and the like, which are no rows of the dataset.
 * @param {Place} place
 */
const isStored = (place) => ["place", "house", "street", "area"].includes(place.properties.match?.level ?? "place");

/** @param {Place} place */
const isWide = (place) => ["area", "postcode"].includes(place.properties.match?.level ?? "");

export function hideCard() {
  element("detail").hidden = true;
  outline.clearLayers();
  hideDirections();
  noteOpenPlace(undefined);
}

/** @param {Place} place */
function searchNear(place) {
  // A name has found its place, and would only find it again.
  const search = question.isSearch() ? "" : state.get("search");
  state.ask({ search, ...ANYWHERE, ...originAt(positionOf(place), title(place)) }, "always");
  element("advanced-open").focus();
}

/**
 * @param {Place} place
 * @param {Showing} showing
 */
function actions(place, showing) {
  const travel = async (/** @type {string} */ directions) => {
    if (!roadsAround()) return notify(new Error(noRoads()));
    state.set({ directions });
    const shown = showCard(place, { ...showing, takesFocus: false, zooms: false });
    /** @type {HTMLElement} */ (element("detail").querySelector("[aria-pressed=true]") ?? element("detail")).focus();
    await shown;
  };
  if (state.get("directions")) {
    const modes = Object.entries(MODES).map(([mode, label]) => Object.assign(actionButton(label, () => travel(mode)), { ariaPressed: String(mode === state.get("directions")) }));
    return [...modes, actionButton("Back", () => travel(""))];
  }
  const directions = Object.assign(actionButton("Directions", () => travel(question.mode() || "walk")), { className: "on" });
  return [...(question.isRoute() ? [] : [directions]), actionButton("Search near this", () => searchNear(place)), ...(isTable() ? editButtons(place) : [])];
}

/** @param {Place} place */
function subtitle({ properties: { category, distance_m, along_m, travel_s } }) {
  const distance = distance_m !== undefined && `${distanceText(distance_m)} ${along_m === undefined ? "away" : "off the route"}`;
  return [kindName(category), travel_s === undefined ? distance : `${durationText(travel_s)} ${BY_MODE[question.mode()]}`].filter(Boolean).join(" · ");
}

/** @param {Place} place */
function source(place) {
  const [lon, lat] = place.geometry.coordinates;
  const type = !isTable() && OSM_TYPES[place.id[0]];
  const origin = type ? link(`https://www.openstreetmap.org/${type}/${place.id.slice(1)}`, "On OpenStreetMap") : `Row ${place.id}`;
  const tags = make("dl", {}, ...Object.entries(place.properties.tags).flatMap(([key, value]) => entry(key, linkIfWeb(value))));
  return [make("details", {}, make("summary", {}, "Raw tags"), tags), make("p", { className: "hint" }, `${lat}, ${lon}`, ...(isStored(place) ? [" · ", origin] : []))];
}

let turn = new AbortController();

/**
 * @param {Place} place
 * @param {Showing} showing
 */
export async function showCard(place, showing) {
  turn.abort();
  turn = new AbortController();
  const signal = AbortSignal.any([showing.signal, turn.signal]);
  const [body, known, days] = [make("div", { className: "stack" }), make("dl", { id: "facts" }, ...facts(place)), make("dl", { id: "week" })];
  hideCard();
  element("detail").replaceChildren(
    make("div", { className: "row" }, make("h2", {}, title(place)), make("button", { id: "detail-close", onclick: showing.close, ariaLabel: "Close" }, "✕")),
    make("p", {}, subtitle(place), ...openState(place.properties.hours, true).flatMap((open) => [subtitle(place) && " · ", open])),
    make("div", { className: "chips wrap" }, ...actions(place, showing)),
    body,
  );
  element("detail").hidden = false;
  element("detail").scrollTop = 0;
  noteOpenPlace({ point: positionOf(place), name: title(place) });
  if (showing.takesFocus) element("detail").focus();
  const [lon, lat] = place.geometry.coordinates;
  if (state.get("directions")) return showDirections(isStored(place) && !isWide(place) && !state.get("layer") ? place.id : `${lat},${lon}`, body, signal);

  body.append(known, days, ...source(place));
  if (showing.zooms) show(L.latLngBounds([positionOf(place)]), isWide(place) ? TOWN_ZOOM : HOUSE_ZOOM);
  else keepInView(place);
  const [where, when, whole] = await Promise.all([address(place, signal), hours(place, signal), isStored(place) ? getJson(`${itemUrl(place.id)}?geometry=shape&fields=name`, { signal }) : place]);
  signal.throwIfAborted();
  known.prepend(...where);
  days.append(...when);
  if (whole.geometry.type === "Point") return;
  const style = { className: "outline", weight: 3, fillOpacity: 0.12 };
  const shape = shapeInView(whole, { style, interactive: false, pointToLayer: (_, at) => L.circleMarker(at, { radius: 4 }) }).addTo(outline);
  if (showing.zooms && !map.getBounds().contains(shape.getBounds())) show(shape.getBounds());
}
