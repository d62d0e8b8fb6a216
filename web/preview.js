/** The form that shows what a file holds, and takes the choices for its import. */
import { offerBadRows } from "./bad_rows.js";
import { catalog, findDataset, isExtract } from "./catalog.js";
import { amount, element, fillTable, make, say, several } from "./dom.js";
import { inView, map, showPoints } from "./map.js";
import { choicesFor, OPTIONS, readRefusal } from "./refusal.js";
import { nameFromFile } from "./typed.js";

/** @typedef {import("./jobs.js").Job} Job */

const COLUMN_OPTIONS = ["lat", "lon", "position", "name", "key"];
/** @type {Record<string, string>} */
const FORMATS = { pbf: "An OpenStreetMap extract", osm: "OpenStreetMap XML", csv: "A table", geojson: "GeoJSON", xlsx: "A workbook", ods: "A workbook" };
/** @type {Record<string, string>} */
const ROLES = { lat: "latitude", lon: "longitude", position: "position" };
/** @type {Record<string, string>} */
const UNCHOSEN = { name: "None", key: "None: number the rows" };

const LIST_ROWS_MAX = 10_000;

const dots = L.layerGroup().addTo(map);
/** @type {Job | undefined} the latest dry run */
let tried;
/** @type {Set<string>} the choices that the page has made by itself, each of which it tries once */
const guessed = new Set();

const field = (/** @type {string} */ option) => element(`import-${option}`);
const labelAround = (/** @type {string} */ option) => /** @type {HTMLElement} */ (field(option).parentElement);
const format = () => tried?.preview?.format ?? "";
const isDiff = () => format() === "osc";
const isOsm = () => /^(pbf|os)/.test(format());
const columns = () => tried?.preview?.columns ?? [];
const typedName = () => (isDiff() && field("target").value) || field("dataset").value.trim();
const clash = () => (isDiff() ? undefined : findDataset(typedName()) && ["new", "add", "replace"].find((each) => field(each).checked));

function freeName() {
  let number = 2;
  while (findDataset(`${typedName().slice(0, 44)}_${number}`)) number++;
  return `${typedName().slice(0, 44)}_${number}`;
}

/** @returns {Record<string, string>} what the form asks for */
export function chosenOptions() {
  const isNewExtract = isOsm() && !isDiff() && clash() !== "add";
  const old = findDataset(typedName());
  const options = {
    ...Object.fromEntries(OPTIONS.map((option) => [option, field(option).value.trim()])),
    dataset: clash() === "new" ? freeName() : typedName(),
    mode: clash() === "add" ? "add" : "",
    // The person has seen both counts, and so may shrink the dataset.
    force: clash() === "replace" ? "true" : "",
    // The form has no key, so the dataset's must not come back.
    ...(clash() === "replace" && old?.key && !field("key").value && { reset: "true", tz: old.tz ?? "" }),
    ...(isNewExtract && { roads: String(field("roads").checked), updatable: String(field("updatable").checked) }),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value));
}

/** @param {NonNullable<import("./jobs.js").Preview["changes"]>} changes */
const changesText = ({ added, changed, removed }) => `${several(added, "new row")}, ${amount(changed)} changed${removed ? `, ${amount(removed)} removed` : ""}`;

/** Shows the ways to go on if the name is taken, and returns whether it is a possible one. */
export function checkName() {
  const isSound = /^[a-z][a-z0-9]*(_[a-z0-9]+)*$/.test(typedName()) && typedName().length <= 48;
  const [old, shown] = [findDataset(typedName()), findDataset()];
  say("import-dataset-error", isSound ? "" : new Error("Use up to 48 small letters, digits and single underscores, beginning with a letter."));
  element("dataset-names").replaceChildren(...catalog.datasets.map(({ name }) => new Option(name)));
  field("into-shown").hidden = Boolean(old) || !shown?.key || !columns().length;
  say("import-into-shown", `Add these rows to ${shown?.name} instead`);
  field("clash").hidden = !old || isDiff();
  field("extract").hidden = !isOsm() || isDiff() || clash() === "add";
  if (!old) return isSound;
  const changes = clash() === "add" && tried?.state === "done" && tried.preview?.changes;
  say("import-clash-text", `${old.name} exists already, with ${several(old.places, "place")}`);
  say("import-new-text", `Keep both, and call this one ${freeName()}`);
  say("import-add-text", `Add to ${old.name}${changes ? `: ${changesText(changes)}` : old.updatable ? "" : isExtract(old) ? " (its extract was not kept)" : " (no column identifies its rows)"}`);
  say("import-replace-text", `Replace its ${several(old.places, "place")} with ${tried?.state === "done" ? `these ${amount(tried.counts.places)}` : "this file"}`);
  field("add").disabled = !old.updatable;
  return isSound;
}

