/** A button for each of the dataset's commonest tags. */
import { amount, element, make } from "./dom.js";
import * as state from "./state.js";

const CHIPS = 6;
const BOOKKEEPING = /^(source|created_by|note|fixme|check_date|addr|tiger|attribution|modification_date)\b/i;
const KINDS = /^(amenity|shop|tourism|leisure|historic|office|craft)$/;

export function pressChips() {
  for (const chip of element("chips").children) chip.ariaPressed = String(chip.textContent === state.get("tag"));
}

/**
 * @param {import("./api.js").Dataset} dataset
 * @param {(tag: string) => void} choose
 */
export function showChips(dataset, choose) {
  // A comma in a value, or = in a key, would mean something else to `tag`.
  const usable = dataset.tags.filter(({ key, value }) => key && value && !BOOKKEEPING.test(key) && !key.includes("=") && !value.includes(","));
  const kindsFirst = usable.sort((a, b) => Number(KINDS.test(b.key)) - Number(KINDS.test(a.key)));
  const chips = kindsFirst.slice(0, CHIPS).map(({ key, value, count }) => {
    const tag = `${key}=${value}`;
    return make("button", { title: amount(count), onclick: () => choose(state.get("tag") === tag ? "" : tag) }, tag);
  });
  element("chips").replaceChildren(...chips);
  pressChips();
}
