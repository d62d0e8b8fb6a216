/** Regions, shaded by how many places match in each. */
import { getJson, latestOnly } from "./api.js";
import { amount, element, gridRow, make, say } from "./dom.js";
import { map, show } from "./map.js";
import * as state from "./state.js";

const ROWS_MAX = 1000;

const shading = L.featureGroup().addTo(map);
const newest = latestOnly();
/** @type {{name: string, geojson: any} | undefined} */
let shapes;

/** @param {L.LatLngBounds | undefined} box */
const extent = (box) => (box?.isValid() ? (box.getEast() - box.getWest()) * (box.getNorth() - box.getSouth()) : -1);

export async function listRegions() {
  /** @type {string[]} */
  const names = (await getJson("regions")).regions;
  const options = names.map((name) => new Option(name, name, false, name === state.get("regions")));
  element("regions").replaceChildren(new Option("no regions", ""), ...options);
  if (!names.length) say("regions-status", "There are none yet. Add some with\ncurl -T borders.zip 'URL/regions/NAME?label=FIELD'");
}

/**
 * @param {{value: string, count: number}[]} groups the largest first
 * @param {(within: string) => void} choose
 */
function draw(groups, choose) {
  const counts = new Map(groups.map(({ value, count }) => [value, count]));
  const most = Math.max(1, groups[0]?.count ?? 0);
  /** @type {Map<string, L.LatLngBounds>} */
  const bounds = new Map();
  for (const feature of shapes?.geojson.features ?? []) {
    const { label } = feature.properties;
    const count = counts.get(label) ?? 0;
    const style = { className: "region", weight: 0.6, fillOpacity: 0.65 * Math.sqrt(count / most) };
    const shape = L.geoJSON(feature, { style, pane: "regions" });
    shading.addLayer(shape.bindTooltip(make("span", {}, `${label}: ${amount(count)}`), { sticky: true }));
    // The largest part stands for a region, since its overseas islands can span the globe.
    for (const [ring] of feature.geometry.coordinates) {
      const box = L.latLngBounds(L.GeoJSON.coordsToLatLngs(ring ?? []));
      if (extent(box) > extent(bounds.get(label))) bounds.set(label, box);
    }
  }
  const rows = groups.slice(0, ROWS_MAX).map(({ value, count }) => {
    const enter = () => {
      show(bounds.get(value) ?? shading.getBounds());
      choose(`${shapes?.name}/${value}`);
    };
    return gridRow(enter, make("td", { className: "wide" }, make("span", {}, value)), make("td", { className: "amount" }, amount(count)));
  });
  element("region-counts").replaceChildren(...rows);
  say("regions-status", groups.length > ROWS_MAX ? `The largest ${amount(ROWS_MAX)} of ${amount(groups.length)}` : "");
}

/** @param {(within: string) => void} choose */
export async function shadeRegions(choose) {
  const signal = newest();
  const name = state.get("regions");
  try {
    if (name && shapes?.name !== name) shapes = { name, geojson: await getJson(`regions/${encodeURIComponent(name)}`, { signal }) };
    const query = state.query(["dataset", "tag", "q", "where", "engine"], { by: `regions:${name}` });
    const groups = name ? (await getJson(`count?${query}`, { signal })).groups : undefined;
    shading.clearLayers();
    element("region-counts").replaceChildren();
    if (groups) draw(groups, choose);
  } catch (error) {
    say("regions-status", error);
  }
}
