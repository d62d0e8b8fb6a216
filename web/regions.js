/** An extract's boundaries and uploaded regions, shaded by how many places match in each. */
import { getJson, latestOnly, request } from "./api.js";
import { findDataset } from "./catalog.js";
import { amount, confirmed, element, gridRow, make, oneTabStop, say, several } from "./dom.js";
import { map, shapeInView, show } from "./map.js";
import { originAtCentre } from "./origin.js";
import { countUrl, engine, filters, isAddress, isRoute, isSearch, reach } from "./question.js";
import * as state from "./state.js";
import { nameFromFile } from "./typed.js";

/** @typedef {{value: string, id?: string, count: number}} Group */

const ROWS_MAX = 1000;
const LEVEL = "boundaries:";

const shading = L.featureGroup().addTo(map);
const newest = latestOnly();
/** @type {{url: string, features: any[]} | undefined} */
let shapes;
let listedFor = "";

/** @param {Group} group a boundary with no name goes by its id */
const isNamed = ({ value, id }) => value !== id;

/** @param {L.LatLngBounds | undefined} box */
const extent = (box) => (box?.isValid() ? (box.getEast() - box.getWest()) * (box.getNorth() - box.getSouth()) : -1);

/**
 * The levels of the extract's boundaries that have some whole areas. Their numbers mean little, so each is shown by its names.
 * @param {AbortSignal} signal
 */
async function levels(signal) {
  if (!findDataset()?.boundaries) return [];
  const url = `count?${state.query(["dataset"], { engine: "local" })}`;
  /** @type {Group[]} */
  const all = (await getJson(`${url}&layer=boundaries&by=admin_level`, { signal })).groups;
  const numbers = all.map(({ value }) => Number(value)).filter((level) => Number.isInteger(level) && level > 0).sort((a, b) => a - b);
  const found = await Promise.all(numbers.map(async (level) => ({ level, .../** @type {{groups: Group[]}} */ (await getJson(`${url}&by=${LEVEL}${level}`, { signal })) })));
  return found.map(({ level, groups }) => ({ level, groups: groups.filter(isNamed) })).filter(({ groups }) => groups.length).map(({ level, groups }) => {
    const names = groups.slice(0, 2).map(({ value }) => value).join(", ");
    return { text: groups.length > 2 ? `${names} and ${amount(groups.length - 2)} more` : names, value: `${LEVEL}${level}`, size: groups.length };
  });
}

/** @param {AbortSignal} signal */
async function listRegions(signal) {
  if (listedFor === findDataset()?.version) return;
  const [own, { regions }] = await Promise.all([levels(signal), getJson("regions", { signal })]);
  const sets = /** @type {string[]} */ (regions).map((name) => new Option(name));
  element("regions").replaceChildren(...own.map(({ text, value }) => new Option(text, value)), ...sets);
  // The level with most areas is usually that of the municipalities.
  element("regions").dataset.usual = own.sort((a, b) => b.size - a.size)[0]?.value ?? regions[0] ?? "";
  listedFor = String(findDataset()?.version);
}

/**
 * @param {Group[]} groups the largest first
 * @param {string} name of the set
 */
function draw(groups, name) {
  const byKey = new Map(groups.map((group) => [group.id ?? group.value, group]));
  const most = Math.max(1, groups[0]?.count ?? 0);
  /** @type {Map<Group, L.LatLngBounds>} */
  const bounds = new Map();
  const enter = (/** @type {Group} */ group) => {
    show(bounds.get(group) ?? shading.getBounds());
    const origin = Object.keys(reach()).length ? {} : originAtCentre();
    state.ask({ within: group.id ?? `${name}/${group.value}`, bbox: "", in: group.value, tab: "", ...origin }, "never");
    element("advanced-open").focus();
  };
  for (const feature of shapes?.features ?? []) {
    const group = byKey.get(name.startsWith(LEVEL) ? feature.id : feature.properties.label);
    if (!group) continue;
    const style = { className: "region", weight: 0.6, fillOpacity: 0.65 * Math.sqrt(group.count / most) };
    const shape = shapeInView(feature, { style, pane: "regions" }).on("click", () => enter(group));
    shading.addLayer(shape.bindTooltip(make("span", {}, `${group.value}: ${amount(group.count)}`), { sticky: true }));
    // The largest part stands for a region, since its overseas islands can span the globe.
    for (const [ring] of feature.geometry.type === "Polygon" ? [feature.geometry.coordinates] : (feature.geometry.coordinates ?? [])) {
      const box = L.latLngBounds(L.GeoJSON.coordsToLatLngs(ring ?? []));
      if (extent(box) > extent(bounds.get(group))) bounds.set(group, box);
    }
  }
  const row = (/** @type {Group} */ group) => gridRow(() => enter(group), make("td", { className: "wide" }, make("span", {}, group.value)), make("td", { className: "amount" }, amount(group.count)));
  element("region-counts").replaceChildren(...groups.slice(0, ROWS_MAX).map(row));
  say("legend-most", several(most, "place"));
  return [...bounds].reduce((all, [{ count }, box]) => (count ? all.extend(box) : all), L.latLngBounds([]));
}

