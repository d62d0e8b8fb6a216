/** A map drawn from the dataset's own vector tiles, for when there is no base map. */
import { request } from "./api.js";
import { addBaseMap, map } from "./map.js";

/** @typedef {{props: Record<string, string | undefined>, geomType: number, bbox: Record<string, number>}} Feature */

const AREA = 3;
const GREEN = /^(leisure\/(park|garden|pitch|golf|nature|playground|dog)|landuse\/(forest|grass|cemetery|meadow)|natural\/(wood|wetland|grass)|amenity\/grave)/;
const WATER = /^(natural\/(water|bay)|waterway|leisure\/(swimming|marina))/;
const MAIN_STREET = /^highway\/(motorway|trunk|primary|secondary)/;
const PATH = /^highway\/(footway|path|cycleway|steps|track|corridor|bridleway)/;
const TOWN = /^place\/(city|town|village|suburb|island)$/;

/** @type {any} The library comes as a classic script. */
const renderer = Reflect.get(window, "protomapsL");
let isWanted = false;
/** @type {import("./api.js").Dataset | undefined} */
let dataset;
/** @type {L.Layer | undefined} */
let layer;

/** @param {string} name of a colour in the style sheet */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @param {RegExp} kinds */
const isOf = (kinds) => (/** @type {number} */ _, /** @type {Feature} */ feature) => kinds.test(feature.props.category ?? "");

function paintRules() {
  const areas = (/** @type {string} */ fill, /** @type {(zoom: number, feature: Feature) => unknown} */ test) => ({
    dataLayer: "places",
    symbolizer: new renderer.PolygonSymbolizer({ fill: colour(fill) }),
    filter: (/** @type {number} */ zoom, /** @type {Feature} */ feature) => feature.geomType === AREA && test(zoom, feature),
  });
  const streets = (/** @type {string} */ stroke, /** @type {number} */ size, /** @type {RegExp} */ kinds) => ({
    dataLayer: "streets",
    symbolizer: new renderer.LineSymbolizer({
      color: colour(stroke), lineCap: "round", lineJoin: "round",
      width: (/** @type {number} */ zoom) => Math.max(0.8, size * 1.55 ** (zoom - 16)) + (stroke === "street-edge" ? 1.2 : 0),
    }),
    filter: isOf(kinds),
  });
  const roads = new RegExp(`^(?!${PATH.source})`);
  return [
    areas("green", isOf(GREEN)),
    areas("water", isOf(WATER)),
    { dataLayer: "boundaries", symbolizer: new renderer.LineSymbolizer({ color: colour("border"), width: 1, dash: [5, 4], dashColor: colour("border"), dashWidth: 1 }) },
    streets("street-edge", 0.1, PATH),
    streets("street-edge", 5, roads),
    streets("street", 5, roads),
    streets("main-street", 5, MAIN_STREET),
    areas("building", (_, { props }) => props.building),
  ];
}

function labelRules() {
  const text = (/** @type {string} */ font) => ({ font: `${font} system-ui, sans-serif`, fill: colour("faint"), stroke: colour("ground"), width: 2 });
  const centred = (/** @type {string} */ font) => new renderer.CenteredTextSymbolizer(text(font));
  // The library anchors a label at the first vertex, so an area is stood in for by the middle of its box.
  const inMiddle = (/** @type {any} */ inner) => ({
    place(/** @type {unknown} */ layout, /** @type {any[][]} */ rings, /** @type {Feature} */ feature) {
      const middle = rings[0][0].clone();
      const box = L.bounds(rings[0].map(({ x, y }) => L.point(x, y)));
      if (box.getSize().x < 70 || box.getSize().y < 40) return undefined;
      return inner.place(layout, [[Object.assign(middle, { x: box.getCenter().x, y: box.getCenter().y })]], { ...feature, geomType: 1 });
    },
  });
  return [
    { dataLayer: "places", maxzoom: 15, filter: isOf(TOWN), symbolizer: centred("600 13px") },
    { dataLayer: "streets", minzoom: 15, symbolizer: new renderer.LineLabelSymbolizer({ ...text("11px"), offset: -4 }) },
    { dataLayer: "places", minzoom: 14, symbolizer: inMiddle(centred("italic 11px")), filter: (/** @type {number} */ _, /** @type {Feature} */ feature) => feature.geomType === AREA },
  ];
}

/**
 * The library cannot send a token and does not look at a reply's status, so it is given each tile as a blob.
 * @param {string} name of the dataset
 */
function tileSource(name) {
  /** @type {Map<AbortController, number>} */
  const zooms = new Map();
  return {
    async get(/** @type {{z: number, x: number, y: number}} */ tile, /** @type {number} */ size) {
      for (const [other, zoom] of zooms) if (zoom !== tile.z) other.abort();
      const controller = new AbortController();
      let url = "";
      zooms.set(controller, tile.z);
      try {
        const reply = await request(`tiles/${name}/${tile.z}/${tile.x}/${tile.y}.mvt?fields=building`, { signal: controller.signal, quiet: true });
        url = URL.createObjectURL(await reply.blob());
        return await new renderer.ZxySource(url, false).get(tile, size);
      } catch {
        // Such a tile stays blank, and is asked for again when it next comes into view.
        throw new DOMException("The tile did not come.", "AbortError");
      } finally {
        zooms.delete(controller);
        URL.revokeObjectURL(url);
      }
    },
  };
}

function draw() {
  layer?.remove();
  layer = undefined;
  if (!isWanted || !dataset) return;
  const options = { url: "unused", attribution: "", className: "sketch", maxDataZoom: 17, maxZoom: 22, paintRules: paintRules(), labelRules: labelRules() };
  const made = renderer.leafletLayer(options);
  made.views.get("").tileCache.source = tileSource(dataset.name);
  layer = made.addTo(map);
}

/** @param {import("./api.js").Dataset | undefined} shown */
export function sketchDataset(shown) {
  if (shown?.version === dataset?.version) return;
  dataset = shown;
  draw();
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
addBaseMap((isMissing) => {
  if (isMissing === isWanted) return;
  isWanted = isMissing;
  draw();
});
