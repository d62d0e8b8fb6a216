/** The list of datasets, with their versions and feeds. */
import { getJson, Problem, request } from "./api.js";
import { catalog, loadDatasets } from "./catalog.js";
import { actionButton, confirmed, dialog, element, make, say, several } from "./dom.js";
import * as state from "./state.js";
import { downloadDataset } from "./takeaway.js";

/** @typedef {{version: string, places: number | null, source: string | null, created: string | null, current: boolean}} Version */

/** @type {(dataset?: string) => Promise<void>} */
let open;

/** @param {string | null} time */
const when = (time) => (time ? new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" }) : "never");

/**
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
const button = (label, work) => actionButton(label, work, (error) => say("datasets-status", error));

/** @param {string} message what was changed */
async function refresh(message) {
  await open();
  await list();
  say("datasets-status", message);
  dialog("datasets-dialog").querySelector("button")?.focus();
}

/** @param {string} name */
async function feedText(name) {
  try {
    const { every, paused, last_run, error, bad_files } = await getJson(`datasets/${name}/feed`, { quiet: true });
    const trouble = error ? ` It is failing: ${error}` : bad_files?.length ? ` It could not read ${several(bad_files.length, "file")}.` : "";
    return paused ? "Its feed is paused, since it was rolled back." : `Its feed runs every ${every}. The last run: ${when(last_run)}.${trouble}`;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return error.status === 404 ? "It has no feed." : error.status === 401 ? "" : error.message;
  }
}

/**
 * @param {string} name
 * @param {Version} [version] by default the one that was in use before
 */
async function rollBack(name, version) {
  const body = version && JSON.stringify({ version: version.version });
  const { places } = await getJson(`datasets/${name}/rollback`, { method: "POST", body });
  await refresh(`${name} is back at the version with ${several(places ?? 0, "place")}.`);
}

/** @param {import("./api.js").Dataset} dataset */
async function remove({ name, places }) {
  if (!(await confirmed(`Delete ${name}, with its ${several(places, "place")} and all its versions? This cannot be undone.`, "Delete"))) return;
  await request(`datasets/${name}`, { method: "DELETE" });
  await refresh(`${name} is deleted.`);
}

/**
 * @param {string} name
 * @param {Version} version
 */
function versionRow(name, version) {
  const text = `${when(version.created)}: ${several(version.places ?? 0, "place")} from ${version.source ?? "an unknown source"}`;
  return make("div", { className: "row wrap" }, text, version.current ? make("strong", {}, "In use") : button("Use this version", () => rollBack(name, version)));
}

/** @param {import("./api.js").Dataset} dataset */
function publicSwitch({ name, public: isPublic }) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: isPublic });
  box.addEventListener("change", async () => {
    try {
      await request(`datasets/${name}`, { method: "PATCH", body: JSON.stringify({ public: box.checked }) });
      say("datasets-status", box.checked ? `${name} is public.` : `${name} is not public. If the service has a token, reading it needs one.`);
    } catch (error) {
      box.checked = !box.checked;
      say("datasets-status", error);
    }
  });
  return make("label", { className: "row" }, box, "Public: it can be read without a token");
}

/** @param {import("./api.js").Dataset} dataset */
async function entry(dataset) {
  const { name, places } = dataset;
  /** @type {[{versions: Version[]}, string]} */
  const [{ versions }, feed] = await Promise.all([getJson(`datasets/${name}/versions`), feedText(name)]);
  const actions = [
    button("Show", async () => {
      dialog("datasets-dialog").close();
      await open(name);
    }),
    button("Download", () => downloadDataset(name, state.query([], { f: "csv" }))),
    ...(versions.length > 1 ? [button("Undo the last change", () => rollBack(name))] : []),
    button("Delete", () => remove(dataset)),
  ];
  return make("li", {},
    make("h3", {}, name),
    make("p", { className: "hint" }, `${several(places, "place")}${dataset.roads ? ", with roads" : ""}. ${feed}`),
    make("div", { className: "row wrap" }, ...actions),
    publicSwitch(dataset),
    make("details", {}, make("summary", {}, several(versions.length, "version")), ...versions.map((version) => versionRow(name, version))),
  );
}

async function list() {
  await loadDatasets();
  element("dataset-list").replaceChildren(...(await Promise.all(catalog.datasets.map(entry))));
  say("datasets-status", catalog.problems.length ? new Error(catalog.problems.join("\n")) : "");
}

/** @param {typeof open} show called with a dataset to show, or with none after a change */
export function offerDatasets(show) {
  open = show;
  element("datasets-open").addEventListener("click", () => {
    element("dataset-list").replaceChildren();
    say("datasets-status", "Loading…");
    dialog("datasets-dialog").showModal();
    list().catch((error) => say("datasets-status", error));
  });
}
