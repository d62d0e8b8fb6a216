/** Making elements. Places' text comes from strangers, so it only ever becomes a text node. */

/** @param {string} id */
export const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string} id
 * @param {unknown} message an Error shows as one, unless a newer request only took its request's place
 */
export function say(id, message) {
  if (message instanceof Error && message.name === "AbortError") return;
  element(id).textContent = message instanceof Error ? message.message : String(message);
  element(id).classList.toggle("error", message instanceof Error);
}

/**
 * A table row that a click or Enter chooses, and that the arrow keys leave.
 * @param {() => void} choose
 * @param {...HTMLElement} cells
 */
export function gridRow(choose, ...cells) {
  const row = make("tr", { tabIndex: 0, onclick: choose }, ...cells);
  row.addEventListener("keydown", (event) => {
    const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
    if (next instanceof HTMLElement) next.focus();
    else if (event.key === "Enter" || event.key === " ") choose();
    else return;
    event.preventDefault();
  });
  return row;
}

/** @param {number} count */
export const amount = (count) => Math.round(count).toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const several = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
