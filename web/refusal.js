/** Puts the service's refusal of a file into the page's words, and finds the choices that could mend it. */
import { element } from "./dom.js";

/** @typedef {{option: string, value: string, sample: string, label: string}} Choice one that takes a click */

export const OPTIONS = ["lat", "lon", "position", "geocode", "address", "name", "key", "encoding", "delimiter", "crs", "source_layer"];
const ENCODINGS = {
  "windows-1252": "Western European", "windows-1250": "Central European", "windows-1251": "Cyrillic", "windows-1253": "Greek",
  "windows-1254": "Turkish", shift_jis: "Japanese", gb18030: "Chinese",
};

/** @type {[RegExp, string, string[]][]} a refusal, what the page says for it, and the options to ask for */
const USUAL = [
  [/is not UTF-8/, "The file is not in the usual encoding. Choose the line that reads rightly.", []],
  [/^several layers or sheets/, "Several of its sheets or layers have places. Choose one.", []],
  [/has addresses .*but no coordinates/, "The table has addresses, but no coordinates. Import an OpenStreetMap extract of their area first, and it will place them.", []],
  [/no dataset .* to apply it to|has no kept extract/, "This file updates an extract, and there is none that can be updated. Import the extract with “Keep the extract” ticked.", []],
  [/no file of places that Waypost knows/, "No column was recognised as a position. Choose the columns that have it.", ["lat", "lon", "position"]],
];

/** @param {string} option */
const labelOf = (option) => String(element(`import-${option}`).labels?.[0].firstChild?.textContent);

/**
 * @param {string} message
 * @param {boolean} hasColumns
 * @returns {{text: string, asked: string[], isHopeless: boolean}} it is hopeless if no choice could help
 */
export function readRefusal(message, hasColumns) {
  const [pattern, text = "", asked = []] = USUAL.find(([usual]) => usual.test(message)) ?? [];
  if (asked.length && !hasColumns) return { text: "This is no file of places that Waypost knows.", asked: [], isHopeless: true };
  if (pattern) return { text, asked, isHopeless: false };
  const named = OPTIONS.filter((option) => new RegExp(`\\b${option}=|^${option}: ${option === "key" ? "|\\bkey\\b" : ""}`).test(message));
  const plain = message
    .replace(/ \(on the command line[^)]*\)|, and that curl has .*|,? or send it to POST \/\w+/g, "")
    .replace(new RegExp(`\\b(${OPTIONS.join("|")})=(\\S*[^\\s,.])?|^(${OPTIONS.join("|")})(?=: )`, "g"), (_, option, value, prefix) => `“${labelOf(option ?? prefix)}”${value ? ` set to ${value}` : ""}`)
    .replace(/\bdataset=\w*/g, "another name under “Dataset”")
    .replace(/\bupdatable=true/g, "“Keep the extract” ticked")
    .replace(/\bmode=add/g, "“Add”")
    .replace(/\b(force|reset)=true/g, "“Replace”");
  return { text: plain, asked: named, isHopeless: !named.length && !hasColumns };
}

/**
 * @param {File} file
 * @returns {Promise<Choice[]>} how its first unusual line reads in each encoding that fits
 */
async function encodingChoices(file) {
  const bytes = await file.slice(0, 1 << 20).arrayBuffer();
  const choices = Object.entries(ENCODINGS).map(([encoding, label]) => {
    const line = new TextDecoder(encoding).decode(bytes).split("\n").find((each) => /\P{ASCII}/u.test(each)) ?? "";
    const at = Math.max(0, line.search(/\P{ASCII}/u) - 20);
    return { option: "encoding", value: encoding, label, sample: line.slice(at, at + 70) };
  });
  return choices.filter(({ sample }, i) => !sample.includes("\ufffd") && (!sample || choices.findIndex((other) => other.sample === sample) === i));
}

/**
 * @param {string} message
 * @param {File} file
 * @returns {Promise<Choice[]>}
 */
export async function choicesFor(message, file) {
  if (/is not UTF-8/.test(message)) return encodingChoices(file);
  const sheets = /source_layer= from (.*)/.exec(message)?.[1].split(", ") ?? [];
  return sheets.map((value) => ({ option: "source_layer", value, sample: value, label: "" }));
}
