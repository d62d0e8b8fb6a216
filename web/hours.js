/** Opening hours in words, on each place's own clock. The service reads the tag, so the page only asks it. */
import { getJson } from "./api.js";
import { make } from "./dom.js";
import { timeZone } from "./question.js";
import * as state from "./state.js";

const CHANGES_MAX = 12;
const DAY_MS = 86_400_000;
/** Hours that end by then belong to the evening before. */
const DAWN = "08:00";

/** The time on a clock, such as 2026-03-02T18:30. */
export const clock = (zone = timeZone()) => new Date().toLocaleString("sv", { timeZone: zone }).slice(0, 16).replace(" ", "T");

/** @param {string} zone */
const chosenDay = (zone) => (/^\d/.test(state.get("open_at")) ? state.get("open_at") : clock(zone)).slice(0, 10);

/**
 * @param {string} day
 * @param {number} days
 */
const dayAfter = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

/**
 * @param {string} day
 * @param {Intl.DateTimeFormatOptions} options
 */
const dayText = (day, options) => new Date(day).toLocaleDateString("en-GB", { timeZone: "UTC", ...options });

/**
 * @param {string} time
 * @param {string} today the nearer the time is to that, the less is said. It may be empty.
 */
export function timeText(time, today) {
  const day = time.slice(0, 10);
  const days = (Date.parse(day) - Date.parse(today)) / DAY_MS;
  if (days === 1 && time.endsWith("00:00")) return "midnight";
  if (days === 0) return time.slice(11);
  return `${dayText(day, days < 7 ? { weekday: "long" } : { weekday: "short", day: "numeric", month: "short" })} ${time.slice(11)}`;
}

/**
 * @param {import("./api.js").Hours | undefined} hours
 * @param {boolean} withEnd
 */
export function openState(hours, withEnd) {
  if (!hours || hours.state === "unknown") return [];
  const end = withEnd && hours.until ? ` until ${timeText(hours.until, chosenDay(hours.tz))}` : "";
  return [make("span", { className: hours.state }, `${hours.state === "open" ? "Open" : "Closed"}${end}`)];
}

/**
 * Follows the place's changes of state through one day.
 * @param {string} itemUrl
 * @param {string} day
 * @param {AbortSignal} signal
 */
async function hoursOfDay(itemUrl, day, signal) {
  const spans = [];
  const next = dayAfter(day, 1);
  for (let time = `${dayAfter(day, -1)}T23:59`, step = 0; time < next; step++) {
    /** @type {import("./api.js").Hours} */
    const { state: now, until } = (await getJson(`${itemUrl}?${new URLSearchParams({ hours_at: time, fields: "name" })}`, { signal })).properties.hours;
    const end = until ?? "9999";
    if (step === CHANGES_MAX) return "Not known";
    if (now !== "closed" && (time >= day || end > `${day}T${DAWN}`)) {
      const span = `${time < day ? "00:00" : time.slice(11)}–${end <= `${next}T${DAWN}` && !end.endsWith("T00:00") ? end.slice(11) : "24:00"}`;
      spans.push(now === "open" ? span : span === "00:00–24:00" ? "Not known" : `perhaps ${span}`);
    }
    time = end;
  }
  return spans.join(", ").replace("00:00–24:00", "Open all day") || "Closed";
}

/**
 * @param {string} itemUrl
 * @param {string} zone
 * @param {AbortSignal} signal
 * @returns {Promise<[string, string][]>} a week from the chosen day on, as names and hours. It is empty if nothing is known.
 */
export async function week(itemUrl, zone, signal) {
  const days = Array.from({ length: 7 }, (_, i) => dayAfter(chosenDay(zone), i));
  const hours = await Promise.all(days.map((day) => hoursOfDay(itemUrl, day, signal)));
  if (hours.every((text) => text === hours[0])) return hours[0] === "Not known" ? [] : [["Every day", hours[0]]];
  return days.map((day, i) => [`${dayText(day, { weekday: "long" })}${clock(zone).startsWith(day) ? " (today)" : ""}`, hours[i]]);
}
