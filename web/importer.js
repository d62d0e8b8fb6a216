/** Uploads a file and follows its job. */
import { credentials, getJson, Problem } from "./api.js";
import { amount, element, say, several } from "./dom.js";

/**
 * @typedef {{id: string, dataset: string, state: string, stage: string | null, progress: number, error: string | null,
 *   counts: {read: number, places: number, skipped: {bad_rows: number}}, bad_rows: {line: number, reason: string}[]}} Job
 */

/** @type {Record<string, string>} */
const STAGES = { read: "Reading", sort: "Sorting", encode: "Encoding and indexing", store: "Storing", publish: "Publishing" };
const OPTIONS = { dataset: "name", lat: "lat", lon: "lon", encoding: "encoding", delimiter: "delimiter" };

/** @type {(() => void) | undefined} set while an import runs */
let cancel;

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

/** @returns {URLSearchParams} the options that are filled in or ticked */
function chosenOptions() {
  const typed = Object.entries(OPTIONS).map(([option, id]) => [option, element(`import-${id}`).value.trim()]);
  const chosen = new URLSearchParams(typed.filter(([, value]) => value));
  if (element("import-force").checked) chosen.set("force", "true");
  return chosen;
}

/** The options are for one file. Above all, force must not carry over to the next. */
function clearOptions() {
  for (const id of Object.values(OPTIONS)) element(`import-${id}`).value = "";
  element("import-force").checked = false;
}

/**
 * Not through fetch, which reports no progress.
 * @param {File} file
 * @returns {Promise<Job | undefined>} nothing if it was cancelled
 */
function upload(file) {
  const call = new XMLHttpRequest();
  const start = performance.now();
  call.open("PUT", `jobs/${encodeURIComponent(file.name)}?${chosenOptions()}`);
  for (const [name, value] of Object.entries(credentials())) call.setRequestHeader(name, value);
  call.responseType = "json";
  call.upload.onprogress = ({ loaded, total }) => {
    const rate = megabytes((1000 * loaded) / (performance.now() - start));
    report(total ? loaded / total : 0, `Uploading ${file.name}: ${megabytes(loaded)} of ${megabytes(total)} MB, ${rate} MB/s`);
  };
  // Once all of it is sent there will be a job, and that is what has to be cancelled.
  let cancelJob = false;
  cancel = () => call.abort();
  call.upload.onload = () => (cancel = () => (cancelJob = true));
  return new Promise((resolve, reject) => {
    call.onabort = () => resolve(undefined);
    call.onerror = () => reject(new Error("The upload broke off. Is Waypost still running?"));
    call.onload = () => {
      if (call.status !== 202) return reject(new Problem(call.response ?? { detail: `The reply was HTTP ${call.status}.` }));
      // It may have ended already, and following it will tell.
      cancel = () => void getJson(`jobs/${call.response.id}`, { method: "DELETE" }).catch(() => undefined);
      if (cancelJob) cancel();
      resolve(call.response);
    };
    call.send(file);
  });
}

/** @param {Job} job */
async function follow(job) {
  let start = performance.now();
  while (job.state === "queued" || job.state === "running") {
    if (job.state === "queued") start = performance.now();
    const { read, places } = job.counts;
    const rate = amount((1000 * read) / Math.max(1, performance.now() - start));
    const counts = `${several(places, "place")} from ${several(read, "object")}, ${rate} a second`;
    report(job.progress, job.stage ? `${STAGES[job.stage] ?? job.stage}: ${counts}` : `Queued: waiting to write ${job.dataset}`);
    job = await getJson(`jobs/${job.id}?wait=0.2`);
  }
  return job;
}

/** @param {Job} job */
function summary({ dataset, counts, bad_rows }) {
  const skipped = bad_rows.length ? [`Skipped ${several(counts.skipped.bad_rows, "bad row")}:`] : [];
  const lines = bad_rows.slice(0, 3).map(({ line, reason }) => `line ${line}: ${reason}`);
  return [`Done: ${dataset} has ${several(counts.places, "place")}.`, ...skipped, ...lines].join("\n");
}

/**
 * @param {File | undefined} file
 * @param {(dataset: string) => Promise<void>} open
 */
async function importFile(file, open) {
  if (!file || cancel) return;
  cancel = () => {};
  element("import").hidden = element("import-running").hidden = false;
  element("import-error").textContent = "";
  if (element("explore").hidden) say("status", "");
  report(0, `Uploading ${file.name}`);
  try {
    await getJson("jobs"); // asks for the token before a byte is sent
    const accepted = await upload(file);
    const job = accepted && (await follow(accepted));
    if (job?.error) throw new Error(job.error);
    say("import-status", job?.state === "done" ? summary(job) : "The import was cancelled.");
    if (job?.state !== "done") return;
    element("import").hidden = true;
    clearOptions();
    await open(job.dataset);
  } catch (error) {
    say("import-status", "");
    say("import-error", new Error(`${file.name} was not imported: ${/** @type {Error} */ (error).message}`));
  } finally {
    cancel = undefined;
    element("file").value = "";
    element("import-running").hidden = true;
  }
}

/** @param {(dataset: string) => Promise<void>} open called with each new dataset */
export function offerImport(open) {
  element("import-open").addEventListener("click", () => {
    element("import").hidden = !element("import").hidden && !element("explore").hidden && !cancel;
  });
  element("import-cancel").addEventListener("click", () => cancel?.());
  element("file").addEventListener("change", () => importFile(element("file").files?.[0], open));
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.body.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") importFile(event.dataTransfer.files[0], open);
    });
  }
}
