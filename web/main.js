/** Ties the controls to the state, and the state to what is shown. */
import { getJson } from "./api.js";
import { pressChips, showChips } from "./chips.js";
import { showDensity } from "./density.js";
import { element, say } from "./dom.js";
import { offerImport } from "./importer.js";
import { followView, map, setCredit, showBox } from "./map.js";
import { askNear } from "./near.js";
import { listRegions, shadeRegions } from "./regions.js";
import { suggestSql } from "./sql.js";
import * as state from "./state.js";
import "./takeaway.js";

const TYPING_PAUSE_MS = 150;
const BOXES = ["tag", "q", "where", "radius"];
const TABS = ["places", "regions", "sql"];

/** @type {import("./api.js").Dataset[]} */
let datasets = [];
/** What the density and the regions show, which a click on the map does not change. */
let drawn = "";

const current = () => datasets.find(({ name }) => name === state.get("dataset"));

/** @param {L.LatLng} point */
const pointAt = (point) => ({ lat: Math.max(-90, Math.min(90, point.lat)).toFixed(6), lon: point.wrap().lng.toFixed(6) });

/**
 * @param {Record<string, string>} changes
 * @param {Parameters<typeof askNear>[0]} fit
 */
async function ask(changes, fit = "if-hidden") {
  state.set(changes);
  pressChips();
  element("within").hidden = !state.get("within");
  element("within").textContent = `In ${state.get("within").replace(/^.*?\//, "")} ✕`;
  const dataset = current();
  if (!(await askNear(fit)) || !dataset) return;
  const wanted = `${dataset.version} ${state.query([...state.FILTERS, "regions", "engine"])}`;
  if (wanted === drawn) return;
  drawn = wanted;
  showDensity(dataset, state.query(state.FILTERS));
  shadeRegions((within) => change({ within, ...pointAt(map.getCenter()) }, "never"));
}

/**
 * A new question, to which the marked place may be no answer.
 * @param {Record<string, string>} changes
 * @param {Parameters<typeof askNear>[0]} [fit]
 */
function change(changes, fit) {
  for (const name of BOXES) if (name in changes && element(name).value.trim() !== changes[name]) element(name).value = changes[name];
  if (!element("explore").hidden) ask({ ...changes, place: "" }, fit);
}

/** @param {string} chosen */
function showTab(chosen) {
  for (const tab of TABS) {
    element(`tab-${tab}`).ariaSelected = String(tab === chosen);
    element(`panel-${tab}`).hidden = tab !== chosen;
  }
  state.set({ tab: chosen === TABS[0] ? "" : chosen });
}

/** @param {boolean} keepView */
function showDataset(keepView) {
  const dataset = current();
  const box = dataset?.focus ?? dataset?.bbox;
  const hasPoint = Boolean(state.get("lat") && state.get("lon"));
  if (box && !keepView) showBox(box);
  if (dataset) showChips(dataset, (tag) => change({ tag }));
  setCredit(dataset?.attribution);
  suggestSql(state.get("dataset"));
  for (const name of BOXES) element(name).value = state.get(name);
  ask(hasPoint ? {} : pointAt(map.getCenter()), hasPoint && !keepView ? "always" : "never");
}

/** @param {string} dataset */
function startAfresh(dataset) {
  state.set({ dataset, lat: "", lon: "", radius: "", tag: "", q: "", where: "", within: "", place: "" });
}

/** @param {boolean} keepView */
async function load(keepView) {
  const listing = await getJson("datasets");
  datasets = listing.datasets;
  element("dataset").hidden = element("import-open").hidden = element("explore").hidden = !datasets.length;
  if (!datasets.length) {
    element("import").hidden = false;
    return say("status", listing.problems.length ? new Error(listing.problems[0]) : "There is no dataset yet.");
  }
  const chosen = state.get("dataset") || datasets[0].name;
  state.set({ dataset: chosen });
  const names = new Set([...datasets.map(({ name }) => name), chosen]);
  element("dataset").replaceChildren(...[...names].map((name) => new Option(name, name, false, name === chosen)));
  element("engine").hidden = listing.engines.length < 2;
  if (!listing.engines.includes(state.get("engine"))) state.set({ engine: "" });
  element(`engine-${state.get("engine") || listing.engines[0]}`).checked = true;
  showTab(TABS.includes(state.get("tab")) ? state.get("tab") : TABS[0]);
  showDataset(keepView);
  await listRegions();
}

function locate() {
  say("status", "Finding where you are…");
  navigator.geolocation.getCurrentPosition(
    ({ coords }) => change(pointAt(L.latLng(coords.latitude, coords.longitude)), "always"),
    (error) => say("status", new Error(`The browser gave no location: ${error.message}`)),
    { timeout: 20_000 },
  );
}

function listen() {
  let typing = 0;
  const readBoxes = () => change(Object.fromEntries(BOXES.map((name) => [name, element(name).value.trim()])));
  for (const name of BOXES) {
    element(name).addEventListener("input", () => {
      clearTimeout(typing);
      typing = setTimeout(readBoxes, TYPING_PAUSE_MS);
    });
  }
  for (const tab of TABS) element(`tab-${tab}`).addEventListener("click", () => showTab(tab));
  for (const engine of ["local", "hive"]) element(`engine-${engine}`).addEventListener("change", () => ask({ engine }, "never"));
  map.on("click", (event) => change(pointAt(event.latlng), "never"));
  element("ask-centre").addEventListener("click", () => change(pointAt(map.getCenter()), "never"));
  element("locate").addEventListener("click", locate);
  element("within").addEventListener("click", () => change({ within: "" }, "never"));
  element("regions").addEventListener("change", () => ask({ regions: element("regions").value }, "never"));
  element("dataset").addEventListener("change", () => {
    startAfresh(element("dataset").value);
    showDataset(false);
  });
  offerImport((dataset) => {
    startAfresh(dataset);
    return load(false);
  });
}

listen();
load(followView()).catch((error) => say("status", error));
