/** The card with all of one place's tags. */
import { element, make } from "./dom.js";

/** @type {Record<string, string>} */
const OSM_TYPES = { n: "node", w: "way", r: "relation" };

/** @param {import("./api.js").Place} place */
export function title({ id, properties: { name, tags } }) {
  const kind = tags.amenity ?? tags.shop ?? tags.tourism ?? tags.leisure ?? tags.highway ?? tags.natural ?? tags.man_made ?? tags.building;
  return name || (kind ? `(${kind.replaceAll("_", " ")})` : id);
}

/**
 * @param {string} href
 * @param {string} text
 */
const link = (href, text) => make("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);

/**
 * @param {import("./api.js").Place | undefined} place
 * @param {() => void} close
 */
export function showDetail(place, close) {
  element("detail").hidden = !place;
  if (!place) return;
  const [lon, lat] = place.geometry.coordinates;
  const type = OSM_TYPES[place.id[0]];
  const tags = Object.entries(place.properties.tags).flatMap(([key, value]) => [
    make("dt", {}, key),
    make("dd", {}, /^https?:\/\/\S+$/i.test(value) ? link(value, value) : value),
  ]);
  element("detail").replaceChildren(
    make("h2", {}, title(place)),
    make("button", { onclick: close, ariaLabel: "Close" }, "✕"),
    make("small", {}, `${lat}, ${lon}`),
    make("dl", {}, ...tags),
    type ? link(`https://www.openstreetmap.org/${type}/${place.id.slice(1)}`, "On OpenStreetMap") : `Row ${place.id}`,
  );
}
