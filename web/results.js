/** Asks the current question, and shows its answer or what was wrong with it. */
import { getJson, latestOnly } from "./api.js";
import { findDataset, isTable, loadKinds, title } from "./catalog.js";
import { showChips } from "./chips.js";
import { hideDensity, showDensity } from "./density.js";
import { actionButton, distanceText, element, make, notify, say, several } from "./dom.js";
import { showFault, showFilters } from "./filters.js";
import { clock } from "./hours.js";
import { map, positionOf, settleView, show, showPoints } from "./map.js";
import { confidence, readText, SURE } from "./meaning.js";
import { clearOrigin, originName, originPoint, showOrigin } from "./origin.js";
import { BY_MODE, showParts } from "./parts.js";
import { addPlaces, choosePlace, clearPlaces, listed, listMore, showChosen } from "./places.js";
import * as question from "./question.js";
import { shadeRegions } from "./regions.js";
import { drawRoute, routeBody } from "./route.js";
import { showSearchText } from "./search.js";
import * as state from "./state.js";
import { offerDownload } from "./takeaway.js";

/**
 * @typedef {import("./api.js").Place} Place
 * @typedef {{features: Place[], note?: string, next: string}} Page
 */

const PAGE = 20;
const ROUTE_PAGE = 1000;

const newest = latestOnly();
let nextUrl = "";
let asking = newest();

/**
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
async function fetchPage(url, signal) {
  const start = performance.now();
  const page = await getJson(url, url.startsWith("along") ? { signal, method: "POST", body: routeBody() } : { signal });
  say(`time-${page.engine}`, `${Math.max(1, Math.round(performance.now() - start))} ms`);
  say("engine-used", `${page.engine} engine`);
  question.noteTimeZone(page.features);
  // Only its query, since behind a proxy the link may name another origin than the page has.
  return { ...page, next: page.links?.length ? `${url.split("?")[0]}${new URL(page.links[0].href).search}` : "" };
}

/** @param {Page} page */
function list(page) {
  nextUrl = page.next;
  addPlaces(page.features);
  element("more").hidden = !listMore(PAGE) && !nextUrl;
}

/**
 * @param {string} text
 * @param {string} [label] of a button
 * @param {() => unknown} [work]
 */
function addNote(text, label, work) {
  element("notes").append(make("p", {}, text, ...(label && work ? [" ", Object.assign(actionButton(label, work), { className: "link" })] : [])));
}

/**
 * Says what the list leaves out that the person may not expect it to.
 * @param {Page} page
 * @param {import("./meaning.js").Reading} reading
 */
function addNotes(page, { notes, found: [best] }) {
  for (const note of notes) addNote(note);
  if (isTable() && !findDataset()?.places) addNote("This list is empty. Use “Add a place” on the map.");
  if (page.note) addNote(`Nothing can be reached, since ${page.note}.`);
  if (question.isSearch() && page.features.length === question.SEARCH_MAX) {
    addNote("There may be more.", "Show every match", () => state.ask({ search: "", q: String(question.filters().get("q")) }));
  }
  if (best && !page.features.some(({ id }) => id === best.id) && (confidence(best) >= SURE || !page.features.length)) {
    addNote(`The other parts of the question leave out ${title(best)}.`, "Show it", () => choosePlace(best, true));
  }
  if (!question.openAt()) return;
  const time = question.openAt() === "now" ? `It is ${clock().slice(11)} there. ` : "";
  addNote(`${time}Places whose hours are not known are left out.`, "Show them", () => state.ask({ open_at: "" }, "never"));
}

/** @param {boolean} isInOrder of distance */
function measure(isInOrder) {
  if (question.isRoute()) return `within ${distanceText(Number(question.radius()))} of the route`;
  return `${question.mode() ? `${BY_MODE[question.mode()]} from` : isInOrder ? "by distance from" : "around"} ${originName()}`;
}

/**
 * @param {Page} page
 * @param {AbortSignal} signal
 */
