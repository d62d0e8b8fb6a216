/** The map page. The URL's query is its state. */
import { getJson } from "./api.js";
import { placeMarker, placeRow } from "./places.js";

const TYPING_PAUSE_MS = 150;

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

const state = new URLSearchParams(location.search);
const map = L.map("map", { maxZoom: 19, worldCopyJump: true }).setView([20, 0], 2);
const shown = L.featureGroup().addTo(map);
/** @type {import("./api.js").Dataset[]} */
let datasets = [];
let asking = new AbortController();

/** @param {boolean} fit whether to bring the answer into view */
async function ask(fit) {
  asking.abort();
  asking = new AbortController();
  const query = new URLSearchParams();
  for (const name of ["dataset", "tag", "q"]) if (element(name).value) query.set(name, element(name).value);
  for (const name of ["lat", "lon"]) query.set(name, state.get(name) ?? "");
  history.replaceState(null, "", `?${query}`);

  /** @type {import("./api.js").Place[]} */
  let places = [];
  try {
    const answer = await getJson(`near?${query}`, asking.signal);
    places = answer.features;
    element("engine-used").textContent = `Answered by the ${answer.engine} engine`;
    element("status").textContent = places.length ? "Click the map to ask there." : "No place matches.";
  } catch (error) {
    if (/** @type {Error} */ (error).name === "AbortError") return;
    element("status").textContent = /** @type {Error} */ (error).message;
  }
  element("places").replaceChildren(...places.map(placeRow));
  shown.clearLayers();
  if (!places.length) return;
  shown.addLayer(L.circleMarker([Number(state.get("lat")), Number(state.get("lon"))], { radius: 6, color: "#c2410c" }));
  places.forEach((place, index) => shown.addLayer(placeMarker(place, index, Number(state.get("lon")))));
  if (fit) map.fitBounds(shown.getBounds(), { padding: [60, 60], maxZoom: 18, animate: false });
}

/** @param {L.LatLng} point */
function setPoint(point) {
  state.set("lat", point.lat.toFixed(6));
  state.set("lon", point.wrap().lng.toFixed(6));
}

/** @param {boolean} keepPoint */
function openDataset(keepPoint) {
  const bbox = datasets.find(({ name }) => name === element("dataset").value)?.bbox;
  if (bbox) map.fitBounds(L.latLngBounds([bbox[1], bbox[0]], [bbox[3], bbox[2]]), { animate: false });
  if (!keepPoint) setPoint(map.getCenter());
  ask(keepPoint);
}

function listen() {
  let typing = 0;
  map.on("click", (event) => {
    setPoint(event.latlng);
    ask(false);
  });
  element("dataset").addEventListener("change", () => openDataset(false));
  for (const name of ["tag", "q"]) {
    element(name).value = state.get(name) ?? "";
    element(name).addEventListener("input", () => {
      clearTimeout(typing);
      typing = setTimeout(ask, TYPING_PAUSE_MS, true);
    });
  }
}

async function start() {
  const tileUrl = document.querySelector("meta[name=tile-url]")?.getAttribute("content");
  if (tileUrl) L.tileLayer(tileUrl, { maxZoom: 19 }).addTo(map);
  map.attributionControl.addAttribution('© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors');
  datasets = (await getJson("datasets")).datasets;
  if (!datasets.length) throw new Error("There is no dataset yet. Send a PBF file to POST /jobs.");
  const wanted = state.get("dataset");
  if (wanted && !datasets.some(({ name }) => name === wanted)) element("dataset").append(new Option(wanted, wanted, false, true));
  element("dataset").append(...datasets.map(({ name }) => new Option(name, name, false, name === wanted)));
  listen();
  openDataset(state.has("lat") && state.has("lon"));
}

start().catch((error) => {
  element("status").textContent = error.message;
});
