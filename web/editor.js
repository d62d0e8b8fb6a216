/** Adding, moving, editing and removing a table's row on the map. */
import { getJson } from "./api.js";
import { extractAround, findDataset, loadDatasets, title } from "./catalog.js";
import { actionButton, element, make, notify, say } from "./dom.js";
import { coveredWidth, inView, map, positionOf, show } from "./map.js";
import { confidence, SURE } from "./meaning.js";
import { addRow, changeRow, fetchSameRow, freeKey, keyColumn, numberRows, tagsOf } from "./rows.js";
import * as state from "./state.js";

/** @typedef {import("./api.js").Place} Place */

const marker = L.marker([0, 0], { icon: L.divIcon({ className: "edited-marker", iconSize: [26, 26] }), draggable: true, keyboard: false, zIndexOffset: 20_000 });
/** @type {{dataset: string, row?: import("./rows.js").Row, key?: string, hasMoved: boolean} | undefined} */
let editing;
/** @type {() => Promise<void>} */
let reload;

export const isEditing = () => Boolean(editing);

/** @param {L.LatLng} point */
export function moveEdited(point) {
  marker.setLatLng(point);
  if (editing) editing.hasMoved = true;
}

export function closeEditor() {
  editing = undefined;
  marker.remove();
  element("editor").hidden = true;
}

const fields = () => /** @type {HTMLInputElement[]} */ ([...element("editor-fields").querySelectorAll("input, textarea")]);

/**
 * @param {string} name
 * @param {string} value
 */
function addField(name, value = "") {
  const known = fields().find((field) => field.name === name);
  if (known) return known;
  const input = /** @type {HTMLInputElement} */ (Object.assign(document.createElement(/[\r\n]/.test(value) ? "textarea" : "input"), { name, value }));
  // A field may show a text otherwise than it is stored, so only one that differs from this is saved.
  input.dataset.was = input.value;
  element("editor-fields").append(make("label", {}, make("span", {}, name.replaceAll("_", " ")), input));
  return input;
}

/**
 * The column of names comes first. The tag `name` only repeats it.
 * @param {import("./api.js").Dataset} dataset
 * @param {Record<string, string>} tags
 */
async function columnsOf({ name, read_as }, tags) {
  const { properties } = await getJson(`collections/${name}/queryables`);
  const own = Object.keys(properties).filter((key) => !["name", "category", "tags", "geometry"].includes(key));
  return [...new Set([read_as.name ?? "name", ...own, ...Object.keys(tags).filter((key) => key !== "name")])];
}

const middleOfMap = () => map.containerPointToLatLng(map.getSize().subtract([coveredWidth(), 0]).divideBy(2));

/**
 * @param {Place | undefined} place none for a new one
 * @param {boolean} onlyMoves
 */
async function open(place, onlyMoves) {
  const dataset = /** @type {import("./api.js").Dataset} */ (findDataset());
  const row = place && (await fetchSameRow(dataset.name, place.id, place.properties.tags));
  const tags = row ? tagsOf(row) : {};
  const [columns, key] = await Promise.all([columnsOf(dataset, tags), keyColumn(dataset)]);
  editing = { dataset: dataset.name, row, key, hasMoved: !place };
  element("editor-fields").replaceChildren();
  for (const column of key ? [...columns, key] : columns) addField(column, tags[column]).required = column === key;
  say("editor-title", place ? `${onlyMoves ? "Move" : "Edit"} ${title(place)}` : `A new place in ${dataset.name}`);
  for (const id of ["editor-error", "editor-found"]) say(id, "");
  element("editor-address").value = element("editor-column").value = "";
  element("editor-finder").hidden = !extractAround(({ streets }) => streets);
  element("editor-fields").hidden = /** @type {HTMLElement} */ (element("editor-column").parentElement).hidden = onlyMoves;
  element("editor").hidden = false;
  notify("");
  marker.setLatLng(place ? positionOf(place) : middleOfMap()).addTo(map);
  (onlyMoves ? element("editor-centre") : fields()[0]).focus();
}

/**
 * @param {string} text
 * @param {string} place the one to show afterwards
 * @param {import("./rows.js").Undo} undo
 */
async function finish(text, place, undo) {
  const showRow = async (/** @type {string} */ id) => {
    state.set({ ...state.NO_CARD, place: id });
    await reload();
  };
  const before = editing?.row?.feature.id ?? "";
  closeEditor();
  await showRow(place);
  const button = actionButton("Undo", async () => {
    await undo();
    await showRow(before);
    notify("Undone.");
  });
  notify(text, button);
  button.focus();
}

