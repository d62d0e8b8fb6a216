/** Every matching place: as density tiles, or as dots once few enough are in view. */
import { credentials, getJson, latestOnly, request } from "./api.js";
import { map, positionOf } from "./map.js";
import { choosePlace } from "./places.js";

const DOTS_FROM_ZOOM = 16;
const DOTS_MAX = 1000;

/** An image cannot send the token, so with one a tile is fetched instead. */
class DensityLayer extends L.TileLayer {
  /**
   * @param {L.Coords} coords
   * @param {L.DoneCallback} done
   */
  createTile(coords, done) {
    if (!credentials().Authorization) return super.createTile(coords, done);
    const image = new Image();
    image.alt = "";
    image.onload = () => {
      URL.revokeObjectURL(image.src);
      done(undefined, image);
    };
    request(this.getTileUrl(coords), { quiet: true })
      .then(async (reply) => (image.src = URL.createObjectURL(await reply.blob())))
      .catch((error) => done(error, image));
    return image;
  }
}

const tiles = new DensityLayer("", { className: "density", pane: "density", maxZoom: 22, opacity: 0.7 });
const dots = L.layerGroup().addTo(map);
const newest = latestOnly();
/** @type {{dataset: string, filters: URLSearchParams, url: string} | undefined} */
let shown;

function boxInView() {
  const view = map.getBounds();
  const [west, east] = [view.getSouthWest().wrap().lng, view.getNorthEast().wrap().lng];
  return [west, view.getSouth(), east, view.getNorth()].map((edge) => edge.toFixed(7)).join();
}

/** @param {import("./api.js").Place} place */
function dot(place) {
  const style = { className: "place-dot", radius: 3.5, weight: 1, fillOpacity: 0.55, bubblingMouseEvents: false };
  return L.circleMarker(positionOf(place), style).on("click", () => choosePlace(place));
}

async function chooseLayer() {
  const signal = newest();
  if (!shown) return;
  let page;
  if (map.getZoom() >= DOTS_FROM_ZOOM) {
    const url = `collections/${shown.dataset}/items?${shown.filters}&bbox=${boxInView()}&limit=${DOTS_MAX}&fields=name`;
    page = await getJson(url, { signal, quiet: true }).catch(() => undefined); // the tiles then stay
    if (signal.aborted) return;
  }
  dots.clearLayers();
  if (!page || page.links.some((/** @type {{rel: string}} */ link) => link.rel === "next")) return void tiles.addTo(map);
  tiles.remove();
  for (const place of page.features) dots.addLayer(dot(place));
}

/**
 * @param {import("./api.js").Dataset} dataset
 * @param {URLSearchParams} filters which the service has accepted
 */
export function showDensity(dataset, filters) {
  const url = `tiles/${dataset.name}/{z}/{x}/{y}.png?${filters}&v=${dataset.version}`;
  if (url === shown?.url) return;
  shown = { dataset: dataset.name, filters, url };
  tiles.setUrl(url);
  chooseLayer();
}

export function hideDensity() {
  shown = undefined;
  newest();
  tiles.remove();
  dots.clearLayers();
}

map.on("moveend", chooseLayer);
