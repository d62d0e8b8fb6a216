/** The card of one place, and its outline on the map. */
import { getJson } from "./api.js";
import { isTable, kindName, title } from "./catalog.js";
import { distanceText, element, make } from "./dom.js";
import { chosenDay, clock, hoursOfDay, openState } from "./hours.js";
import { map, positionOf, shapeInView } from "./map.js";
import * as state from "./state.js";

/** @typedef {import("./api.js").Place} Place */

/** @type {Record<string, string>} */
const OSM_TYPES = { n: "node", w: "way", r: "relation" };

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
function contacts({ properties: { tags } }) {
  const [phone, website] = ["phone", "website"].map((key) => (tags[key] ?? tags[`contact:${key}`])?.split(";")[0]);
  return [
    ...(phone ? entry("Phone", make("a", { href: `tel:${phone.replace(/[^+\d]/g, "")}` }, phone)) : []),
    ...(website ? entry("Website", linkIfWeb(website)) : []),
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
async function hours({ id, properties: { tags } }, signal) {
  if (!tags.opening_hours) return [];
  const text = await hoursOfDay(itemUrl(id), signal);
  return text ? entry(clock().startsWith(chosenDay()) ? "Today" : chosenDay(), text) : entry("Hours", tags.opening_hours);
}

/** @param {Place} place */
function keepInView(place) {
  const card = element("detail");
  const covered = getComputedStyle(card).position === "fixed" ? 0 : card.offsetWidth;
  const free = map.getSize().subtract([covered, 0]);
  const at = map.latLngToContainerPoint(positionOf(place));
  if (!L.bounds(free.multiplyBy(0.15), free.multiplyBy(0.85)).contains(at)) map.panBy(at.subtract(free.divideBy(2)), { animate: false });
}

/**
 * A search also gives crossings, postcodes and the like, which are no rows of the dataset.
 * @param {Place} place
 */
export const isStored = (place) => ["place", "house", "street", "area"].includes(place.properties.match?.level ?? "place");

export function hideCard() {
  element("detail").hidden = true;
  outline.clearLayers();
}

/**
 * @param {Place} place
 * @param {() => void} close
 * @param {boolean} takesFocus
 * @param {AbortSignal} signal
 */
export async function showCard(place, close, takesFocus, signal) {
  const { category, distance_m, along_m, tags } = place.properties;
  const [lon, lat] = place.geometry.coordinates;
  const type = !isTable() && OSM_TYPES[place.id[0]];
  const source = type ? link(`https://www.openstreetmap.org/${type}/${place.id.slice(1)}`, "On OpenStreetMap") : `Row ${place.id}`;
  const distance = distance_m !== undefined && `${distanceText(distance_m)} ${along_m === undefined ? "away" : "off the route"}`;
  const facts = make("dl", {}, ...contacts(place));
  hideCard();
  element("detail").replaceChildren(
    make("div", { className: "row" }, make("h2", {}, title(place)), make("button", { onclick: close, ariaLabel: "Close" }, "✕")),
    make("p", { className: "hint" }, [kindName(category), distance].filter(Boolean).join(" · ")),
    make("p", {}, ...openState(place.properties.hours, true)),
    facts,
    make("dl", { className: "tags" }, ...Object.entries(tags).flatMap(([key, value]) => entry(key, linkIfWeb(value)))),
    make("p", { className: "hint" }, `${lat}, ${lon}`, ...(isStored(place) ? [" · ", source] : [])),
  );
  element("detail").hidden = false;
  element("detail").scrollTop = 0;
  keepInView(place);
  if (takesFocus) element("detail").focus();
  const [where, when, whole] = await Promise.all([address(place, signal), hours(place, signal), isStored(place) ? getJson(`${itemUrl(place.id)}?geometry=shape&fields=name`, { signal }) : place]);
  signal.throwIfAborted();
  facts.prepend(...where, ...when);
  if (whole.geometry.type === "Point") return;
  const style = { className: "outline", weight: 3, fillOpacity: 0.12 };
  outline.addLayer(shapeInView(whole, { style, interactive: false, pointToLayer: (_, at) => L.circleMarker(at, { radius: 4 }) }));
}
