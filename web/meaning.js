/** Has the service read the text in the box. What that says of where, when and how becomes those parts of the question. */
import { getJson } from "./api.js";
import { isExtract, kindName } from "./catalog.js";
import { ANYWHERE, isPinned, locate, originAt } from "./origin.js";
import { readingUrl, setMeaning } from "./question.js";
import * as state from "./state.js";

/**
 * @typedef {import("./api.js").Place} Place
 * @typedef {{id: string, name: string | null, lat: number, lon: number}} Anchor
 * @typedef {{category?: string, filter?: string, what?: string, here?: string, near?: Anchor, in?: Anchor,
 *   travel?: string, minutes?: number, radius?: number, ignored?: string[]}} Understood
 * @typedef {{understood: Understood, features: Place[]}} Reply
 * @typedef {{notes: string[], found: Place[], hasMoved: boolean}} Reading `found` is what has the name, whatever the filters say
 */

export const SURE = 0.8;
export const GUESS = 0.5;
/** Each round takes words from the text, and one is nearly always enough. */
const ROUNDS_MAX = 3;

/** @param {Place | undefined} place */
export const confidence = (place) => place?.properties.match?.confidence ?? 1;

/** A text with nothing but where or when leaves what was asked for before. */
const whatWasAsked = () => Object.fromEntries(["search", "category", "q"].map((name) => [name, state.previous(name)]));

/**
 * @param {Reply} reply
 * @returns {state.Changes | undefined} nothing if the text only says what is asked for
 */
function otherParts({ understood, features: [first] }) {
  if (first?.properties.match?.level === "position") {
    const [lon, lat] = first.geometry.coordinates;
    return { ...whatWasAsked(), ...ANYWHERE, ...originAt(L.latLng(lat, lon)) };
  }
  const { what, near, in: area, travel, minutes, radius } = understood;
  if (what === undefined) return undefined;
  const filter = new URLSearchParams(understood.filter);
  const keepsOrigin = isPinned() && Boolean(travel ?? state.get("travel"));
  return {
    ...(what ? { search: what } : whatWasAsked()),
    ...(near && { ...ANYWHERE, ...originAt(L.latLng(near.lat, near.lon), near.name ?? "") }),
    ...(area && understood.filter && {
      ...(!keepsOrigin && { ...originAt(L.latLng(area.lat, area.lon)), pin: "", radius: "" }),
      in: area.name ?? "", within: filter.get("within") ?? "", bbox: filter.get("bbox") ?? "",
    }),
    ...(filter.has("open_at") && { open_at: String(filter.get("open_at")) }),
    ...(travel && { travel, minutes: String(minutes) }),
    ...(radius && { radius: `${radius} m` }),
  };
}

/**
 * @param {string} text
 * @returns {string[]}
 */
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}'’]+/gu) ?? [];

/**
 * The words that most of the best names share. Unlike the text, they are spelt rightly.
 * @param {Place[]} found
 */
function sharedWords(found) {
  const names = found.filter((place) => confidence(place) >= Math.min(GUESS, confidence(found[0]))).map(({ properties }) => properties.name ?? "");
  const words = (names[0] ?? "").split(/\s+/).filter((word) => wordsOf(word).length);
  const shared = words.filter((word) => 2 * names.filter((name) => wordsOf(name).includes(String(wordsOf(word)[0]))).length > names.length);
  return (shared.length ? shared : words).join(" ") || state.get("search");
}

/**
 * @param {Reply} reply
 * @param {string} text
 */
function doubts({ understood: { ignored = [], here = "", filter, category, near, in: area }, features: [first] }, text) {
  const left = ignored.filter((word) => !wordsOf(here).includes(word.toLowerCase()));
  const anchor = near ?? area;
  const notes = left.length ? [`Left out of the search: ${left.map((word) => `“${word}”`).join(", ")}.`] : [];
  if (confidence(first) >= SURE || here) return notes;
  if (anchor) return [...notes, `It is doubtful whether “${text}” means ${anchor.name}.`];
  if (!filter) return [...notes, confidence(first) < GUESS ? "These are only guesses." : "No match is certain: several places fit, or none fits exactly."];
  const kinds = (category ?? "").split(",").map(kindName).filter(Boolean).join(" or ");
  return left.length || !kinds ? notes : [`It is doubtful whether “${text}” means ${kinds}.`];
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Reading>}
 */
export async function readText(signal) {
  /** @type {Reading} */
  const reading = { notes: [], found: [], hasMoved: false };
  for (let round = 1; state.get("search"); round++) {
    const text = state.get("search");
    /** @type {Reply} */
    const reply = await getJson(readingUrl(text), { signal });
    const { understood, features } = reply;
    const parts = round < ROUNDS_MAX ? otherParts(reply) : undefined;
    reading.notes = [...new Set([...reading.notes, ...doubts(reply, text)])];
    if (!parts) {
      const isAddress = !understood.filter && isExtract() && (features[0]?.properties.match?.level ?? "place") !== "place";
      setMeaning({ filter: new URLSearchParams(understood.filter ?? { q: sharedWords(features) }), isName: !understood.filter, isAddress });
      return { ...reading, found: understood.filter ? [] : features };
    }
    if (understood.here) Object.assign(parts, await locate().catch((error) => void reading.notes.push(error.message)));
    signal.throwIfAborted();
    state.set(parts);
    reading.hasMoved ||= ["lat", "travel", "radius", "in"].some((name) => name in parts);
  }
  setMeaning(undefined);
  return reading;
}
