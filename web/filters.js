/** The controls for when and how, the fields under More, and the errors beside them. */
import { Problem } from "./api.js";
import { catalog, isTable, roadsAround } from "./catalog.js";
import { durationText, element, make, notify } from "./dom.js";
import { askHere } from "./origin.js";
import * as question from "./question.js";
import * as state from "./state.js";
import { readTags } from "./typed.js";

const TYPING_PAUSE_MS = 200;
const FIELDS = ["radius", "q", "tag", "where"];
const MINUTES = [5, 10, 15, 20, 30, 45, 60, 90, 120];

/** @type {Map<string, number>} the fields whose text has yet to reach the state, with their timers */
const typing = new Map();

export const noRoads = () =>
  isTable() ? "Travel needs an OpenStreetMap extract of this area. Import one with its roads." : "This extract has no roads. Import it again with “Include the roads” ticked.";

/** @param {boolean} isOpen */
export function showMore(isOpen) {
  element("advanced").hidden = !isOpen;
  element("advanced-open").ariaExpanded = String(isOpen);
}

/** @param {string} name */
const valuesIn = (name) => (name === "tag" ? readTags(element(name).value) : [element(name).value.trim()]).filter(Boolean);

function showTravel() {
  const chosen = Number(question.minutes());
  element("travel").value = question.mode();
  element("travel").hidden = question.isRoute();
  element("travel").querySelector("option")?.replaceChildren(question.mode() ? "Straight line" : "Travel…");
  element("minutes").hidden = !question.mode();
  element("minutes").replaceChildren(...[...new Set([...MINUTES, chosen])].sort((a, b) => a - b).map((each) => new Option(durationText(60 * each), String(each), false, each === chosen)));
  for (const id of ["travel", "minutes"]) element(id).classList.toggle("on", Boolean(question.mode()));
}

export function showFilters() {
  for (const name of FIELDS) {
    if (!typing.has(name) && String(valuesIn(name)) !== String(state.getAll(name))) element(name).value = state.getAll(name).join(" & ");
  }
  const time = state.get("open_at");
  const chosen = /^\d/.test(time) ? time : "";
  element("open-now").ariaPressed = String(time === "now");
  if (element("open_at").value !== chosen) element("open_at").value = chosen;
  showTravel();
  element("all").checked = Boolean(state.get("all"));
  element("all-row").hidden = isTable();
  element("engine").hidden = element("engine-used").hidden = catalog.engines.length < 2;
  element(`engine-${state.get("engine") || catalog.engines[0]}`).checked = true;
}

/** @param {number} position from 1 */
function markedCondition(position) {
  const characters = [...state.get("where"), " "];
  const at = Math.min(position - Number(question.joinsConditions()), characters.length);
  return make("code", {}, characters.slice(0, at - 1).join(""), make("mark", {}, characters[at - 1]), characters.slice(at, -1).join(""));
}

/**
 * @param {Error} error
 * @returns {[string, string]} the field at fault, if any, and the message
 */
function blame(error) {
  try {
    question.radius();
  } catch (own) {
    return ["radius", /** @type {Error} */ (own).message];
  }
  if (/^travel: .* no roads/.test(error.message)) return ["search", noRoads()];
  const [, name = "", rest = ""] = /^(radius|q|tag|where|open_at): (.*)$/s.exec(error.message) ?? [];
  return [name === "q" && state.get("search") ? "search" : name, rest.replace(/^./, (first) => first.toUpperCase())];
}

/**
 * Puts the error beside its field, and returns whether it has one.
 * @param {Error} [error] none takes the last away
 */
export function showFault(error) {
  const [field, message] = error ? blame(error) : [];
  for (const name of [...FIELDS, "search", "open_at"]) {
    element(name).ariaInvalid = String(name === field);
    element(`${name}-error`).textContent = name === field ? String(message) : "";
  }
  if (error instanceof Problem && error.position) element("where-error").append(markedCondition(error.position));
  if (field && field !== "search") showMore(true);
  return Boolean(field);
}

for (const name of FIELDS) {
  const read = () => {
    clearTimeout(typing.get(name));
    if (!typing.delete(name)) return;
    // The box and this field both say what a place is called.
    askHere({ [name]: valuesIn(name), ...(name === "q" && { search: "" }) }, name);
  };
  element(name).addEventListener("input", () => {
    clearTimeout(typing.get(name));
    typing.set(name, setTimeout(read, TYPING_PAUSE_MS));
  });
  element(name).addEventListener("change", read);
}
element("advanced-open").addEventListener("click", () => showMore(Boolean(element("advanced").hidden)));
element("open-now").addEventListener("click", () => state.ask({ open_at: state.get("open_at") === "now" ? "" : "now" }));
element("open_at").addEventListener("change", () => state.ask({ open_at: element("open_at").value }, "if-hidden", "open_at"));
element("travel").addEventListener("change", () => {
  const travel = element("travel").value;
  if (!travel || roadsAround()) return askHere({ travel, minutes: travel && question.minutes() });
  element("travel").value = question.mode();
  notify(new Error(noRoads()));
});
element("minutes").addEventListener("change", () => state.ask({ minutes: element("minutes").value }, "always"));
element("all").addEventListener("change", () => state.ask({ all: element("all").checked ? "1" : "" }));
for (const engine of ["local", "hive"]) element(`engine-${engine}`).addEventListener("change", () => state.ask({ engine }, "never"));
