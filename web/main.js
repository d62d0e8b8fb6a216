/** Ties the controls to the state, and the state to what is shown. */
import { askForToken } from "./api.js";
import { catalog, extractAround, findDataset, holdsOrigin, isTable, loadDatasets, loadDatasetsOrSignIn, shortName } from "./catalog.js";
import { offerDatasets } from "./datasets.js";
import { element, notify, say } from "./dom.js";
import { closeEditor, isEditing, moveEdited, offerEditing } from "./editor.js";
import { showMore } from "./filters.js";
import { forgetImport, offerImport, resumeImport } from "./importer.js";
import { hasPanned, map, onSingleClick, pointAt, restoreView, setCredit, showBox } from "./map.js";
import { locate, originAt } from "./origin.js";
import { showChosen } from "./places.js";
import { isRoute } from "./question.js";
import { shadeRegions } from "./regions.js";
import { showAnswer, showNothing } from "./results.js";
import { extendRoute, isDrawing, setDrawing } from "./route.js";
import { sketchDataset } from "./sketch.js";
import { resetSql, suggestSql } from "./sql.js";
import * as state from "./state.js";

/** @type {Record<string, string>} */
const TABS = { places: "", regions: "Count by region", sql: "SQL" };
const WHAT = ["search", "category", "tag", "q", "where", "all", "open_at", "within", "bbox", "in", "regions"];
const WHERE = ["lat", "lon", "pin", "from", "radius", "route", "travel", "minutes", "view"];
/** An extract that fills the map from this zoom on is a town, and opens at its streets. */
const TOWN_ZOOM = 12;

/** @type {string | undefined} */
let shownDataset;
let questions = 0;

const chosenTab = () => (state.get("tab") in TABS ? state.get("tab") : "places");

function showTab() {
  const hasData = catalog.datasets.length > 0;
  for (const tab of Object.keys(TABS)) element(`panel-${tab}`).hidden = tab !== chosenTab() || !hasData;
  element("explore").hidden = element("map-tools").hidden = chosenTab() !== "places" || !hasData;
  element("tab-bar").hidden = chosenTab() === "places" || !hasData;
  say("tab-title", TABS[chosenTab()]);
  if (chosenTab() !== "sql") resetSql();
}

/**
 * Moves the map to a dataset that has just been chosen.
 * @returns {state.Fit}
 */
function enterDataset() {
  const box = findDataset()?.focus ?? findDataset()?.bbox;
  const isAsked = Boolean(state.get("route") || state.get("search") || (state.get("lat") && state.get("lon")));
  resetSql();
  setDrawing(false);
  if (restoreView()) return "never";
  if (box) showBox(box);
  return isAsked || (!isTable() && map.getZoom() >= TOWN_ZOOM) ? "always" : "never";
}

/** @param {state.Fit} fit */
function render(fit) {
  const isEmpty = !catalog.datasets.length;
  questions++;
  for (const id of ["dataset", "datasets-open", "import-open"]) element(id).hidden = isEmpty;
  element("sign-in").hidden = !catalog.restricted;
  showTab();
  if (isEmpty) {
    element("import").hidden = false;
    sketchDataset(undefined);
    showNothing();
    shownDataset = undefined;
    return say("import-status", catalog.problems.length ? new Error(catalog.problems[0]) : catalog.restricted ? "Sign in to see the datasets that are not public." : "");
  }
  const chosen = state.get("dataset") || catalog.datasets[0].name;
  state.set({ dataset: chosen, engine: catalog.engines.includes(state.get("engine")) ? state.get("engine") : "" });
  const names = new Set([...catalog.datasets.map(({ name }) => name), chosen]);
  element("dataset").replaceChildren(...[...names].map((name) => new Option(shortName(name), name, false, name === chosen)));
  element("dataset").title = chosen;
  element("place-add").hidden = !isTable();
  if (chosen !== shownDataset) closeEditor();
  const moves = chosen === shownDataset ? fit : enterDataset();
  shownDataset = chosen;
  if (!state.get("lat") || !state.get("lon")) state.set(pointAt(map.getCenter()));
  const base = extractAround() ?? findDataset();
  setCredit([...new Set([findDataset()?.attribution, base?.attribution])].filter(Boolean).join(", "));
  sketchDataset(base);
  suggestSql();
  showAnswer(moves);
}

