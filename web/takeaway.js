/** The rows shown, as a curl command or a file. */
import { credentials, request } from "./api.js";
import { element, make, say } from "./dom.js";
import { nearUrl } from "./near.js";
import { listed } from "./places.js";
import * as state from "./state.js";

/** @param {Record<string, string>} [more] */
const shownUrl = (more) => new URL(nearUrl({ limit: String(Math.max(1, listed.size)), ...more }), location.href).href;

async function copyCurl() {
  // The URL has its quotes percent-encoded, so the shell's quotes hold.
  const command = `curl ${credentials().Authorization ? '-H "Authorization: Bearer $TOKEN" ' : ""}'${shownUrl()}'`;
  try {
    await navigator.clipboard.writeText(command);
    say("status", "Copied.");
  } catch {
    say("status", command); // without HTTPS, a browser offers no clipboard
  }
}

/**
 * @param {string} ending
 * @param {string} format
 */
async function download(ending, format) {
  try {
    const href = URL.createObjectURL(await (await request(shownUrl({ f: format }))).blob());
    make("a", { href, download: `${state.get("dataset")}.${ending}` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    say("status", error);
  }
}

element("copy-curl").addEventListener("click", copyCurl);
element("download-geojson").addEventListener("click", () => download("geojson", "json"));
element("download-csv").addEventListener("click", () => download("csv", "csv"));
