/** Takes files one after another: an upload, a preview, the person's choice, and the import. */
import { Problem, request } from "./api.js";
import { offerBadRows } from "./bad_rows.js";
import { catalog, findDataset, loadDatasets } from "./catalog.js";
import { element, say, several } from "./dom.js";
import { cancel, follow, runJob, upload } from "./jobs.js";
import { checkName, chosenOptions, hidePreview, learnFrom, resetPreview, showPreview, showRefusal } from "./preview.js";
import { openRoute } from "./route.js";
import { startList } from "./rows.js";
import { nameFromFile } from "./typed.js";

/** @typedef {import("./jobs.js").Job} Job */

const JOB_KEY = "waypost-job";
const CANCELLED = "The import was cancelled.";

/** @type {{file: File, upload?: string, isRefused?: boolean, isHopeless?: boolean}[]} the first is the one at hand */
const queue = [];
/** @type {(dataset?: string) => Promise<void>} */
let open;
let isBusy = false;
/** Whether a choice changed while the file was being read. */
let isStale = false;
/** Whether Import was pressed meanwhile, which leaving an edited field brings about. */
let isWanted = false;
let results = "";

/** @type {import("./jobs.js").Report} */
function report(text, fraction) {
  if (fraction !== undefined) element("import-progress").setAttribute("value", String(fraction));
  say("import-status", text);
}

function showQueue() {
  element("import").hidden = !queue.length && !isBusy && catalog.datasets.length > 0;
  element("import-open").ariaExpanded = String(!element("import").hidden);
  element("import-choose").hidden = queue.length > 0 || isBusy;
  element("import-running").hidden = !isBusy;
  element("import-skip").disabled = element("import-retry").disabled = isBusy;
  say("import-title", queue[0]?.file.name ?? "");
  say("import-queue", queue.length > 1 ? `Next: ${queue.slice(1).map(({ file }) => file.name).join(", ")}` : "");
}

/**
 * Takes away what the last import said, since the person has gone on to something else.
 * @param {boolean} withRows those that it left out are offered for as long as its dataset is shown
 */
export function forgetImport(withRows) {
  if (isBusy || queue.length) return;
  say("import-status", (results = ""));
  if (withRows) element("import-bad").replaceChildren();
}

/**
 * @template Result
 * @param {() => Promise<Result>} work
 * @returns {Promise<Result | Error>}
 */
async function busily(work) {
  isBusy = true;
  showQueue();
  const result = await work().catch((error) => /** @type {Error} */ (error));
  isBusy = false;
  say("import-status", results);
  showQueue();
  return result;
}

/**
 * Runs a job on the file at hand, which is sent again only if the service no longer has it.
 * @param {Record<string, string>} options
 * @param {(id: string) => void} [started]
 * @returns {Promise<Job | undefined>} nothing if the upload was cancelled
 */
async function run(options, started) {
  const [item] = queue;
  const wasSent = Boolean(item.upload);
  item.upload ??= await upload(item.file, report);
  if (!item.upload) return undefined;
  return runJob({ ...options, upload: item.upload }, report, started).catch((error) => {
    if (!wasSent || !(error instanceof Problem) || !error.message.startsWith("upload: ")) throw error;
    item.upload = undefined;
    return run(options, started);
  });
}

/** @param {string} message */
async function refuse(message) {
  const [item] = queue;
  const { text, isHopeless } = await showRefusal(message, item.file);
  Object.assign(item, { isRefused: true, isHopeless });
  if (isHopeless && queue.length > 1) return next(`${item.file.name} was skipped: ${text}`);
  element("panel").scrollTop = 0;
  if (!element("preview").contains(document.activeElement)) (element("import-choices").querySelector("button") ?? element("import-asked").querySelector("select") ?? element("import-skip")).focus();
}

async function preview() {
  isStale = isBusy;
  if (isBusy || !checkName()) return;
  const job = await busily(async () => {
    await loadDatasets();
    for (;;) {
      const tried = await run({ ...chosenOptions(), dry_run: "true" });
      if (!tried || tried.state === "cancelled" || isStale || !learnFrom(tried)) return tried;
    }
  });
  if (isStale) return preview();
  const goesOn = isWanted;
  isWanted = queue[0].isRefused = false;
  if (job instanceof Error || job?.error) return refuse(job instanceof Error ? job.message : String(job.error));
  if (job?.state !== "done") return next(CANCELLED);
  showPreview();
  if (goesOn) return start();
  if (!element("preview").contains(document.activeElement)) element("import-start").focus({ preventScroll: true });
}