async function describeMatches({ features, next }, signal) {
  const isCounted = !question.isSearch() && !question.isRoute();
  const count = isCounted ? (await getJson(question.countUrl({ engine: "local" }), { signal })).count : features.length;
  const matches = count ? `${next && !isCounted ? "over " : ""}${several(count, "place")}` : "nothing was found";
  const text = `${matches} ${measure(count > 0 && isCounted)}.`;
  say("status", question.subject() ? `${question.subject()}: ${text}` : text.replace(/^./, (first) => first.toUpperCase()));
  offerDownload(next && !isCounted ? undefined : count);
}

/**
 * @param {state.Fit} fit
 * @param {Place[]} places
 * @param {L.LatLngBounds} [reach]
 */
function bringIntoView(fit, places, reach) {
  const points = places.map(positionOf);
  const hasNewReach = ["travel", "radius"].some((name) => state.get(name) !== state.previous(name));
  if (fit === "never" || question.isRoute()) return;
  if (reach && (fit === "always" || hasNewReach)) show(reach);
  else if (question.isSearch() && points.length) showPoints(points.slice(0, 3));
  else if (fit === "always" || points.slice(0, 1).some((point) => !map.getBounds().contains(point))) {
    showPoints([originPoint(), ...points.slice(0, fit === "always" ? PAGE : 5)]);
  }
}

function showControls() {
  showSearchText();
  showChips();
  showFilters();
  showParts();
}

/** Stops asking, and takes the answer away. */
export function showNothing() {
  newest();
  clearPlaces();
  clearOrigin();
  hideDensity();
  element("results").ariaBusy = "false";
  state.set(state.NO_CARD);
  showChosen();
}

/**
 * @param {state.Fit} asked
 * @param {AbortSignal} signal
 */
async function answer(asked, signal) {
  const isNewText = asked !== "never" && state.get("search") !== state.previous("search");
  await loadKinds(signal);
  const reading = await readText(signal);
  const fit = reading.hasMoved && asked !== "never" ? "always" : asked;
  showControls();
  drawRoute(fit === "always");
  const [page, reach] = await Promise.all([fetchPage(question.listUrl(question.isRoute() ? ROUTE_PAGE : PAGE), signal), showOrigin(signal)]);
  clearPlaces(reading.found);
  list(page);
  showParts();
  addNotes(page, reading);
  // One who names a single place wants to see it.
  const [best] = reading.found;
  if (isNewText && best && confidence(best) >= SURE && !state.get("place") && !question.isRoute()) choosePlace(best, true);
  else {
    showChosen({ zooms: isNewText, takesFocus: isNewText });
    if (!(isNewText && state.get("place")) && !state.get("directions")) bringIntoView(fit, page.features, reach);
  }
  settleView();
  const dataset = findDataset();
  const hasLimit = question.isSearch() || question.isRoute() || Object.keys(question.reach()).length;
  if (dataset && !hasLimit) showDensity(dataset, question.filters());
  else hideDensity();
  shadeRegions();
  await describeMatches(page, signal);
  element("results").ariaBusy = "false";
}

/** @param {state.Fit} fit */
export async function showAnswer(fit) {
  const signal = (asking = newest());
  element("more").hidden = element("retry").hidden = true;
  element("results").ariaBusy = "true";
  element("notes").replaceChildren();
  say("status", "Searching…");
  offerDownload(0);
  showFault();
  try {
    await answer(fit, signal);
  } catch (error) {
    if (signal.aborted) return;
    showNothing();
    showControls();
    shadeRegions();
    const isBesideField = showFault(/** @type {Error} */ (error));
    say("status", isBesideField ? "Mend the marked field to see places." : error);
    element("retry").hidden = isBesideField;
  }
}

element("more").addEventListener("click", async () => {
  const [url, first] = [nextUrl, listed.size];
  const hasWaiting = listMore(PAGE);
  element("more").hidden = !hasWaiting && !url;
  try {
    if (listed.size === first) {
      nextUrl = ""; // a second click must not fetch the same page
      if (url) list(await fetchPage(url, asking));
    }
    [...listed.values()][first]?.focus();
  } catch (error) {
    if (!asking.aborted) nextUrl ||= url;
    notify(/** @type {Error} */ (error));
  }
});
