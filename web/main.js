/** Ties the controls to the state, and the state to what is shown. */
import { askForToken } from "./api.js";
import { catalog, findDataset, isTable, loadDatasets, loadDatasetsOrSignIn } from "./catalog.js";
import { offerDatasets } from "./datasets.js";
import { element, oneTabStop, say } from "./dom.js";
import { revealUsedFields } from "./filters.js";
import { offerImport, resumeImport } from "./importer.js";
import { map, onSingleClick, pointAt, restoreView, setCredit, showBox } from "./map.js";
import { listRegions } from "./regions.js";
import { showAnswer, showNothing } from "./results.js";
import { extendRoute, isDrawing, setDrawing } from "./route.js";
import { showSearchText } from "./search.js";
import { sketchDataset } from "./sketch.js";
import { resetSql, suggestSql } from "./sql.js";
import * as state from "./state.js";

const TABS = ["places", "regions", "sql"];
const OF_A_DATASET = ["lat", "lon", "pin", "radius", "search", "category", "tag", "q", "where", "within", "open_at", "route", "all", "view"];
/** An extract that fills the map from this zoom on is a town, and opens at its streets. */
const TOWN_ZOOM = 12;

/** @type {string | undefined} */
let shownDataset;

function showTab() {
  const chosen = TABS.includes(state.get("tab")) ? state.get("tab") : TABS[0];
  for (const tab of TABS) {
    element(`tab-${tab}`).ariaSelected = String(tab === chosen);
    element(`panel-${tab}`).hidden = tab !== chosen || !catalog.datasets.length;
  }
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
  for (const id of ["dataset", "datasets-open", "import-open", "explore"]) element(id).hidden = isEmpty;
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
  element("dataset").replaceChildren(...[...names].map((name) => new Option(name, name, false, name === chosen)));
  const moves = chosen === shownDataset ? fit : enterDataset();
  shownDataset = chosen;
  if (!state.get("lat") || !state.get("lon")) state.set(pointAt(map.getCenter()));
  setCredit(findDataset()?.attribution);
  sketchDataset(findDataset());
  showSearchText();
  suggestSql();
  showAnswer(moves);
}

/** @param {string} dataset */
function switchTo(dataset) {
  shownDataset = undefined;
  state.ask({ ...Object.fromEntries(OF_A_DATASET.map((name) => [name, ""])), dataset });
}

/** @param {string} [dataset] the one to show, in place of the current one */
async function reload(dataset) {
  await loadDatasets();
  if (dataset || !findDataset()) switchTo(dataset ?? "");
  else render("never");
}

async function start() {
  element("retry").hidden = true;
  try {
    await loadDatasetsOrSignIn();
    revealUsedFields();
    render("if-hidden");
    await listRegions();
  } catch (error) {
    say("status", error);
    element("retry").hidden = false;
  }
}

/**
 * @param {L.LatLng} point
 * @param {state.Fit} fit
 */
function askAt(point, fit) {
  if (element("import").hidden && catalog.datasets.length) state.ask({ ...pointAt(point), pin: "1", search: "", route: "" }, fit);
}

function locate() {
  say("status", "Finding where you are…");
  navigator.geolocation.getCurrentPosition(
    ({ coords }) => askAt(L.latLng(coords.latitude, coords.longitude), "always"),
    (error) => say("status", new Error(`The browser gave no location: ${error.message}`)),
    { timeout: 20_000 },
  );
}

state.listen(render, () => {
  restoreView();
  revealUsedFields();
  render("never");
});
onSingleClick((point) => (isDrawing() ? extendRoute(point) : askAt(point, "never")));
oneTabStop(element("tabs"));
for (const tab of TABS) {
  element(`tab-${tab}`).addEventListener("click", () => {
    state.set({ tab: tab === TABS[0] ? "" : tab });
    showTab();
  });
}
element("ask-centre").addEventListener("click", () => askAt(map.getCenter(), "never"));
element("locate").addEventListener("click", locate);
element("retry").addEventListener("click", start);
element("sign-in").addEventListener("click", async () => {
  if (!(await askForToken())) return;
  element("import").hidden = true;
  await start();
});
element("dataset").addEventListener("change", () => switchTo(element("dataset").value));
offerImport(reload);
offerDatasets(reload);
start().then(resumeImport);