async function begin() {
  hidePreview();
  showQueue();
  if (!queue.length) return;
  resetPreview(queue[0].file);
  await preview();
}

/** @param {string} result of the file at hand */
function next(result) {
  say("import-status", (results = `${results}\n${result}`.trim()));
  const id = queue.shift()?.upload;
  // The service would drop it by itself after a while.
  if (id) request(`uploads/${id}`, { method: "DELETE", quiet: true }).catch(() => undefined);
  begin();
  if (!queue.length) element("import-open").focus();
}

/**
 * @param {Promise<Job | undefined>} ended
 * @returns {Promise<string>} what to say of it
 */
async function complete(ended) {
  const job = await ended.finally(() => sessionStorage.removeItem(JOB_KEY));
  if (job?.error) throw new Error(job.error);
  if (job?.state !== "done") return CANCELLED;
  await open(job.dataset);
  element("import-bad").replaceChildren(...offerBadRows(job));
  return `Done: ${job.dataset} ${job.unchanged ? "is as it was, with" : "has"} ${several(findDataset(job.dataset)?.places ?? job.counts.places, "place")}.`;
}

async function start() {
  isWanted = isBusy && !element("preview").hidden;
  if (isBusy || !checkName()) return;
  const result = await busily(async () => {
    element("preview").hidden = true;
    const isNew = !findDataset(chosenOptions().dataset);
    await loadDatasets();
    // A dataset of that name may have come since the preview.
    if (isNew && element("import-clash").hidden && findDataset(element("import-dataset").value.trim())) {
      element("preview").hidden = false;
      return void checkName();
    }
    const options = chosenOptions();
    hidePreview();
    // The tab remembers the job, so that a reload does not lose it.
    return complete(run(options, (id) => sessionStorage.setItem(JOB_KEY, id)));
  });
  if (result instanceof Error) await refuse(result.message);
  else if (result) next(result);
}

// A browser cannot open the files again, so it asks before it leaves those that wait.
addEventListener("beforeunload", (event) => queue.length > 1 && event.preventDefault());

/**
 * A file that was refused gives way to new ones, which are likely meant in its place.
 * @param {File[]} files
 */
function take(files) {
  const [wasIdle, givesWay] = [!queue.length && !isBusy, !isBusy && queue[0]?.isRefused];
  queue.splice(givesWay ? 1 : queue.length, 0, ...files.map((file) => ({ file })));
  if (wasIdle) {
    results = "";
    element("import-bad").replaceChildren();
    begin();
  } else if (givesWay) next(`${queue[0].file.name} was skipped.`);
  else showQueue();
}

/** Goes on following the job that the tab had before a reload. */
export async function resumeImport() {
  const id = sessionStorage.getItem(JOB_KEY);
  if (!id) return;
  const result = await busily(() => complete(follow(id, report)));
  say("import-status", result instanceof Error ? new Error(`The import failed: ${result.message}`) : result);
  begin();
}

async function startNewList() {
  const name = nameFromFile(element("new-list-name").value);
  await loadDatasets();
  if (findDataset(name)) throw new Error(`There is a dataset ${name} already.`);
  await startList(name);
  await open(name);
  element("new-list-name").value = "";
  say("new-list-error", "");
  showQueue();
  element("place-add").focus();
}

/** @param {typeof open} show called with each new dataset */
export function offerImport(show) {
  open = show;
  element("import-open").addEventListener("click", () => {
    element("import").hidden = !element("import").hidden && !queue.length && !isBusy;
    element("import-open").ariaExpanded = String(!element("import").hidden);
  });
  element("file").addEventListener("change", () => {
    take([...(element("file").files ?? [])]);
    element("file").value = "";
  });
  element("new-list").addEventListener("submit", (event) => {
    event.preventDefault();
    startNewList().catch((error) => say("new-list-error", error));
  });
  element("preview").addEventListener("submit", (event) => event.preventDefault());
  element("preview").addEventListener("change", ({ target }) => element("import-extract").contains(/** @type {Node} */ (target)) || preview());
  element("import-retry").addEventListener("click", preview);
  element("import-start").addEventListener("click", start);
  element("import-cancel").addEventListener("click", cancel);
  element("import-skip").addEventListener("click", () => next(""));
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.body.addEventListener(type, async (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      const files = [...event.dataTransfer.files];
      if (type === "drop" && !(files.length === 1 && element("import").hidden && (await openRoute(files[0])))) take(files);
    });
  }
}