export function hidePreview() {
  element("preview").hidden = true;
  dots.clearLayers();
}

/**
 * @param {string} option that is chosen from a list
 * @param {string} value
 */
function choose(option, value) {
  field(option).value = value;
  if (field(option).value !== value) field(option).append(new Option(option === "geocode" ? "Any extract" : value, value, false, true));
}

/**
 * No choice carries over from the last file.
 * @param {File} file
 */
export function resetPreview(file) {
  field("dataset").form?.reset();
  tried = undefined;
  guessed.clear();
  for (const option of [...COLUMN_OPTIONS, "geocode", "target"]) field(option).replaceChildren(new Option("", ""));
  field("dataset").value = nameFromFile(file.name);
  field("options").removeAttribute("open");
}

/** @param {string} name */
const hasColumn = (name) => columns().some((column) => column.name === name.toLowerCase());

/** @returns {[string, unknown, () => void][]} choices that need no question: a name for each, whether it applies, and its making */
function guesses() {
  const error = tried?.error ?? "";
  const old = findDataset(field("dataset").value.trim());
  const { name = "", ...reading } = old?.read_as ?? {};
  const extracts = catalog.datasets.filter(({ streets }) => streets).map((each) => each.name);
  const updatable = [findDataset(), old, ...catalog.datasets].find((each) => isExtract(each) && each?.updatable);
  const key = old?.key && hasColumn(old.key) ? old.key.toLowerCase() : columns().find((column) => /^(id|code|key|ref|uuid|nr)$|[_ ]id$/.test(column.name))?.name;
  const naming = columns().find(({ used_as }) => used_as === "name")?.name;
  const isList = !error && naming && !isOsm() && Number(tried?.counts.places) <= LIST_ROWS_MAX && clash() !== "add";
  const hasKeyChoice = field("key").value || guessed.has("own key");
  return [
    ["target", isDiff() && updatable, () => choose("target", String(updatable?.name))],
    ["geocode", /has addresses/.test(error) && extracts.length, () => choose("geocode", extracts.slice(0, 16).join())],
    [`reading ${old?.name}`, error && Object.keys(reading).length, () => Object.entries(reading).forEach(([option, value]) => choose(option, value))],
    [`name ${old?.name}`, !error && name && hasColumn(name) && !field("name").value, () => choose("name", name)],
    [`key ${old?.name}`, !error && key && !hasKeyChoice && clash() !== "add", () => choose("key", String(key))],
    // Where names do not repeat, they let a later sheet be matched with this one.
    ["names as keys", isList && !hasKeyChoice, () => ["name", "key"].forEach((option) => choose(option, String(naming)))],
    [`no key ${field("key").value}`, /\bkey\b/.test(error) && field("key").value && !guessed.has("own key"), () => choose("key", "")],
    [`updatable ${old?.name}`, isOsm() && old?.updatable && isExtract(old), () => (field("updatable").checked = true)],
  ];
}

/**
 * Takes a dry run, and returns whether a choice has been made by which the file should be tried again.
 * @param {Job} job
 */
export function learnFrom(job) {
  // A refusal may come before the columns are read.
  tried = { ...job, preview: job.preview?.columns.length || !job.error ? job.preview : (tried?.preview ?? job.preview) };
  const [name = "", , apply] = guesses().find(([each, applies]) => applies && !guessed.has(each)) ?? [];
  guessed.add(name);
  apply?.();
  return Boolean(apply);
}

