/** The page's whole state is the query of its URL, so Back and a shared link restore it. */

/** @typedef {Record<string, string | string[]>} Changes an empty value removes the name */
/** @typedef {"always" | "if-hidden" | "never"} Fit when to move the map to the answer */

/** These say which card is open. */
export const NO_CARD = { place: "", layer: "", directions: "" };
const NOT_OF_THE_QUESTION = [...Object.keys(NO_CARD), "view", "tab", "sql", "regions"];

let state = new URLSearchParams(location.search);
let before = new URLSearchParams();
/** @type {(fit: Fit) => void} */
let listener = () => {};

/** @param {string} name */
export const get = (name) => state.get(name) ?? "";

/** @param {string} name */
export const getAll = (name) => state.getAll(name).filter(Boolean);

/** @param {string} name as it was in the last question */
export const previous = (name) => before.get(name) ?? "";

const url = () => `?${String(state).replaceAll("%2F", "/")}`;

const question = () => String([...state].filter(([name]) => !NOT_OF_THE_QUESTION.includes(name)));

/** @param {Changes} changes */
function apply(changes) {
  for (const [name, value] of Object.entries(changes)) {
    const values = [value].flat().filter(Boolean);
    if (String(values) === String(state.getAll(name)) && values.length) continue;
    state.delete(name);
    for (const each of values) state.append(name, each);
  }
}

/**
 * Notes something that is no new question, such as the view.
 * @param {Changes} changes
 */
export function set(changes) {
  apply(changes);
  history.replaceState(history.state, "", url());
}

/**
 * The same as a step of its own, which Back takes away again.
 * @param {Changes} changes
 * @param {string} step changes with the same name make one step together
 */
export function push(changes, step) {
  const old = url();
  apply(changes);
  if (url() === old || (step && history.state === step)) set({});
  else history.pushState(step, "", url());
}

/**
 * Asks a new question, to which the chosen place may be no answer.
 * @param {Changes} changes
 * @param {Fit} fit
 * @param {string} [typedIn] the field that is being typed in
 */
export function ask(changes, fit = "if-hidden", typedIn = "") {
  before = new URLSearchParams(state);
  push({ ...NO_CARD, ...changes }, typedIn);
  listener(fit);
}

/**
 * @param {(fit: Fit) => void} onQuestion
 * @param {(isSameQuestion: boolean) => void} onHistory called after Back or Forward
 */
export function listen(onQuestion, onHistory) {
  listener = onQuestion;
  addEventListener("popstate", () => {
    const [asked, view] = [question(), get("view")];
    state = new URLSearchParams(location.search);
    if (question() === asked) set({ view });
    onHistory(question() === asked);
  });
}

/**
 * A query for the API, from the names that have a value.
 * @param {string[]} names
 * @param {Record<string, string>} [more]
 */
export function query(names, more = {}) {
  const given = names.flatMap((name) => getAll(name).map((value) => [name, value]));
  return new URLSearchParams([...given, ...Object.entries(more).filter(([, value]) => value)]);
}
