/** The current answer, as a curl command or a file. */
import { credentials, request } from "./api.js";
import { amount, element, make, notify } from "./dom.js";
import { listed } from "./places.js";
import * as question from "./question.js";
import { routeBody } from "./route.js";
import * as state from "./state.js";

const FORMATS = [["csv", "CSV"], ["geojson", "GeoJSON"], ["gpkg", "GeoPackage"], ["parquet", "Parquet"]];
const PAGE_MAX = 10_000;

/** A dataset's download knows no names, routes or roads, so those answers are fetched page by page. */
const isPaged = () => question.isSearch() || question.isRoute() || Boolean(question.mode());

/** @param {number | undefined} count of the matches, if it is known */
export function offerDownload(count) {
  const formats = FORMATS.slice(0, isPaged() ? 2 : undefined);
  const chosen = element("download-format").value;
  element("download-format").replaceChildren(...formats.map(([value, name]) => new Option(name, value, false, value === chosen)));
  element("download").disabled = count === 0;
  element("download").textContent = `Download ${count ? amount(count) : "all"}`;
}

async function copyCurl() {
  // The URL has its quotes percent-encoded, and a route is all numbers, so the shell's quotes hold.
  const url = new URL(question.listUrl(Math.min(PAGE_MAX, Math.max(1, listed.size))), location.href);
  const token = credentials().Authorization ? '-H "Authorization: Bearer $TOKEN" ' : "";
  const command = `curl ${token}'${url}'${question.isRoute() ? ` -d @- <<'END'\n${routeBody()}\nEND` : ""}`;
  try {
    await navigator.clipboard.writeText(command);
    notify("Copied.");
  } catch {
    notify(command, make("span", {})); // without HTTPS, a browser offers no clipboard
  }
}

/**
 * @param {Blob} blob
 * @param {string} fileName
 */
export function saveBlob(blob, fileName) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

/**
 * @param {string} dataset
 * @param {URLSearchParams} query with `f`
 */
export async function downloadDataset(dataset, query) {
  const [href, download] = [`datasets/${dataset}/download?${query}`, `${dataset}.${query.get("f")}`];
  // A link goes straight to the disk, whatever its size, but it cannot send the token.
  if (credentials().Authorization) saveBlob(await (await request(href)).blob(), download);
  else make("a", { href, download }).click();
}

/** @param {string} format */
async function allPages(format) {
  const pages = [];
  for (let url = `${question.listUrl(PAGE_MAX)}&f=${format === "csv" ? "csv" : "json"}`; url; ) {
    const reply = await request(url, question.isRoute() ? { method: "POST", body: routeBody() } : {});
    const page = format === "csv" ? await reply.text() : await reply.json();
    const next = page.links?.[0]?.href ?? /<(.*)>/.exec(reply.headers.get("Link") ?? "")?.[1];
    pages.push(page);
    url = next && `${url.split("?")[0]}${new URL(next).search}`;
  }
  if (format !== "csv") return [JSON.stringify({ ...pages[0], links: [], features: pages.flatMap(({ features }) => features) })];
  return ["\ufeff", ...pages.map((page, i) => (i ? page.slice(page.indexOf("\n") + 1) : page))];
}

async function download() {
  const [dataset, format] = [state.get("dataset"), element("download-format").value];
  if (isPaged()) saveBlob(new Blob(await allPages(format)), `${dataset}.${format}`);
  else await downloadDataset(dataset, question.filters({ ...question.reach(), f: format }));
}

element("copy-curl").addEventListener("click", () => copyCurl().catch(notify));
element("download").addEventListener("click", () => download().catch(notify));
