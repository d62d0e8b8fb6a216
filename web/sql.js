/** The SQL panel. A statement runs only when asked, since a link could carry any. */
import { getJson, latestOnly } from "./api.js";
import { catalog, findDataset } from "./catalog.js";
import { amount, element, fillTable, make, say, several } from "./dom.js";
import { inView, map, show } from "./map.js";
import * as state from "./state.js";

const SHOWN_MAX = 2000;

const dots = L.featureGroup().addTo(map);
const newest = latestOnly();

/**
 * @param {string[]} columns
 * @param {unknown[][]} rows
 */
function draw(columns, rows) {
  const [lat, lon] = ["lat", "lon"].map((name) => columns.findIndex((column) => column.toLowerCase() === name));
  fillTable("sql-rows", columns, rows);
  for (const row of rows) {
    if (typeof row[lat] !== "number" || typeof row[lon] !== "number") continue;
    const dot = L.circleMarker(inView(row[lat], row[lon]), { className: "sql-dot", radius: 6, weight: 1.5, fillOpacity: 1 });
    dots.addLayer(dot.bindTooltip(make("span", {}, row.join(" · ").slice(0, 120))));
  }
  show(dots.getBounds());
}

async function run() {
  const signal = newest();
  const sql = element("sql").value || element("sql").placeholder;
  const start = performance.now();
  say("sql-status", "Running…");
  element("sql-stop").hidden = false;
  dots.clearLayers();
  element("sql-rows").replaceChildren();
  try {
    const { columns, rows } = await getJson(`sql?${state.query(["engine"])}`, { method: "POST", body: JSON.stringify({ sql }), signal });
    const cut = rows.length > SHOWN_MAX ? `; the first ${amount(SHOWN_MAX)} are shown` : "";
    say("sql-status", `${several(rows.length, "row")} in ${amount(performance.now() - start)} ms${cut}`);
    draw(columns, rows.slice(0, SHOWN_MAX));
  } catch (error) {
    say("sql-status", error);
  }
  if (!signal.aborted) element("sql-stop").hidden = true;
}

/** @param {string} message */
function stop(message) {
  newest(); // the service ends a statement whose client has left
  element("sql-stop").hidden = true;
  say("sql-status", message);
}

export function suggestSql() {
  element("sql").value = state.get("sql");
  const keys = [...new Set(findDataset()?.tags.map(({ key }) => key))].slice(0, 6);
  const onHive = (state.get("engine") || catalog.engines[0]) === "hive";
  const tags = keys.map((key) => (onHive ? `tags['${key}']` : `tags ->> '${key}'`));
  say("sql-hint", `Tables: ${catalog.datasets.map(({ name }) => name).join(", ")}\nColumns: ${["kind, id, lat, lon, name", ...tags].join(", ")}`);
  element("sql").placeholder = `SELECT name, lat, lon FROM \`${state.get("dataset")}\` WHERE name IS NOT NULL LIMIT 100`;
}

/** Its rows and dots go when its view does. */
export function resetSql() {
  stop("Rows with lat and lon appear on the map.");
  dots.clearLayers();
  element("sql-rows").replaceChildren();
}

element("sql-stop").addEventListener("click", () => {
  stop("Stopped.");
  element("sql-run").focus();
});
element("sql").addEventListener("input", () => state.set({ sql: element("sql").value }));
element("sql").addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
element("sql-run").addEventListener("click", run);
