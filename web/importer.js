/** Takes files one after another: a preview, the person's choice, and the import. */
import { catalog, findDataset, loadDatasets } from "./catalog.js";
import { element, say, several } from "./dom.js";
import { badRowsText, follow, upload } from "./jobs.js";
import { checkName, chosenOptions, hidePreview, resetPreview, showPreview, showRefusal } from "./preview.js";
import { openRoute } from "./route.js";

const JOB_KEY = "waypost-job";

/** @type {File[]} the first is the one at hand */
const queue = [];
/** @type {(dataset?: string) => Promise<void>} */
let open;
let isBusy = false;
/** Whether a choice changed while the file was being read. */
let isStale = false;
/** Whether Import was pressed meanwhile, which leaving an edited field brings about. */
let isWanted = false;
let lastResult = "";

function showQueue() {
  element("import").hidden = !queue.length && !isBusy && catalog.datasets.length > 0;
  element("import-choose").hidden = queue.length > 0 || isBusy;
  element("import-running").hidden = !isBusy;
  element("import-skip").disabled = element("import-retry").disabled = isBusy;
  say("import-title", queue[0]?.name ?? "");
  say("import-queue", queue.length > 1 ? `Next: ${queue.slice(1).map(({ name }) => name).join(", ")}` : "");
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
  say("import-status", lastResult);
  showQueue();
  return result;
}

/** The service names a job's options, which are fields here. */
const inOwnWords = (/** @type {string} */ text) =>
  text.replace(/ \(on the command line[^)]*\)|, and that curl has .*/g, "").replace(/\b(lat|lon|position|name|key|encoding|delimiter|crs|source_layer)=(\S*[^\s,.])?/g, (_, option, value) => {
    const label = element(`import-${{ name: "title-column", source_layer: "layer" }[String(option)] ?? option}`).labels?.[0].textContent;
    return `“${label}”${value ? ` set to ${value}` : ""}`;
  });

async function preview() {
  isStale = isBusy;
  if (isBusy || !checkName()) return;
  const job = await busily(async () => {
    await loadDatasets();
    const accepted = await upload(queue[0], new URLSearchParams([...chosenOptions(), ["dry_run", "true"]]));
    return accepted && follow(accepted.id);
  });
  if (isStale) return preview();
  const goesOn = isWanted;
  isWanted = false;
  if (job instanceof Error || job?.error) {
    showPreview();
    showRefusal(new Error(`The file could not be read: ${inOwnWords(job instanceof Error ? job.message : String(job.error))}`));
  } else if (job?.state !== "done") next("The import was cancelled.");
  else {
    showPreview(job);
    if (goesOn) return start();
    if (!element("preview").contains(document.activeElement)) element("import-start").focus();
  }
}

async function begin() {
  hidePreview();
  showQueue();
  if (!queue.length) return;
  await resetPreview(queue[0]);
  await preview();
}

/** @param {string} result of the file at hand */
function next(result) {
  say("import-status", (lastResult = `${lastResult}\n${result}`.trim()));
  queue.shift();
  begin();
  if (!queue.length) element("import-open").focus();
}

/**
 * The tab remembers the job, so that a reload does not lose it.
 * @param {string} id
 */
async function complete(id) {
  sessionStorage.setItem(JOB_KEY, id);
  const job = await follow(id).finally(() => sessionStorage.removeItem(JOB_KEY));
  if (job.error) throw new Error(job.error);
  if (job.state !== "done") return "The import was cancelled.";
  await open(job.dataset);
  return `Done: ${job.dataset} has ${several(findDataset(job.dataset)?.places ?? job.counts.places, "place")}.\n${badRowsText(job)}`;
}

async function start() {
  isWanted = isBusy && !element("preview").hidden;
  if (isBusy || !checkName()) return;
  const result = await busily(async () => {
    element("preview").hidden = true;
    const isNew = !findDataset(String(chosenOptions().get("dataset")));
    await loadDatasets();
    // A dataset of that name may have come since the preview.
    if (isNew && element("import-clash").hidden && findDataset(element("import-name").value.trim())) {
      element("preview").hidden = false;
      return void checkName();
    }
    const options = chosenOptions();
    hidePreview();
    const accepted = await upload(queue[0], options);
    return accepted ? complete(accepted.id) : "The import was cancelled.";
  });
  if (result instanceof Error) showRefusal(new Error(`${queue[0].name} was not imported: ${inOwnWords(result.message)}`));
  else if (result) next(result);
}

// A browser cannot open the files again, so it asks before it leaves those that wait.
addEventListener("beforeunload", (event) => queue.length > 1 && event.preventDefault());

/** @param {File[]} files */
function take(files) {
  const wasIdle = !queue.length && !isBusy;
  queue.push(...files);
  if (wasIdle) lastResult = "";
  if (wasIdle) begin();
  else showQueue();
}

/** Goes on following the job that the tab had before a reload. */
export async function resumeImport() {
  const id = sessionStorage.getItem(JOB_KEY);
  if (!id) return;
  const result = await busily(() => complete(id));
  say("import-status", result instanceof Error ? new Error(`The import failed: ${result.message}`) : result);
  begin();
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
  element("preview").addEventListener("submit", (event) => event.preventDefault());
  for (const id of ["import-options", "import-add"]) element(id).addEventListener("change", preview);
  element("import-retry").addEventListener("click", preview);
  element("import-start").addEventListener("click", start);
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
