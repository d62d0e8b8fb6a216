/** A button for each part that narrows the answer, which takes it away. */
import { kindName } from "./catalog.js";
import { distanceText, durationText, element, make, oneTabStop } from "./dom.js";
import { timeText } from "./hours.js";
import { isPinned, originAtCentre, originName } from "./origin.js";
import * as question from "./question.js";
import * as state from "./state.js";

/** @type {Record<string, string>} */
export const BY_MODE = { walk: "on foot", bike: "by bike", drive: "by car" };

function radiusText() {
  try {
    return distanceText(Number(question.radius()));
  } catch {
    return state.get("radius"); // its field says what is wrong with it
  }
}

/** @returns {[unknown, string, string, state.Changes][]} for each part: whether it applies, its name, its text, and its removal */
function parts() {
  const [category, q, where, within, time] = ["category", "q", "where", "within", "open_at"].map(state.get);
  const tags = state.getAll("tag");
  return [
    [category, "category", kindName(category) || category, { category: "" }],
    [question.isOnlyPois() && (tags.length || where), "poi", "Points of interest", { all: "1" }],
    [q, "q", `Name has “${q}”`, { q: "" }],
    ...tags.map((tag) => /** @type {ReturnType<typeof parts>[0]} */ ([true, "tag", tag, { tag: tags.filter((other) => other !== tag) }])),
    [where, "where", where, { where: "" }],
    [within || state.get("bbox"), "within", `In ${state.get("in") || within.replace(/^.*?\//, "") || "a box"}`, { within: "", bbox: "", in: "" }],
    [question.isRoute(), "route", `Within ${radiusText()} of the route`, { route: "", radius: "" }],
    [isPinned() && !question.isRoute(), "pin", `From ${state.get("from") || originName()}`, originAtCentre()],
    [state.get("radius") && !question.isRoute(), "radius", `Within ${radiusText()}`, { radius: "" }],
    [question.mode(), "travel", `${durationText(60 * Number(question.minutes()))} ${BY_MODE[question.mode()]}`, { travel: "", minutes: "" }],
    [question.openAt(), "open_at", time === "now" ? "Open now" : `Open ${timeText(time, "")}`, { open_at: "" }],
  ];
}

/** @param {string} name of a part, whose removal is worked out at the click since the map may have moved */
const removal = (name, text = "") => parts().find((part) => part[1] === name && (name !== "tag" || part[2] === text))?.[3] ?? {};

export function showParts() {
  const hadFocus = element("active").contains(document.activeElement);
  const buttons = parts().filter(([applies]) => applies).map(([, name, text]) => {
    const onclick = () => state.ask(removal(name, text), "never");
    return make("button", { name, title: `Take away: ${text}`, onclick }, make("span", {}, text));
  });
  element("active").replaceChildren(...buttons);
  if (hadFocus) (buttons[0] ?? element(state.get("tab") ? "tab-places" : "advanced-open")).focus();
}

oneTabStop(element("active"));