/**
 * Where the person is stays, if the dataset has that place too.
 * @param {string} name
 */
function switchTo(name) {
  const dataset = findDataset(name);
  const stays = dataset && (!dataset.places || (state.get("pin") && holdsOrigin(dataset)));
  shownDataset = undefined;
  state.ask({ ...Object.fromEntries([...WHAT, ...(stays ? ["travel", "minutes"] : WHERE)].map((part) => [part, ""])), dataset: name });
}

/** @param {string} [dataset] the one to show, in place of the current one */
async function reload(dataset) {
  const before = findDataset();
  await loadDatasets();
  const now = findDataset();
  // An earlier version may be of another town.
  const hasMoved = now?.bbox && before && holdsOrigin(before) && !holdsOrigin(now);
  if (dataset || !now || hasMoved) switchTo(dataset ?? now?.name ?? "");
  else render("never");
}

async function start() {
  element("retry").hidden = true;
  try {
    await loadDatasetsOrSignIn();
    render("if-hidden");
  } catch (error) {
    say("status", error);
    element("retry").hidden = false;
  }
}

/** @param {L.LatLng} point */
function click(point) {
  if (!element("import").hidden || !catalog.datasets.length || chosenTab() !== "places") return;
  if (isEditing()) moveEdited(point);
  else if (isDrawing()) extendRoute(point);
  else if (isRoute()) notify("The list follows the route. Take that away to search around a point.");
  else state.ask({ ...originAt(point), ...(state.get("directions") && Object.fromEntries(Object.keys(state.NO_CARD).map((name) => [name, state.get(name)]))) }, "never");
}

async function askNearMe() {
  const asked = questions;
  notify("Finding where you are…");
  const changes = await locate();
  notify("");
  // The browser may take so long that the person has asked something else.
  if (asked === questions) state.ask(changes, "always");
}

state.listen(
  (fit) => {
    forgetImport(false);
    render(fit);
  },
  (isSameQuestion) => {
    closeEditor();
    if (!isSameQuestion) return [restoreView(), render("never")];
    showTab();
    showChosen();
    shadeRegions();
  },
);
onSingleClick(click);
map.on("moveend settle", () => {
  const isOffered = hasPanned() && !isRoute();
  if (!isOffered && document.activeElement === element("ask-centre")) element("locate").focus();
  element("ask-centre").hidden = !isOffered;
});
for (const tab of Object.keys(TABS)) {
  element(`tab-${tab}`).addEventListener("click", () => {
    state.push({ ...state.NO_CARD, tab: tab === "places" ? "" : tab }, "");
    showMore(false);
    showTab();
    showChosen();
    shadeRegions();
    element({ places: "advanced-open", regions: "regions", sql: "sql" }[tab] ?? "").focus();
  });
}
element("ask-centre").addEventListener("click", () => state.ask(originAt(map.getCenter()), "never"));
element("locate").addEventListener("click", () => askNearMe().catch(notify));
element("retry").addEventListener("click", start);
element("sign-in").addEventListener("click", async () => {
  if (!(await askForToken())) return;
  element("import").hidden = true;
  await start();
});
element("dataset").addEventListener("change", () => {
  forgetImport(true);
  notify("");
  switchTo(element("dataset").value);
});
offerImport(reload);
offerDatasets(async (dataset) => {
  forgetImport(true);
  notify("");
  await reload(dataset);
});
offerEditing(async () => {
  await loadDatasets();
  forgetImport(false);
  render("never");
});
start().then(resumeImport);
