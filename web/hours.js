/** Opening hours in words. The service reads the tag, so the page only asks it. */
import { getJson } from "./api.js";
import { make } from "./dom.js";
import { timeZone } from "./question.js";
import * as state from "./state.js";

const CHANGES_MAX = 12;

/** The time on the places' clock, such as 2026-03-02T18:30. */
export const clock = () => new Date().toLocaleString("sv", { timeZone: timeZone() }).slice(0, 16).replace(" ", "T");

export const chosenDay = () => (/^\d/.test(state.get("open_at")) ? state.get("open_at") : clock()).slice(0, 10);

/** @param {string} time */
function timeText(time) {
  const days = (Date.parse(time.slice(0, 10)) - Date.parse(chosenDay())) / 86_400_000;
  if (days === 1 && time.endsWith("00:00")) return "midnight";
  const date = new Date(`${time}Z`);
  if (days >= 7) return date.toLocaleDateString("en", { timeZone: "UTC", dateStyle: "medium" });
  return `${days ? `${date.toLocaleDateString("en", { timeZone: "UTC", weekday: "short" })} ` : ""}${time.slice(11)}`;
}

/**
 * @param {import("./api.js").Hours | undefined} hours
 * @param {boolean} withEnd
 */
export function openState(hours, withEnd) {
  if (!hours || hours.state === "unknown") return [];
  const end = withEnd && hours.until ? ` until ${timeText(hours.until)}` : "";
  return [make("span", { className: hours.state }, `${hours.state === "open" ? "Open" : "Closed"}${end}`)];
}

/**
 * Follows the place's changes of state through the chosen day.
 * @param {string} itemUrl
 * @param {AbortSignal} signal
 * @returns {Promise<string>} empty if they are not known
 */
export async function hoursOfDay(itemUrl, signal) {
  const day = chosenDay();
  const spans = [];
  for (let time = `${day}T00:00`, step = 0; time.startsWith(day); step++) {
    const query = new URLSearchParams({ hours_at: time, fields: "name" });
    /** @type {import("./api.js").Hours} */
    const { state: now, until } = (await getJson(`${itemUrl}?${query}`, { signal })).properties.hours;
    if (now === "unknown" || step === CHANGES_MAX) return "";
    const endsSoon = until && Date.parse(`${until}Z`) - Date.parse(`${time}Z`) < 86_400_000 && !until.endsWith("00:00");
    if (now === "open") spans.push(`${time.slice(11)}–${endsSoon ? until.slice(11) : "24:00"}`);
    time = until ?? "";
  }
  return spans.join(", ") || "Closed all day";
}
