/** The page's whole state is the query of its URL. */

export const FILTERS = ["tag", "q", "where", "within"];

const state = new URLSearchParams(location.search);

/** @param {string} name */
export const get = (name) => state.get(name) ?? "";

/** @param {Record<string, string>} changes an empty value removes the name */
export function set(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  history.replaceState(null, "", `?${String(state).replaceAll("%2F", "/")}`);
}

/**
 * A query for the API, from the names that have a value.
 * @param {string[]} names
 * @param {Record<string, string>} [more]
 */
export function query(names, more = {}) {
  return new URLSearchParams([...names.filter(get).map((name) => [name, get(name)]), ...Object.entries(more)]);
}
