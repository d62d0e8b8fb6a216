/** Uploads a file, and runs and follows its jobs on the service. */
import { credentials, getJson, Problem } from "./api.js";
import { amount, several } from "./dom.js";

/**
 * @typedef {{format: string, columns: {name: string, used_as: string}[], changes?: {added: number, changed: number, removed: number},
 *   rows: {lat: number, lon: number, name: string | null, tags: Record<string, string>}[]}} Preview
 * @typedef {{id: string, dataset: string, state: string, stage: string | null, progress: number, error: string | null,
 *   counts: {read: number, places: number, skipped: {bad_rows: number}}, unchanged?: boolean, preview?: Preview}} Job
 * @typedef {(text: string, fraction?: number) => void} Report
 */

/** @type {Record<string, string>} */
const STAGES = { read: "Reading", sort: "Sorting", encode: "Encoding and indexing", store: "Storing", publish: "Publishing" };
const RETRY_MS = 1000;

let stop = () => {};

/** Stops the upload or the job that is at hand. */
export const cancel = () => stop();

/** @param {number} bytes */
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

/**
 * Outlasts a broken network, and a proxy that has lost the service, since the job goes on meanwhile.
 * @param {string} url
 * @param {Report} report
 */
async function getPatiently(url, report) {
  for (;;) {
    try {
      return await getJson(url);
    } catch (error) {
      if (error instanceof Problem && Number(error.status) < 500) throw error;
      report("Waypost cannot be reached, and may still be at work on the file. Trying again…");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/**
 * Not through fetch, which reports no progress.
 * @param {File} file
 * @param {Report} report
 * @returns {Promise<string | undefined>} the upload's id, or nothing if it was cancelled
 */
export async function upload(file, report) {
  let isCancelled = false;
  const call = new XMLHttpRequest();
  stop = () => {
    isCancelled = true;
    call.abort();
  };
  report(`Uploading ${file.name}`, 0);
  // This asks for the token before a byte is sent.
  await getJson("jobs");
  if (isCancelled) return undefined;
  const start = performance.now();
  call.open("PUT", `uploads/${encodeURIComponent(file.name)}`);
  for (const [name, value] of Object.entries(credentials())) call.setRequestHeader(name, value);
  call.responseType = "json";
  call.upload.onprogress = ({ loaded, total }) => {
    const rate = megabytes((1000 * loaded) / (performance.now() - start));
    report(`Uploading ${file.name}: ${megabytes(loaded)} of ${megabytes(total)} MB, ${rate} MB/s`, total ? loaded / total : 0);
  };
  await new Promise((resolve) => {
    call.onloadend = resolve;
    call.send(file);
  });
  if (isCancelled || call.status === 201) return call.response?.id;
  if (call.response?.detail) throw new Problem(call.response);
  throw new Error(call.status ? `The upload was refused with HTTP ${call.status}.` : "The upload broke off.");
}

/**
 * @param {string} id
 * @param {Report} report
 * @returns {Promise<Job>} once it has ended
 */
export async function follow(id, report) {
  // It may have ended already, and following it will tell.
  stop = () => void getJson(`jobs/${id}`, { method: "DELETE" }).catch(() => undefined);
  for (let start = performance.now(); ; ) {
    /** @type {Job} */
    const job = await getPatiently(`jobs/${id}?wait=0.2`, report);
    if (job.state !== "queued" && job.state !== "running") return job;
    if (job.state === "queued") start = performance.now();
    const { read, places } = job.counts;
    const rate = amount((1000 * read) / Math.max(1, performance.now() - start));
    const counts = `${several(places, "place")} from ${several(read, "object")}, ${rate} a second`;
    report(job.stage ? `${STAGES[job.stage] ?? job.stage}: ${counts}` : `Queued: waiting to write ${job.dataset}`, job.progress);
  }
}

/**
 * @param {Record<string, string>} members of the job, with its `upload`
 * @param {Report} report
 * @param {(id: string) => void} [started]
 * @returns {Promise<Job>} once it has ended
 */
export async function runJob(members, report, started) {
  let isCancelled = false;
  stop = () => (isCancelled = true);
  const known = new Set((await getJson("jobs")).jobs.map((/** @type {Job} */ { id }) => id));
  const job = await getJson("jobs", { method: "POST", body: JSON.stringify(members) }).catch(async (error) => {
    if (error instanceof Problem && error.message !== `The reply was HTTP ${error.status}.`) throw error;
    // Only the reply may have been lost.
    const isOurs = (/** @type {Job} */ { id, dataset }) => !known.has(id) && dataset === members.dataset;
    return (await getPatiently("jobs", report)).jobs.find(isOurs) ?? Promise.reject(error);
  });
  started?.(job.id);
  const ended = follow(job.id, report);
  if (isCancelled) cancel();
  return ended;
}
