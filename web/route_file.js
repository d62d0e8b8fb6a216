/** The line in a GPX, KML or GeoJSON file. */

const BYTES_MAX = 64 << 20;

/** @param {any} json */
function fromGeojson(json) {
  const features = json.features ?? [json];
  const geometry = features.length === 1 ? (features[0].geometry ?? features[0]) : undefined;
  if (geometry?.type === "MultiLineString") return geometry.coordinates.flat();
  return geometry?.type === "LineString" ? geometry.coordinates : [];
}

/** @param {Document} xml */
function fromXml(xml) {
  const [track, route, lines] = ["trkpt", "rtept", "LineString > coordinates"].map((name) => [...xml.querySelectorAll(name)]);
  if (lines.length === 1) return String(lines[0].textContent).trim().split(/\s+/).map((text) => text.split(",").map(Number));
  if (xml.querySelectorAll("trk").length > 1) return [];
  return (track.length ? track : route).map((point) => ["lon", "lat"].map((name) => parseFloat(point.getAttribute(name) ?? "")));
}

/**
 * @param {File} file
 * @returns {Promise<number[][] | undefined>} longitudes and latitudes, if the file is one route
 */
export async function readRoute(file) {
  if (file.size > BYTES_MAX || !/\.(gpx|kml|(geo)?json)$/i.test(file.name)) return undefined;
  try {
    const text = await file.text();
    /** @type {number[][]} */
    const positions = /json$/i.test(file.name) ? fromGeojson(JSON.parse(text)) : fromXml(new DOMParser().parseFromString(text, "text/xml"));
    const isSound = positions.length && positions.every(([lon, lat]) => Math.abs(lon) <= 180 && Math.abs(lat) <= 90);
    return isSound ? positions.map(([lon, lat]) => [lon, lat]) : undefined;
  } catch {
    return undefined; // an import of it will name the fault
  }
}
