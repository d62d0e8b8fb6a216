/** Adding, moving, editing and removing a table's row on the map. */
import { getJson } from "./api.js";
import { extractAround, findDataset, loadDatasets, title } from "./catalog.js";
import { actionButton, element, make, notify, say } from "./dom.js";
import { coveredWidth, inView, map, positionOf, show } from "./map.js";
import { confidence, SURE } from "./meaning.js";
import { addRow, changeRow, fetchRow, freeKey, numberRows } from "./rows.js";
import * as state from "./state.js";

/** @typedef {import("./api.js").Place} Place */

const marker = L.marker([0, 0], { icon: L.divIcon({ className: "edited-marker", iconSize: [26, 26] }), draggable: true, keyboard: false, zIndexOffset: 20_000 });
/** @type {{dataset: string, row?: import("./rows.js").Row, tags: Record<string, string>, hasMoved: boolean} | undefined} */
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

/** @returns {HTMLInputElement[]} */
const fields = () => [...element("editor-fields").querySelectorAll("input")];

/**
 * @param {string} name
 * @param {string} value
 */
function addField(name, value = "") {
  const known = fields().find((field) => field.name === name);
  if (known) return known;
  const input = Object.assign(document.createElement("input"), { name, value });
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
  const row = place && (await fetchRow(dataset.name, place.id));
  const tags = JSON.parse(row?.feature.properties.tags ?? "{}") ?? {};
  const columns = await columnsOf(dataset, tags);
  editing = { dataset: dataset.name, row, tags, hasMoved: !place };
  element("editor-fields").replaceChildren();
  for (const column of columns) addField(column, tags[column]).required = column === dataset.key?.toLowerCase();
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
 * @param {import("./rows.js").Row} [row] which is fetched again if the dataset had to be given keys
 */
async function withKeys(name, row) {
  const dataset = findDataset(name);
  if (!dataset || dataset.key) return row;
  await numberRows(dataset);
  await loadDatasets();
  return row && fetchRow(name, row.feature.id);
}

async function save() {
  if (!editing) return;
  const { dataset, tags, hasMoved } = editing;
  const row = await withKeys(dataset, editing.row);
  const values = Object.fromEntries(fields().map(({ name, value }) => [name, value.trim()]));
  const { lat, lng } = marker.getLatLng().wrap();
  const geometry = hasMoved ? { type: "Point", coordinates: [lng, lat].map((degrees) => Number(degrees.toFixed(7))) } : row?.feature.geometry;
  const id = values[String(findDataset(dataset)?.key).toLowerCase()] || row?.feature.id || (await freeKey(dataset));
  const text = `Saved ${fields()[0].value.trim() || "the place"}.`;
  if (row && id === row.feature.id) {
    const properties = Object.fromEntries(Object.entries(values).filter(([key, value]) => value !== (tags[key] ?? "")).map(([key, value]) => [key, value || null]));
    return finish(text, id, await changeRow(dataset, row, { properties, ...(hasMoved && { geometry }) }));
  }
  // A row with another key is another row.
  const undoAdding = await addRow(dataset, id, { type: "Feature", geometry, properties: Object.fromEntries(Object.entries(values).filter(([, value]) => value)) });
  const undoRemoving = row && (await changeRow(dataset, row));
  await finish(text, id, async () => [await undoRemoving?.(), await undoAdding()]);
}

/** @param {Place} place */
async function remove(place) {
  const dataset = state.get("dataset");
  await withKeys(dataset);
  await finish(`Removed ${title(place)}.`, "", await changeRow(dataset, await fetchRow(dataset, place.id)));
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
