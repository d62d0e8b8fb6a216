/** The way from the origin to the chosen place: its line on the map, and its steps on the card. */
import { getJson, Problem } from "./api.js";
import { distanceText, durationText, make } from "./dom.js";
import { map, shapeInView, show } from "./map.js";
import { originName } from "./origin.js";
import { BY_MODE } from "./parts.js";
import { network } from "./question.js";
import * as state from "./state.js";

/** @typedef {{name: string | null, turn: string, travel_m: number}} Step */

/** @type {Record<string, string>} */
const TURNS = {
  depart: "Set off", straight: "Go straight on", left: "Turn left", right: "Turn right", slight_left: "Bear left", slight_right: "Bear right",
  sharp_left: "Turn sharp left", sharp_right: "Turn sharp right", u_turn: "Turn round", roundabout: "Go round the roundabout", ferry: "Take the ferry",
  arrive: "Arrive",
};
const LONGEST_MINUTES = "120";

const line = L.layerGroup().addTo(map);

export const hideDirections = () => void line.clearLayers();

/** @param {Step} step */
function stepItem({ name, turn, travel_m }) {
  const joint = turn === "depart" ? " along " : turn === "roundabout" || turn === "ferry" ? ", " : " onto ";
  return make("li", {}, `${TURNS[turn]}${name ? joint + name : ""}`, make("small", {}, turn === "arrive" ? "" : distanceText(travel_m)));
}

/**
 * @param {string} to a place's id, or LAT,LON
 * @param {HTMLElement} box
 * @param {AbortSignal} signal
 */
export async function showDirections(to, box, signal) {
  const travel = state.get("directions");
  const query = state.query(["dataset"], { from: `${state.get("lat")},${state.get("lon")}`, to, travel, minutes: LONGEST_MINUTES, ...network() });
  const start = make("p", { className: "hint" }, `From ${originName()}. Click the map to start elsewhere.`);
  try {
    const route = await getJson(`route?${query}`, { signal });
    const { travel_s, travel_m, steps } = route.properties;
    const total = make("strong", { id: "journey" }, `${durationText(travel_s)} ${BY_MODE[travel]}, ${distanceText(travel_m)}`);
    box.append(total, start, make("ol", { id: "steps" }, ...steps.map(stepItem)));
    show(shapeInView(route, { style: { className: "way", weight: 5, opacity: 0.85 }, interactive: false }).addTo(line).getBounds(), 18);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const text = error.message.replace(/^from: the point/, "the start").replace(/^to: the point/, "the place").replace("120 minutes", "two hours");
    box.append(make("p", { className: "error" }, `${text[0].toUpperCase()}${text.slice(1)}.`), start);
  }
}
