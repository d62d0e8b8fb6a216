/** Regions, shaded by how many places match in each. */
import { getJson, latestOnly, request } from "./api.js";
import { amount, confirmed, element, gridRow, make, oneTabStop, say } from "./dom.js";
import { map, pointAt, shapeInView, show } from "./map.js";
import { circle, filters } from "./question.js";
import * as state from "./state.js";
import { nameFromFile } from "./typed.js";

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
  if (!names.length) say("regions-status", "There are none yet. Add a GeoJSON file, a GeoPackage or a zipped shapefile of polygons.");
}

/** @param {{value: string, count: number}[]} groups the largest first */
function draw(groups) {
  const counts = new Map(groups.map(({ value, count }) => [value, count]));
  const most = Math.max(1, groups[0]?.count ?? 0);
  /** @type {Map<string, L.LatLngBounds>} */
  const bounds = new Map();
  for (const feature of shapes?.geojson.features ?? []) {
    const { label } = feature.properties;
    const count = counts.get(label) ?? 0;
    const style = { className: "region", weight: 0.6, fillOpacity: 0.65 * Math.sqrt(count / most) };
    const shape = shapeInView(feature, { style, pane: "regions" });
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
      state.ask({ within: `${shapes?.name}/${value}`, ...(state.get("radius") ? {} : pointAt(map.getCenter())) }, "never");
    };
    return gridRow(enter, make("td", { className: "wide" }, make("span", {}, value)), make("td", { className: "amount" }, amount(count)));
  });
  element("region-counts").replaceChildren(...rows);
  say("legend-most", `${amount(most)} places`);
  say("regions-status", groups.length > ROWS_MAX ? `The largest ${amount(ROWS_MAX)} of ${amount(groups.length)}` : "");
}

export async function shadeRegions() {
  const signal = newest();
  const name = state.get("regions");
  shading.clearLayers();
  element("region-counts").replaceChildren();
  element("regions").value = name;
  element("regions-remove").hidden = !name;
  element("legend").hidden = element("region-outside").hidden = true;
  if (!name) return void (element("regions").children.length > 1 && say("regions-status", ""));
  if (state.get("search") || state.get("route")) return say("regions-status", "Regions count a kind of place or a filter, but not a search or a route.");
  say("regions-status", "Counting…");
  try {
    if (shapes?.name !== name) shapes = { name, geojson: await getJson(`regions/${encodeURIComponent(name)}`, { signal }) };
    const more = { ...circle(), dataset: state.get("dataset"), engine: state.get("engine"), by: `regions:${name}` };
    const { groups, outside } = await getJson(`count?${filters(more)}`, { signal });
    draw(groups);
    say("region-outside-count", amount(outside));
    element("legend").hidden = element("region-outside").hidden = false;
  } catch (error) {
    say("regions-status", error);
  }
}

/** @param {string} regions the set to show */
async function showChanged(regions) {
  shapes = undefined;
  await listRegions();
  state.ask({ regions, within: "" }, "never");
  element("regions").focus();
}

async function add() {
  const name = element("regions-name").value.trim();
  const isTaken = (await getJson("regions")).regions.includes(name);
  if (isTaken && !(await confirmed(`There are regions named ${name} already. Replace them?`, "Replace"))) return;
  const query = state.query([], { label: element("regions-label").value.trim() });
  say("regions-status", "Saving…");
  await request(`regions/${encodeURIComponent(name)}?${query}`, { method: "PUT", body: element("regions-file").files?.[0] });
  element("regions-form").hidden = true;
  element("regions-file").form?.reset();
  await showChanged(name);
}

async function remove() {
  const name = state.get("regions");
  if (!(await confirmed(`Remove the regions ${name}? This cannot be undone.`, "Remove"))) return;
  await request(`regions/${encodeURIComponent(name)}`, { method: "DELETE" });
  await showChanged("");
}

oneTabStop(element("region-counts"));
element("regions").addEventListener("change", () => state.ask({ regions: element("regions").value, place: state.get("place"), layer: state.get("layer") }, "never"));
element("regions-add").addEventListener("click", () => (element("regions-form").hidden = !element("regions-form").hidden));
element("regions-file").addEventListener("change", () => (element("regions-name").value = nameFromFile(element("regions-file").files?.[0]?.name ?? "")));
element("regions-remove").addEventListener("click", () => remove().catch((error) => say("regions-status", error)));
element("regions-form").addEventListener("submit", (event) => {
  event.preventDefault();
  add().catch((error) => say("regions-status", error));
});