/**
 * @param {string} name of a dataset
 * @param {import("./rows.js").Row} [row] which is fetched again
 */
async function withKeys(name, row) {
  await loadDatasets();
  const dataset = findDataset(name);
  if (dataset && !dataset.key) await numberRows(dataset);
  return row && fetchSameRow(name, row.feature.id, tagsOf(row));
}

async function save() {
  if (!editing) return;
  const { dataset, key, hasMoved } = editing;
  const row = await withKeys(dataset, editing.row);
  const changed = Object.fromEntries(fields().filter(({ value, dataset: { was } }) => value !== was).map(({ name, value }) => [name, value.trim() || null]));
  const { lat, lng } = marker.getLatLng().wrap();
  const geometry = hasMoved ? { type: "Point", coordinates: [lng, lat].map((degrees) => Number(degrees.toFixed(7))) } : row?.feature.geometry;
  const id = changed[key ?? ""] || row?.feature.id || (await freeKey(dataset));
  const text = `Saved ${fields()[0].value.trim() || "the place"}.`;
  if (row && id === row.feature.id) return finish(text, id, await changeRow(dataset, row, { properties: changed, ...(hasMoved && { geometry }) }));
  // A row with another key is another row.
  const tags = row ? tagsOf(row) : {};
  const properties = { ...Object.fromEntries(fields().map(({ name }) => [name, tags[name] ?? null])), ...changed };
  const undoAdding = await addRow(dataset, id, { type: "Feature", geometry, properties });
  const undoRemoving = row && (await changeRow(dataset, row));
  await finish(text, id, async () => [await undoRemoving?.(), await undoAdding()]);
}

/** @param {Place} place */
async function remove(place) {
  const dataset = state.get("dataset");
  await withKeys(dataset);
  await finish(`Removed ${title(place)}.`, "", await changeRow(dataset, await fetchSameRow(dataset, place.id, place.properties.tags)));
}

/** @param {Place} place */
export const editButtons = (place) => [
  actionButton("Edit", () => open(place, false)),
  actionButton("Move", () => open(place, true)),
  actionButton("Remove", () => remove(place)),
];

async function findAddress() {
  const query = state.query(["lat", "lon"], { dataset: String(extractAround(({ streets }) => streets)?.name), q: element("editor-address").value, limit: "1" });
  if (!query.has("q")) return;
  const [found] = (await getJson(`search?${query}`)).features;
  if (!found) return say("editor-found", new Error("Nothing was found at that address."));
  const [lon, lat] = found.geometry.coordinates;
  moveEdited(inView(lat, lon));
  show(L.latLngBounds([marker.getLatLng()]), 18);
  say("editor-found", `${confidence(found) < SURE ? "Check the marker, since this match is doubtful" : "It is now at"}: ${found.properties.label}`);
}

function addColumn() {
  const name = element("editor-column").value.trim().toLowerCase().replace(/^(opening )?hours$/, "opening_hours");
  if (name) addField(name).focus();
  element("editor-column").value = "";
}

/** @param {typeof reload} showAgain called after each change */
export function offerEditing(showAgain) {
  reload = showAgain;
  const report = (/** @type {Error} */ error) => say("editor-error", error);
  const cancel = () => {
    closeEditor();
    element(element("detail").hidden ? "place-add" : "detail").focus();
  };
  /** @type {[string, string, () => void][]} a field, its button, and what Enter in the one or a click on the other does */
  const pairs = [["editor-address", "editor-find", () => void findAddress().catch(report)], ["editor-column", "editor-more", addColumn]];
  for (const [field, button, work] of pairs) {
    element(button).addEventListener("click", work);
    element(field).addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), work()));
  }
  marker.on("dragend", () => moveEdited(marker.getLatLng()));
  element("place-add").addEventListener("click", () => open(undefined, false).catch(notify));
  element("editor-centre").addEventListener("click", () => moveEdited(middleOfMap()));
  element("editor-cancel").addEventListener("click", cancel);
  element("editor").addEventListener("keydown", (event) => event.key === "Escape" && (event.preventDefault(), cancel()));
  element("editor").addEventListener("submit", async (event) => {
    event.preventDefault();
    element("editor-save").disabled = true;
    await save().catch(report);
    element("editor-save").disabled = false;
  });
}
