/** The datasets, and the kinds of place that the chosen one has. */
import { askForToken, getJson } from "./api.js";
import { make } from "./dom.js";
import * as state from "./state.js";

/** @typedef {{id: string, name: string, count: number, group?: string | null, icon?: string | null}} Kind */

/** @type {Record<string, string>} in the order of their chips */
export const GROUP_ICONS = {
  food: "restaurant", shopping: "shop", lodging: "lodging", sights: "attraction", health: "pharmacy", transport: "bus",
  money: "bank", outdoors: "park", services: "suitcase", education: "school",
};

/** @type {Record<string, string>} kinds whose own icon is in a set that the page lacks */
const ICONS = {
  "amenity/parking": "parking", "amenity/bicycle_parking": "bicycle", "amenity/atm": "bank", "amenity/police": "police",
  "amenity/post_box": "post", "amenity/charging_station": "charging-station", "historic/castle": "castle", "leisure/park": "park",
  "shop/convenience": "convenience", "shop/hairdresser": "hairdresser", "tourism/museum": "museum", "tourism/viewpoint": "viewpoint",
};
/** @type {Record<string, string>} the presets are named for those who make the map */
const PLAIN_NAMES = {
  "Pharmacy Counter": "Pharmacy", "Mail Drop Box": "Post box", "Transit Platform": "Stop", "Transit Stopping Location": "Stop",
  "Bus Platform": "Bus stop", "Bus Stopping Location": "Bus stop", "Tram Stopping Location": "Tram stop",
  "Train Stopping Location": "Train stop", "Healthcare Facility": "Health care", "Flush Toilets": "Toilets", Restroom: "Toilets",
};

export const catalog = {
  /** @type {import("./api.js").Dataset[]} */
  datasets: [],
  /** @type {string[]} */
  engines: [],
  /** @type {string[]} */
  problems: [],
  /** Whether another token might show more datasets. */
  restricted: false,
  /** @type {Map<string, Kind>} the groups first, and then the commonest */
  kinds: new Map(),
};
let versionOfKinds = "";

export const loadDatasets = async () => void Object.assign(catalog, await getJson("datasets"));

/** Without the right token, a dataset that is not public looks like none. */
export async function loadDatasetsOrSignIn() {
  do await loadDatasets();
  while (catalog.restricted && state.get("dataset") && !findDataset() && (await askForToken()));
}

/** @param {string} name */
export const findDataset = (name = state.get("dataset")) => catalog.datasets.find((dataset) => dataset.name === name);

export const isTable = () => findDataset()?.objects === "rows";

export const isExtract = (dataset = findDataset()) => Boolean(dataset) && dataset?.objects !== "rows";

/** @param {import("./api.js").Dataset} dataset */
export function holdsOrigin({ bbox }) {
  const [lat, lon] = [Number(state.get("lat")), Number(state.get("lon"))];
  const [west, south, east, north] = bbox ?? [];
  return lat >= south && lat <= north && (west <= east ? lon >= west && lon <= east : lon >= west || lon <= east);
}

/**
 * The chosen extract, or for a table one of the same area.
 * @param {(dataset: import("./api.js").Dataset) => unknown} test
 */
export const extractAround = (test = () => true) => (isTable() ? catalog.datasets.filter((each) => isExtract(each) && holdsOrigin(each)) : [findDataset()]).find((each) => each && test(each));

export const roadsAround = () => extractAround(({ roads }) => roads);

/**
 * Leaves out the middle of a long name, but not where it first differs from the others.
 * @param {string} name
 */
export function shortName(name) {
  if (name.length <= 22) return name;
  const others = catalog.datasets.filter((other) => other.name !== name);
  const differs = [...name].findIndex((_, i) => !others.some((other) => other.name.startsWith(name.slice(0, i + 1))));
  const from = differs < 0 ? name.length - 14 : Math.max(7, Math.min(differs - 3, name.length - 14));
  return `${name.slice(0, 7)}${from > 7 ? "…" : ""}${name.slice(from, from + 14)}${from + 14 < name.length ? "…" : ""}`;
}

/** @param {Kind} kind */
const plainly = (kind) => ({ ...kind, name: PLAIN_NAMES[kind.name] ?? kind.name.replace(/ Grounds$| \(.*\)$/, "") });

/** @param {AbortSignal} signal */
export async function loadKinds(signal) {
  if (versionOfKinds === findDataset()?.version) return;
  /** @type {{version: string, groups: Kind[], categories: Kind[]}} */
  const { version, groups, categories } = await getJson(`categories?${state.query(["dataset"])}`, { signal });
  catalog.kinds = new Map([...groups, ...categories].filter(({ count }) => count).map((kind) => [kind.id, plainly(kind)]));
  versionOfKinds = version;
}

/** @param {string | null} id */
export const kindName = (id) => catalog.kinds.get(id ?? "")?.name ?? (id?.startsWith("highway") ? "Street" : id?.startsWith("boundary") ? "Boundary" : "");

/**
 * A kind with no icon of its own takes that of a wider kind in its group, or else the group's.
 * @param {string | null} id
 */
export function icon(id) {
  const kinds = (id ?? "").split("/").map((_, i, parts) => catalog.kinds.get(parts.slice(0, parts.length - i).join("/")));
  const names = kinds.map((kind) => kind && kind.group === kinds[0]?.group && (kind.icon ?? (ICONS[kind.id] && `maki-${ICONS[kind.id]}`)));
  const name = names.find(Boolean) || `maki-${GROUP_ICONS[kinds[0]?.group ?? id ?? ""] ?? "marker"}`;
  const made = make("span", { className: "icon" });
  made.style.setProperty("--icon", `url("${new URL(`web/${name}.svg`, document.baseURI)}")`);
  return made;
}

/** @param {import("./api.js").Place} place */
export function title({ properties: { name, category, tags } }) {
  const address = [tags["addr:street"], tags["addr:housenumber"]].filter(Boolean).join(" ");
  const isPlain = !catalog.kinds.get(category ?? "")?.group;
  const firstText = isTable() && Object.values(tags).find((value) => /\p{L}{3}/u.test(value));
  return tags.name || name || tags.brand || (isPlain && address) || kindName(category) || firstText || "Unnamed place";
}