/**
 * @param {string} name of a set, or a level
 * @param {AbortSignal} signal
 */
async function count(name, signal) {
  const isLevel = name.startsWith(LEVEL);
  const url = isLevel ? `datasets/${state.get("dataset")}/download?layer=boundaries&geometry=shape&fields=name&tag=admin_level=${name.slice(LEVEL.length)}` : `regions/${encodeURIComponent(name)}`;
  const isNew = shapes?.url !== url;
  if (isNew) shapes = { url, features: (await getJson(url, { signal })).features };
  const { groups, outside, cut = [] } = await getJson(countUrl({ engine: engine(), by: isLevel ? name : `regions:${name}` }), { signal });
  const counted = draw(groups.filter((/** @type {Group} */ group) => group.count || isNamed(group)), name);
  if (isNew) show(counted);
  const notes = [isSearch() && `These are the places whose name has “${filters().get("q")}”.`, groups.length > ROWS_MAX && `The largest ${amount(ROWS_MAX)} of ${amount(groups.length)}.`, cut.length && `The extract's edge cuts ${amount(cut.length)} more, which cannot be counted.`];
  say("regions-status", notes.filter(Boolean).join(" "));
  say("region-outside-count", amount(outside));
  element("legend").hidden = element("region-outside").hidden = false;
}

/** The shading goes with the view of the regions. */
export async function shadeRegions() {
  const signal = newest();
  shading.clearLayers();
  element("region-counts").replaceChildren();
  element("legend").hidden = element("region-outside").hidden = element("regions-remove").hidden = true;
  if (state.get("tab") !== "regions") return void (shapes = undefined);
  say("regions-status", "Counting…");
  try {
    await listRegions(signal);
    element("regions").value = state.get("regions");
    const name = (element("regions").value ||= String(element("regions").dataset.usual));
    state.set({ regions: name });
    element("regions-remove").hidden = !name || name.startsWith(LEVEL);
    if (!name) say("regions-status", "There are none yet. Add a GeoJSON file, a GeoPackage or a zipped shapefile of polygons.");
    else if (isRoute()) say("regions-status", "Places along a route cannot be counted by region. Take the route away.");
    else if (isAddress()) say("regions-status", "An address, a street or a town cannot be counted by region. Search for a kind of place.");
    else await count(name, signal);
  } catch (error) {
    say("regions-status", error);
  }
}

/** @param {string} regions the set to show */
function showChanged(regions) {
  shapes = undefined;
  listedFor = "";
  state.ask({ regions, ...(state.get("within").includes("/") && { within: "", in: "" }) }, "never");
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
  showChanged(name);
}

async function remove() {
  const name = state.get("regions");
  if (!(await confirmed(`Remove the regions ${name}? This cannot be undone.`, "Remove"))) return;
  await request(`regions/${encodeURIComponent(name)}`, { method: "DELETE" });
  showChanged("");
}

oneTabStop(element("region-counts"));
element("regions").addEventListener("change", () => {
  state.set({ regions: element("regions").value });
  shadeRegions();
});
element("regions-add").addEventListener("click", () => (element("regions-form").hidden = !element("regions-form").hidden));
element("regions-file").addEventListener("change", () => (element("regions-name").value = nameFromFile(element("regions-file").files?.[0]?.name ?? "")));
element("regions-remove").addEventListener("click", () => remove().catch((error) => say("regions-status", error)));
element("regions-form").addEventListener("submit", (event) => {
  event.preventDefault();
  add().catch((error) => say("regions-status", error));
});