/** @param {string[]} asked the options that stand outside the folded part */
function showFields(asked) {
  const lists = { geocode: catalog.datasets.filter(({ streets }) => streets), target: catalog.datasets.filter((each) => isExtract(each) && each.updatable) };
  for (const option of [...COLUMN_OPTIONS, "geocode", "target"]) {
    const { value } = field(option);
    const found = columns().find(({ used_as }) => used_as === option)?.name;
    const items = option === "geocode" || option === "target" ? lists[option] : columns();
    const unchosen = option === "target" ? [] : [new Option(found && !value ? found : (UNCHOSEN[option] ?? "—"), "")];
    field(option).replaceChildren(...unchosen, ...items.map(({ name }) => new Option(name)));
    if (value || option !== "target") choose(option, value);
  }
  for (const option of OPTIONS) {
    const parent = field(asked.includes(option) ? "asked" : "others");
    if (labelAround(option).parentElement !== parent) parent.append(labelAround(option));
  }
  field("options").hidden = isOsm();
  labelAround("dataset").hidden = isDiff();
  labelAround("target").hidden = !isDiff() || !lists.target.length;
  field("choices").replaceChildren();
  element("preview").hidden = false;
  checkName();
}

/** @param {Job | undefined} job none takes the rows away */
function showRows(job) {
  const rows = job?.preview?.rows ?? [];
  const others = (/** @type {Record<string, string>} */ tags) => Object.entries(tags).filter(([, value]) => value !== tags.name).map((tag) => tag.join(": ")).join(", ");
  fillTable("preview-rows", ["Name", "Latitude", "Longitude", "Other values"], rows.map(({ name, lat, lon, tags }) => [name, lat, lon, others(tags)]));
  element("preview-table").hidden = !rows.length || isOsm();
  element("preview-bad").replaceChildren(...(job ? offerBadRows(job) : []));
  dots.clearLayers();
  if (rows.length) showPoints(rows.map(({ lat, lon }) => L.latLng(lat, lon)));
  for (const { lat, lon, name } of rows) {
    const dot = L.circleMarker(inView(lat, lon), { className: "preview-dot", radius: 7, weight: 2, fillOpacity: 1 }).addTo(dots);
    if (name) dot.bindTooltip(make("span", {}, name));
  }
}

/**
 * @param {string} message the service's
 * @param {File} file
 * @returns {Promise<ReturnType<typeof readRefusal>>}
 */
export async function showRefusal(message, file) {
  const { name, key } = findDataset(typedName()) ?? {};
  const lacksKey = clash() === "add" && key && columns().length && !hasColumn(key);
  const text = `This file has no column “${key}”, by which its rows are matched with those of ${name}. Replace ${name}, or download it, change that file and add it.`;
  const refusal = lacksKey ? { text, asked: [], isHopeless: false } : readRefusal(message, columns().length > 0);
  const choices = await choicesFor(message, file);
  showRows(undefined);
  showFields(refusal.asked);
  say("preview-summary", "");
  say("import-error", new Error(refusal.text.replace(/^./, (first) => first.toUpperCase())));
  field("choices").replaceChildren(...choices.map(({ option, value, label, sample }) => {
    const onclick = () => Object.assign(field(option), { value }).dispatchEvent(new Event("change", { bubbles: true }));
    return make("button", { type: "button", onclick }, sample, make("small", {}, label));
  }));
  field("retry").hidden = false;
  field("start").hidden = true;
  return refusal;
}

export function showPreview() {
  const places = several(tried?.counts.places ?? 0, "place");
  const roles = columns().filter(({ used_as }) => used_as in ROLES).map(({ name, used_as }) => `the ${ROLES[used_as]} is “${name}”`);
  const how = roles.length ? `: ${roles.join(", ")}` : field("geocode").value ? ", placed by their addresses" : "";
  say("preview-summary", isDiff() ? `Changes to OpenStreetMap. With them, ${typedName()} has ${places}.` : `${FORMATS[format()] ?? format().toUpperCase()} with ${places}${how}.`);
  say("import-error", "");
  showRows(isDiff() ? undefined : tried);
  showFields(isOsm() || clash() === "add" ? [] : ["name", "key", ...(field("geocode").value ? ["geocode"] : [])]);
  field("start").hidden = false;
  field("retry").hidden = true;
}

field("key").addEventListener("change", () => guessed.add("own key"));
field("dataset").addEventListener("input", () => {
  field("new").checked = true;
  checkName();
});
field("into-shown").addEventListener("click", () => {
  field("dataset").value = String(findDataset()?.name);
  field("add").checked = true;
  for (const option of ["name", "key"]) choose(option, "");
  checkName();
  field("add").focus();
  field("add").dispatchEvent(new Event("change", { bubbles: true }));
});
