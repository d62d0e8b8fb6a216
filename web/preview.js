/** The form that shows what a file holds, and takes the choices for its import. */
import { catalog, findDataset } from "./catalog.js";
import { amount, element, fillTable, make, say, several } from "./dom.js";
import { badRowsText } from "./jobs.js";
import { inView, map, showPoints } from "./map.js";
import * as state from "./state.js";
import { nameFromFile } from "./typed.js";

/** Each option of a job, with the end of its field's id. */
const FIELDS = { lat: "lat", lon: "lon", position: "position", name: "title-column", key: "key", encoding: "encoding", delimiter: "delimiter", crs: "crs", source_layer: "layer" };
/** @type {Record<string, string>} */
const FORMATS = { pbf: "An OpenStreetMap extract", osm: "OpenStreetMap XML", csv: "A table", geojson: "GeoJSON" };
/** @type {Record<string, string>} */
const ROLES = { lat: "latitude", lon: "longitude", position: "position", name: "name", key: "key" };

const dots = L.layerGroup().addTo(map);
/** @type {number | undefined} the places that the file gives, if it could be read */
let places;
let offeredFor = "";

const typedName = () => element("import-name").value.trim();

function freeName() {
  let number = 2;
  while (findDataset(`${typedName().slice(0, 44)}_${number}`)) number++;
  return `${typedName().slice(0, 44)}_${number}`;
}

/** @returns {URLSearchParams} what the form asks for */
export function chosenOptions() {
  const typed = Object.fromEntries(Object.entries(FIELDS).map(([option, id]) => [option, element(`import-${id}`).value.trim()]));
  const choice = findDataset(typedName()) && ["new", "add", "replace"].find((each) => element(`import-${each}`).checked);
  const updatable = element("import-updatable").checked && choice !== "add";
  return state.query([], {
    ...typed,
    dataset: choice === "new" ? freeName() : typedName(),
    mode: choice === "add" ? "add" : "",
    // The person has seen both counts, and so may shrink the dataset.
    force: choice === "replace" ? "true" : "",
    updatable: updatable ? "true" : choice === "replace" && !element("import-updatable-row").hidden ? "false" : "",
  });
}

/** Shows the ways to go on if the name is taken, and returns whether it is a possible one. */
export function checkName() {
  const isSound = /^[a-z][a-z0-9]*(_[a-z0-9]+)*$/.test(typedName()) && typedName().length <= 48;
  const old = findDataset(typedName());
  say("import-name-error", isSound ? "" : new Error("Use up to 48 small letters, digits and single underscores, beginning with a letter."));
  element("dataset-names").replaceChildren(...catalog.datasets.map(({ name }) => new Option(name)));
  element("import-clash").hidden = !old;
  if (!old) return isSound;
  say("import-clash-text", `${old.name} exists already, with ${several(old.places, "place")}`);
  say("import-new-text", `Keep both, and call this one ${freeName()}`);
  say("import-add-text", old.updatable ? `Add to ${old.name}` : `Add to ${old.name} (it was imported with no key, or without keeping its extract)`);
  say("import-replace-text", `Replace its ${several(old.places, "place")} with ${places === undefined ? "this file" : `these ${amount(places)}`}`);
  element("import-add").disabled = !old.updatable;
  // A dataset that takes updates goes on doing so, unless the person takes that away.
  if (element("import-replace").checked && offeredFor !== old.name) {
    offeredFor = old.name;
    const hasKey = [...element("columns").children].some(({ textContent }) => textContent?.toLowerCase() === old.key?.toLowerCase());
    if (hasKey) element("import-key").value ||= String(old.key);
    element("import-updatable").checked ||= old.updatable && !element("import-updatable-row").hidden;
  }
  return isSound;
}

export function hidePreview() {
  element("preview").hidden = true;
  dots.clearLayers();
}

/**
 * No choice carries over from the last file.
 * @param {File} file
 */
export async function resetPreview(file) {
  element("import-name").form?.reset();
  offeredFor = "";
  element("import-name").value = nameFromFile(file.name);
  element("import-options").removeAttribute("open");
  // If the service finds no position, these are still something to choose from.
  const [header] = (await file.slice(0, 4000).text().catch(() => "")).split(/[\r\n]/);
  element("columns").replaceChildren(...header.split(/[,;\t|]/).map((name) => new Option(name.replaceAll('"', ""))));
}

/** @param {Error} error */
export function showRefusal(error) {
  say("import-error", error);
  checkName();
  element("preview").hidden = element("import-retry").hidden = false;
  element("import-start").hidden = true;
  element("import-options").hidden = false;
  element("import-options").setAttribute("open", "");
}

/** @param {import("./jobs.js").Job} [job] a dry run, or nothing if it failed */
export function showPreview(job) {
  const { format = "", columns = [], rows = [] } = job?.preview ?? {};
  const isOsm = Boolean(job) && !columns.length && /^(pbf|os)/.test(format);
  const roles = columns.filter(({ used_as }) => used_as in ROLES).map(({ name, used_as }) => `the ${ROLES[used_as]} is “${name}”`);
  places = job?.counts.places;
  say("preview-summary", job ? `${FORMATS[format] ?? format.toUpperCase()} with ${several(job.counts.places, "place")}${roles.length ? `: ${roles.join(", ")}` : ""}.` : "");
  say("preview-bad", job ? badRowsText(job) : "");
  say("import-error", "");
  for (const [option, id] of Object.entries(FIELDS)) element(`import-${id}`).placeholder = columns.find(({ used_as }) => used_as === option)?.name ?? "";
  element("import-encoding").placeholder = "utf-8";
  if (columns.length) element("columns").replaceChildren(...columns.map(({ name }) => new Option(name)));
  const others = (/** @type {Record<string, string>} */ tags) => Object.entries(tags).filter(([, value]) => value !== tags.name).map((tag) => tag.join(": ")).join(", ");
  fillTable("preview-rows", ["Name", "Latitude", "Longitude", "Other values"], rows.map(({ name, lat, lon, tags }) => [name, lat, lon, others(tags)]));
  dots.clearLayers();
  if (rows.length) showPoints(rows.map(({ lat, lon }) => L.latLng(lat, lon)));
  for (const { lat, lon, name } of rows) {
    const dot = L.circleMarker(inView(lat, lon), { className: "preview-dot", radius: 7, weight: 2, fillOpacity: 1 }).addTo(dots);
    if (name) dot.bindTooltip(make("span", {}, name));
  }
  element("preview-table").hidden = !rows.length;
  element("import-options").hidden = isOsm;
  element("import-updatable-row").hidden = !isOsm;
  element("preview").hidden = element("import-start").hidden = false;
  element("import-retry").hidden = true;
  checkName();
}

element("import-name").addEventListener("input", () => {
  element("import-new").checked = true;
  checkName();
});
element("import-replace").addEventListener("change", checkName);
