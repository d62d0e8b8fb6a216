/** The rows that a job has left out, to be seen or downloaded. */
import { request } from "./api.js";
import { actionButton, amount, dialog, fillTable, make, say, several } from "./dom.js";
import { saveBlob } from "./takeaway.js";

const SHOWN_MAX = 200;

/** @param {string} text the service's own CSV, so every row ends with a line break */
function readCsv(text) {
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r?\n)/gy)) {
    rows[rows.length - 1].push(quoted?.replaceAll('""', '"') ?? plain);
    if (end !== "," && rows.push([]) > SHOWN_MAX + 1) break;
  }
  return rows.slice(0, -1);
}

/**
 * @param {import("./jobs.js").Job} job
 * @returns {HTMLElement[]} a sentence and its buttons, or nothing if no row was left out
 */
export function offerBadRows({ id, dataset, counts: { skipped: { bad_rows: count } } }) {
  const fetchRows = async () => (await request(`jobs/${id}/bad_rows`)).blob();
  const see = async () => {
    const [columns, ...rows] = readCsv(await (await fetchRows()).text());
    fillTable("bad-rows", columns, rows);
    say("bad-status", `${count > rows.length ? `These are the first ${amount(rows.length)} of ${amount(count)}. ` : ""}Download them, mend them, and import them again.`);
    dialog("bad-dialog").showModal();
  };
  if (!count) return [];
  const save = async () => saveBlob(await fetchRows(), `${dataset}_left_out.csv`);
  return [make("span", { className: "closed" }, `${several(count, "row")} could not be placed.`), ...[actionButton("See which", see), actionButton("Download", save)].map((button) => Object.assign(button, { className: "link" }))];
}
