/** The lines in a GPX, KML or GeoJSON file that is a route. */

const BYTES_MAX = 64 << 20;

/**
 * @param {any} json
 * @returns {number[][][]}
 */
function fromGeojson(json) {
  const features = json.features ?? [json];
  const geometry = features.length === 1 ? (features[0].geometry ?? features[0]) : undefined;
  if (geometry?.type === "MultiLineString") return geometry.coordinates;
  return geometry?.type === "LineString" ? [geometry.coordinates] : [];
}

/**
 * A KML with points other than the ends of its line is a file of places.
 * @param {Document} xml
 */
function fromXml(xml) {
  const all = (/** @type {string} */ selector, /** @type {ParentNode} */ parent = xml) => [...parent.querySelectorAll(selector)];
  const lines = all("LineString > coordinates").map((line) => String(line.textContent).trim().split(/\s+/).map((text) => text.split(",").map(Number)));
  const isEnd = (/** @type {Element} */ point) => {
    const [lon, lat] = String(point.textContent).split(",").map(Number);
    return [lines[0][0], lines[0].at(-1)].some((end = []) => Math.hypot(end[0] - lon, end[1] - lat) < 0.001);
  };
  if (lines.length) return lines.length === 1 && !all("Polygon").length && all("Point > coordinates").every(isEnd) ? lines : [];
  const tracks = all("trk").length ? all("trk") : all("rte");
  return tracks.map((track) => all("trkpt, rtept", track).map((point) => ["lon", "lat"].map((name) => parseFloat(point.getAttribute(name) ?? ""))));
}

/**
 * Fails for a route that is broken. The import of any other broken file names its fault.
 * @param {File} file
 * @returns {Promise<number[][][]>} lines of longitudes and latitudes, and none if the file is no route
 */
export async function readRoute(file) {
  if (file.size > BYTES_MAX || !/\.(gpx|kml|(geo)?json)$/i.test(file.name)) return [];
  const text = await file.text();
  const isXml = !/json$/i.test(file.name);
  const broken = new Error(`${file.name} is cut off or damaged, so only a part of its route could be searched. Save it again.`);
  if (isXml && /<(trkpt|rtept)/.test(text) && !/<\/gpx>/.test(text)) throw broken;
  const xml = isXml ? new DOMParser().parseFromString(text.trimStart(), "text/xml") : undefined;
  let lines;
  try {
    lines = (xml ? fromXml(xml) : fromGeojson(JSON.parse(text))).filter((line) => line.length);
  } catch {
    return [];
  }
  if (lines.length && xml?.querySelector("parsererror")) throw broken;
  if (!lines.flat().every(([lon, lat]) => Math.abs(lon) <= 180 && Math.abs(lat) <= 90)) return [];
  return lines.map((line) => line.map(([lon, lat]) => [lon, lat]));
}
