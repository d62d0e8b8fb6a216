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
 * Makes the children one stop of the Tab key, with the arrow keys between them.
 * @param {HTMLElement} parent
 */
export function oneTabStop(parent) {
  const items = () => /** @type {HTMLButtonElement[]} */ ([...parent.children]).filter((item) => !item.hidden && !item.disabled);
  const settle = (/** @type {EventTarget | null} */ current) => {
    const stop = items().find((item) => item === current) ?? items()[0];
    for (const item of items()) item.tabIndex = item === stop ? 0 : -1;
  };
  parent.addEventListener("focusin", (event) => settle(event.target));
  parent.addEventListener("keydown", (event) => {
    const at = items().findIndex((item) => item === event.target);
    const to = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: items().length - 1 }[event.key];
    if (to === undefined) return;
    items()[to]?.focus();
    event.preventDefault();
  });
  new MutationObserver(() => settle(document.activeElement)).observe(parent, { childList: true, subtree: true, attributeFilter: ["hidden"] });
  settle(null);
}

/**
 * A table row that a click, Enter or the space bar chooses.
 * @param {() => void} choose
 * @param {...HTMLElement} cells
 */
export function gridRow(choose, ...cells) {
  const row = make("tr", { tabIndex: -1, onclick: choose }, ...cells);
  row.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose();
  });
  return row;
}

/**
 * @param {string} id of a table
 * @param {string[]} columns
 * @param {unknown[][]} rows
 */
export function fillTable(id, columns, rows) {
  const cells = (/** @type {unknown[]} */ row) => row.map((cell) => make("td", {}, String(cell ?? "")));
  element(id).replaceChildren(
    make("thead", {}, make("tr", {}, ...columns.map((column) => make("th", {}, column)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...cells(row)))),
  );
}

/** @param {string} id */
export const dialog = (id) => /** @type {HTMLDialogElement} */ (document.getElementById(id));

/**
 * @param {string} question
 * @param {string} action the label of the button that agrees
 * @returns {Promise<boolean>}
 */
export function confirmed(question, action) {
  const box = dialog("confirm-dialog");
  say("confirm-text", question);
  say("confirm-yes", action);
  box.returnValue = "";
  box.showModal();
  return new Promise((resolve) => box.addEventListener("close", () => resolve(box.returnValue === "yes"), { once: true }));
}

/** @param {number} metres */
export function distanceText(metres) {
  return metres < 999.5 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(metres < 100_000 ? 1 : 0)} km`;
}

/** @param {number} count */
export const amount = (count) => Math.round(count).toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const several = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function durationText(seconds) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}

/**
 * A button whose work cannot be started twice by a double click.
 * @param {string} label
 * @param {() => unknown} work
 * @param {(error: Error) => void} [report]
 */
export function actionButton(label, work, report = notify) {
  let isBusy = false;
  const onclick = async (/** @type {MouseEvent} */ { detail }) => {
    if (isBusy || detail > 1) return;
    isBusy = true;
    try {
      await work();
    } catch (error) {
      report(/** @type {Error} */ (error));
    }
    isBusy = false;
  };
  return make("button", { type: "button", onclick }, label);
}

const NOTICE_MS = 5000;
let noticeTimer = 0;

/**
 * Tells something in passing, over the map. It stays if it has a button.
 * @param {string | Error} message an empty one takes the last away
 * @param {HTMLElement} [button]
 */
export function notify(message, button) {
  if (message instanceof Error && message.name === "AbortError") return;
  const text = make("span", { className: message instanceof Error ? "error" : "" }, message instanceof Error ? message.message : message);
  const close = make("button", { ariaLabel: "Dismiss", onclick: () => notify("") }, "✕");
  clearTimeout(noticeTimer);
  element("notice").replaceChildren(...(message ? [text, ...(button ? [button, close] : [])] : []));
  if (!button) noticeTimer = setTimeout(() => element("notice").replaceChildren(), NOTICE_MS * (message instanceof Error ? 2 : 1));
}
