/** Changes to the rows of a table. Each gives the change that undoes it. */
import { Problem, request } from "./api.js";
import { findDataset } from "./catalog.js";
import { runJob, upload } from "./jobs.js";

/**
 * @typedef {{feature: any, etag: string}} Row as it was fetched
 * @typedef {() => Promise<unknown>} Undo
 */

/**
 * @param {string} dataset
 * @param {string} id
 */
const urlOf = (dataset, id) => `collections/${dataset}/items/${encodeURIComponent(id)}`;

/**
 * @param {string} dataset
 * @param {string} id
 * @returns {Promise<Row>}
 */
export async function fetchRow(dataset, id) {
  const reply = await request(`${urlOf(dataset, id)}?geometry=shape`, { cache: "no-store" });
  return { feature: await reply.json(), etag: String(reply.headers.get("ETag")) };
}

/**
 * Every change names the row that it expects, so that nobody else's is lost.
 * @param {string} method
 * @param {string} url
 * @param {string} etag empty if there should be no such row
 * @param {unknown} [body]
 * @returns {Promise<string>} the row's new ETag
 */
async function send(method, url, etag, body) {
  const headers = { "Content-Type": "application/json", ...(etag ? { "If-Match": etag } : { "If-None-Match": "*" }) };
  const reply = await request(url, { method, headers, body: JSON.stringify(body) }).catch((error) => {
    if (!(error instanceof Problem) || error.status !== 412) throw error;
    throw new Error(etag ? "Somebody has changed this row meanwhile. Open it again." : `There is a row “${decodeURIComponent(url.split("/")[3])}” already.`);
  });
  return reply.headers.get("ETag") ?? "";
}

/**
 * @param {string} dataset
 * @param {string} id
 * @param {unknown} feature
 * @returns {Promise<Undo>}
 */
export async function addRow(dataset, id, feature) {
  const etag = await send("PUT", urlOf(dataset, id), "", feature);
  return () => send("DELETE", urlOf(dataset, id), etag);
}

/**
 * @param {string} dataset
 * @param {Row} row
 * @param {unknown} [patch] none removes the row
 * @returns {Promise<Undo>}
 */
export async function changeRow(dataset, { feature, etag }, patch) {
  const url = urlOf(dataset, feature.id);
  const after = await send(patch ? "PATCH" : "DELETE", url, etag, patch);
  return () => send("PUT", url, patch ? after : "", feature);
}

/**
 * @param {string} dataset
 * @returns {Promise<string>} a number that no row has as its key
 */
export async function freeKey(dataset) {
  for (let number = (findDataset(dataset)?.places ?? 0) + 1, step = 1; ; number += step, step *= 2) {
    const isFree = await request(urlOf(dataset, String(number))).then(() => false, (error) => error.status === 404 || Promise.reject(error));
    if (isFree) return String(number);
  }
}

/**
 * @param {string} dataset
 * @param {BlobPart} content in the form of a download, whose first column is the key
 */
async function importKeyed(dataset, content) {
  const id = await upload(new File([content], `${dataset}.csv`), () => {});
  const job = await runJob({ upload: String(id), dataset, key: "id" }, () => {}).finally(() => request(`uploads/${id}`, { method: "DELETE" }));
  if (job.state !== "done") throw new Error(job.error ?? "The import was cancelled.");
}

/**
 * Only rows with keys can be changed, so those of a table with none get their numbers as keys.
 * @param {import("./api.js").Dataset} dataset
 */
export async function numberRows({ name }) {
  const content = await (await request(`datasets/${name}/download?f=csv&geometry=shape`)).blob();
  await importKeyed(name, content);
}

/** @param {string} name */
export const startList = (name) => importKeyed(name, "id,lat,lon,name,tags\n");
