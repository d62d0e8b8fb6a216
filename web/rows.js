/** Changes to the rows of a table. Each gives the change that undoes it. */
import { getJson, Problem, request } from "./api.js";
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
async function fetchRow(dataset, id) {
  const reply = await request(`${urlOf(dataset, id)}?geometry=shape`, { cache: "no-store" });
  return { feature: await reply.json(), etag: String(reply.headers.get("ETag")) };
}

/**
 * @param {Row} row
 * @returns {Record<string, string>}
 */
export const tagsOf = ({ feature }) => JSON.parse(feature.properties.tags ?? "{}") ?? {};

/**
 * A row's number may have gone to another since it was shown, so the row must still have the tags that it had.
 * @param {string} dataset
 * @param {string} id
 * @param {Record<string, string>} tags
 */
export async function fetchSameRow(dataset, id, tags) {
  const row = await fetchRow(dataset, id);
  const text = (/** @type {Record<string, string>} */ pairs) => JSON.stringify(Object.entries(pairs).sort());
  if (text(tagsOf(row)) !== text(tags)) throw new Error("Somebody has changed this row meanwhile. Search again to see it as it is.");
  return row;
}

/**
 * A table that the page has numbered has keys that are in none of its columns.
 * @param {import("./api.js").Dataset} dataset
 * @returns {Promise<string | undefined>} the column that has them
 */
export async function keyColumn({ name, key }) {
  if (!key) return undefined;
  const column = key.toLowerCase();
  const { features } = await getJson(`collections/${name}/items?limit=100`);
  const isOwn = features.length ? features.every((/** @type {any} */ feature) => tagsOf({ feature, etag: "" })[column] === feature.id) : column !== "id";
  return isOwn ? column : undefined;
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
    throw new Error(etag ? "Somebody has changed this row meanwhile. Open it again." : `There is a row “${decodeURIComponent(url.split("/")[3])}” already. Give this one something that tells it apart.`);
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
  const { properties } = await getJson(`collections/${name}/queryables`);
  if ("id" in properties) throw new Error("This table has no key, and numbering its rows would clash with its column “id”. Import it again, and choose the column that tells its rows apart.");
  const content = await (await request(`datasets/${name}/download?f=csv&geometry=shape`)).blob();
  await importKeyed(name, content);
}

/** @param {string} name */
export const startList = (name) => importKeyed(name, "id,lat,lon,name,tags\n");
