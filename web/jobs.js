/** Uploads a file, and follows its job on the service. */
import { credentials, getJson, Problem } from "./api.js";
import { amount, element, say, several } from "./dom.js";

/**
 * @typedef {{format: string, columns: {name: string, used_as: string}[],
 *   rows: {lat: number, lon: number, name: string | null, tags: Record<string, string>}[]}} Preview
 * @typedef {{id: string, dataset: string, state: string, stage: string | null, progress: number, error: string | null,
 *   counts: {read: number, places: number, skipped: {bad_rows: number}}, bad_rows: {line: number, reason: string}[],
 *   preview?: Preview}} Job
 */

/** @type {Record<string, string>} */
const STAGES = { read: "Reading", sort: "Sorting", encode: "Encoding and indexing", store: "Storing", publish: "Publishing" };
const RETRY_MS = 1000;

let cancel = () => {};

/**
 * @param {number} fraction
 * @param {string} text
 */
function report(fraction, text) {
  element("import-progress").setAttribute("value", String(fraction));
  say("import-status", text);
}

/** @param {number} bytes */
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

/**
 * Outlasts a broken network, and a proxy that has lost the service, since the job goes on meanwhile.
 * @param {string} url
 */
async function getPatiently(url) {
  for (;;) {
    try {
      return await getJson(url);
    } catch (error) {
      if (error instanceof Problem && Number(error.status) < 500) throw error;
      say("import-status", "Waypost cannot be reached, and may still be at work on the file. Trying again…");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/**
 * Not through fetch, which reports no progress.
 * @param {File} file
 * @param {URLSearchParams} options
 * @returns {Promise<Job | undefined>} nothing if it was cancelled
 */
export async function upload(file, options) {
  let isCancelled = false;
  cancel = () => (isCancelled = true);
  report(0, `Uploading ${file.name}`);
  // This also asks for the token before a byte is sent.
  const known = new Set((await getJson("jobs")).jobs.map((/** @type {Job} */ { id }) => id));
  if (isCancelled) return undefined;
  const call = new XMLHttpRequest();
  const start = performance.now();
  call.open("PUT", `jobs/${encodeURIComponent(file.name)}?${options}`);
  for (const [name, value] of Object.entries(credentials())) call.setRequestHeader(name, value);
  call.responseType = "json";
  call.upload.onprogress = ({ loaded, total }) => {
    const rate = megabytes((1000 * loaded) / (performance.now() - start));
    report(total ? loaded / total : 0, `Uploading ${file.name}: ${megabytes(loaded)} of ${megabytes(total)} MB, ${rate} MB/s`);
  };
  cancel = () => {
    isCancelled = true;
    call.abort();
  };
  // Once all of it is sent there will be a job, and that is what has to be cancelled.
  call.upload.onload = () => (cancel = () => (isCancelled = true));
  const ending = await new Promise((resolve) => {
    call.onabort = call.onerror = call.onload = ({ type }) => resolve(type);
    call.send(file);
  });
  if (ending === "abort" && isCancelled) return undefined;
  if (call.status !== 202 && call.response?.detail) throw new Problem(call.response);
  if (call.status >= 400 && call.status < 500) throw new Error(`The upload was refused with HTTP ${call.status}.`);
  // Only the reply may have been lost.
  const isOurs = (/** @type {Job} */ { id, dataset }) => !known.has(id) && dataset === options.get("dataset");
  const job = call.status === 202 ? call.response : (await getPatiently("jobs")).jobs.find(isOurs);
  if (!job) throw new Error("The upload broke off.");
  if (isCancelled) cancelJob(job.id);
  return job;
}

/**
 * It may have ended already, and following it will tell.
 * @param {string} id
 */
const cancelJob = (id) => void getJson(`jobs/${id}`, { method: "DELETE" }).catch(() => undefined);

/**
 * @param {string} id
 * @returns {Promise<Job>} once it has ended
 */
export async function follow(id) {
  cancel = () => cancelJob(id);
  for (let start = performance.now(); ; ) {
    /** @type {Job} */
    const job = await getPatiently(`jobs/${id}?wait=0.2`);
    if (job.state !== "queued" && job.state !== "running") return job;
    if (job.state === "queued") start = performance.now();
    const { read, places } = job.counts;
    const rate = amount((1000 * read) / Math.max(1, performance.now() - start));
    const counts = `${several(places, "place")} from ${several(read, "object")}, ${rate} a second`;
    report(job.progress, job.stage ? `${STAGES[job.stage] ?? job.stage}: ${counts}` : `Queued: waiting to write ${job.dataset}`);
  }
}

/** @param {Job} job */
export function badRowsText({ counts, bad_rows }) {
  const lines = bad_rows.slice(0, 3).map(({ line, reason }) => `line ${line}: ${reason}`);
  return lines.length ? [`${several(counts.skipped.bad_rows, "bad row")} left out:`, ...lines].join("\n") : "";
}

element("import-cancel").addEventListener("click", () => cancel());
