/** The datasets, and the kinds of place that the chosen one has. */
import { askForToken, getJson } from "./api.js";
import { make } from "./dom.js";
import * as state from "./state.js";

/** @typedef {{id: string, name: string, count: number, group?: string | null, icon?: string | null}} Kind */

/** @type {Record<string, string>} */
const GROUP_ICONS = {
  food: "restaurant", shopping: "shop", health: "pharmacy", transport: "bus", money: "bank", lodging: "lodging",
  sights: "attraction", outdoors: "park", services: "suitcase", education: "school",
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

/** @param {AbortSignal} signal */
export async function loadKinds(signal) {
  if (versionOfKinds === findDataset()?.version) return;
  /** @type {{version: string, groups: Kind[], categories: Kind[]}} */
  const { version, groups, categories } = await getJson(`categories?${state.query(["dataset"])}`, { signal });
  catalog.kinds = new Map([...groups, ...categories].filter(({ count }) => count).map((kind) => [kind.id, kind]));
  versionOfKinds = version;
}

/** @param {string | null} id */
export const kindName = (id) => catalog.kinds.get(id ?? "")?.name ?? (id?.startsWith("highway") ? "Street" : id?.startsWith("boundary") ? "Boundary" : "");

/**
 * A kind with no icon of its own takes that of a wider kind.
 * @param {string | null} id
 */
export function icon(id) {
  const kinds = (id ?? "").split("/").map((_, i, parts) => catalog.kinds.get(parts.slice(0, parts.length - i).join("/")));
  const name = kinds.find((kind) => kind?.icon)?.icon ?? `maki-${GROUP_ICONS[kinds[0]?.group ?? id ?? ""] ?? "marker"}`;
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
