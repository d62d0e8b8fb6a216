/** Places as list rows and markers. Their text comes from strangers, so it only ever becomes textContent. */

/** @typedef {import("./api.js").Place} Place */

/**
 * @param {string} className
 * @param {string} text
 */
function span(className, text) {
  return Object.assign(document.createElement("span"), { className, textContent: text });
}

/** @param {Place} place */
function title(place) {
  return place.properties.name || place.id;
}

/** @param {number} metres */
function distanceText(metres) {
  return metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`;
}

/**
 * @param {Place} place
 * @param {number} index
 */
export function placeRow(place, index) {
  const tags = Object.entries(place.properties.tags).filter(([key]) => key !== "name");
  const row = document.createElement("li");
  row.append(
    span("number", `${index + 1}`),
    span("name", title(place)),
    span("distance", distanceText(place.properties.distance_m)),
    span("tags", tags.map((tag) => tag.join("=")).join(" · ")),
  );
  return row;
}

/**
 * @param {Place} place
 * @param {number} index
 * @param {number} nearLon the marker goes on the copy of the world that is nearest to this
 */
export function placeMarker(place, index, nearLon) {
  const [ownLon, lat] = place.geometry.coordinates;
  const lon = ownLon + 360 * Math.round((nearLon - ownLon) / 360);
  const icon = L.divIcon({ className: "place-marker", html: span("", `${index + 1}`), iconSize: [24, 24] });
  return L.marker([lat, lon], { icon }).bindPopup(span("", title(place)));
}
