/** The SQL panel. A statement runs only when asked, since a link could carry any. */
import { getJson, latestOnly } from "./api.js";
import { amount, element, make, say, several } from "./dom.js";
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
  const cells = (/** @type {unknown[]} */ row) => row.map((cell) => make("td", {}, String(cell ?? "")));
  element("sql-rows").replaceChildren(
    make("thead", {}, make("tr", {}, ...columns.map((column) => make("th", {}, column)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...cells(row)))),
  );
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
}

/** @param {string} dataset */
export function suggestSql(dataset) {
  dots.clearLayers();
  element("sql").placeholder = `SELECT name, lat, lon FROM ${dataset} WHERE name IS NOT NULL LIMIT 100`;
}

element("sql").value = state.get("sql");
element("sql").addEventListener("input", () => state.set({ sql: element("sql").value }));
element("sql").addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
element("sql-run").addEventListener("click", run);
