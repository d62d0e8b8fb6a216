/** The fields that narrow a question, and the errors beside them. */
import { Problem } from "./api.js";
import { catalog, isTable, kindName } from "./catalog.js";
import { element, make, oneTabStop, say } from "./dom.js";
import { clock } from "./hours.js";
import { radius, timeZone } from "./question.js";
import * as state from "./state.js";

const TYPING_PAUSE_MS = 200;
const FIELDS = ["radius", "q", "tag", "where"];
const TAG_SEPARATOR = " & ";

/** @type {Map<string, number>} the fields whose text has yet to reach the state, with their timers */
const typing = new Map();

/**
 * @param {string} id
 * @param {string} text
 * @param {state.Changes} changes
 */
const removable = (id, text, changes) => make("button", { id, className: "on", title: "Take this away", onclick: () => remove(changes) }, `${text} ✕`);

/** @param {state.Changes} changes */
function remove(changes) {
  element("open-now").focus();
  state.ask(changes, "never");
}

export function showFilters() {
  for (const name of FIELDS) {
    const text = state.getAll(name).join(TAG_SEPARATOR);
    if (!typing.has(name) && element(name).value.trim() !== text) element(name).value = text;
  }
  const [time, category, within] = ["open_at", "category", "within"].map(state.get);
  const isChosen = /^\d/.test(time);
  element("open-now").ariaPressed = String(time === "now");
  element("open-later").ariaPressed = String(isChosen);
  element("time").hidden = !time;
  element("open_at").hidden = !isChosen;
  if (isChosen && element("open_at").value !== time) element("open_at").value = time;
  say("zone", `${isChosen ? "On the clock of" : `It is ${clock().slice(11)} in`} ${timeZone()}`);
  element("all").checked = Boolean(state.get("all"));
  element("all-row").hidden = isTable();
  const hasChip = [...element("chips").querySelectorAll("button")].some((chip) => chip.value === category);
  element("active").replaceChildren(
    ...(category && !hasChip ? [removable("kind", kindName(category) || category, { category: "" })] : []),
    ...(within ? [removable("within", `In ${within.replace(/^.*?\//, "")}`, { within: "" })] : []),
    ...(state.get("route") ? [removable("route-clear", "Along the route", { route: "" })] : []),
  );
  element("engine").hidden = element("engine-used").hidden = catalog.engines.length < 2;
  element(`engine-${state.get("engine") || catalog.engines[0]}`).checked = true;
}

/** A link may come with fields filled in, which must not narrow the list unseen. */
export function revealUsedFields() {
  if ([...FIELDS, "tab", "all", "engine"].some(state.get)) element("advanced").setAttribute("open", "");
}

/** @param {number} position from 1 */
function markedCondition(position) {
  const characters = [...state.get("where"), " "];
  const [before, after] = [characters.slice(0, position - 1), characters.slice(position, -1)];
  return make("code", {}, before.join(""), make("mark", {}, characters[position - 1]), after.join(""));
}

/**
 * @param {Error} error
 * @returns {[string, string]} the field at fault, if any, and the message
 */
function blame(error) {
  try {
    radius();
  } catch (own) {
    return ["radius", /** @type {Error} */ (own).message];
  }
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
  if (field) revealUsedFields();
  return Boolean(field);
}

for (const name of FIELDS) {
  const read = () => {
    typing.delete(name);
    const text = element(name).value.trim();
    // A search has no radius, and its text stands in for the name.
    const ended = name === "radius" || name === "q" ? "" : state.get("search");
    state.ask({ [name]: name === "tag" ? text.split(/ & (?=[^\s=]+(?:=|$| & ))/) : text, search: ended }, "if-hidden", name);
  };
  element(name).addEventListener("input", () => {
    clearTimeout(typing.get(name));
    typing.set(name, setTimeout(read, TYPING_PAUSE_MS));
  });
}
element("open-now").addEventListener("click", () => state.ask({ open_at: state.get("open_at") === "now" ? "" : "now" }));
element("open-later").addEventListener("click", () => state.ask({ open_at: /^\d/.test(state.get("open_at")) ? "" : clock() }));
element("open_at").addEventListener("change", () => element("open_at").value && state.ask({ open_at: element("open_at").value }, "if-hidden", "open_at"));
element("all").addEventListener("change", () => state.ask({ all: element("all").checked ? "1" : "" }));
for (const engine of ["local", "hive"]) element(`engine-${engine}`).addEventListener("change", () => state.ask({ engine }, "never"));
for (const id of ["tools", "active"]) oneTabStop(element(id));
