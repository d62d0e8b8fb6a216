/** The page's whole state is the query of its URL, so Back and a shared link restore it. */

/** @typedef {Record<string, string | string[]>} Changes an empty value removes the name */
/** @typedef {"always" | "if-hidden" | "never"} Fit when to move the map to the answer */

let state = new URLSearchParams(location.search);
/** @type {(fit: Fit) => void} */
let listener = () => {};

/** @param {string} name */
export const get = (name) => state.get(name) ?? "";

/** @param {string} name */
export const getAll = (name) => state.getAll(name).filter(Boolean);

const url = () => `?${String(state).replaceAll("%2F", "/")}`;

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
 * Asks a new question, to which the chosen place may be no answer.
 * @param {Changes} changes
 * @param {Fit} fit
 * @param {string} [typedIn] the field that is being typed in, whose changes make one step of the history together
 */
export function ask(changes, fit = "if-hidden", typedIn) {
  const before = url();
  apply({ place: "", layer: "", ...changes });
  if (url() === before || (typedIn && history.state === typedIn)) set({});
  else history.pushState(typedIn, "", url());
  listener(fit);
}

/**
 * @param {(fit: Fit) => void} onQuestion
 * @param {() => void} onHistory called after Back or Forward
 */
export function listen(onQuestion, onHistory) {
  listener = onQuestion;
  addEventListener("popstate", () => {
    state = new URLSearchParams(location.search);
    onHistory();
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
