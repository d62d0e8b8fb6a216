/** A button for each group of places in an extract, or for a table's commonest values. */
import { catalog, findDataset, GROUP_ICONS, icon, isTable } from "./catalog.js";
import { amount, element, make, oneTabStop } from "./dom.js";
import { askHere } from "./origin.js";
import * as state from "./state.js";

const TAG_CHIPS = 6;
/** @type {Record<string, string>} */
const SHORT_NAMES = { food: "Food", sights: "Sights", outdoors: "Outdoors" };

let shownVersion = "";

function groupChips() {
  return Object.keys(GROUP_ICONS).flatMap((id) => catalog.kinds.get(id) ?? []).map(({ id, name, count }) => {
    const onclick = () => askHere({ category: state.get("category") === id ? "" : id, search: "", q: "" });
    return make("button", { value: id, title: amount(count), onclick }, icon(id), SHORT_NAMES[id] ?? name);
  });
}

function tagChips() {
  // A comma or & in a value, or = in a key, would mean something else to `tag`.
  const usable = (findDataset()?.tags ?? []).filter(({ key, value, count }) => count > 1 && key && value && !key.includes("=") && !/[,&]/.test(value));
  return usable.slice(0, TAG_CHIPS).map(({ key, value, count }) => {
    const tag = `${key}=${value}`;
    const others = () => state.getAll("tag").filter((each) => !each.startsWith(`${key}=`));
    const onclick = () => askHere({ tag: [...others(), state.getAll("tag").includes(tag) ? "" : tag] });
    return make("button", { value: tag, title: amount(count), onclick }, `${key}: ${value}`);
  });
}

export function showChips() {
  const version = findDataset()?.version ?? "";
  if (version !== shownVersion) element("chips").replaceChildren(...(isTable() ? tagChips() : groupChips()));
  shownVersion = version;
  const pressed = [state.get("category"), ...state.getAll("tag")];
  for (const chip of element("chips").querySelectorAll("button")) chip.ariaPressed = String(pressed.includes(chip.value));
}

oneTabStop(element("chips"));
// A mouse's wheel turns only up and down.
element("quick").addEventListener("wheel", ({ deltaY }) => (element("quick").scrollLeft += deltaY), { passive: true });
