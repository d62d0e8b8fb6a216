/** Reads what people type or paste: distances, tags and names. */

/** @type {[RegExp, number][]} */
const UNITS = [[/^(m|met(er|re)s?)?$/, 1], [/^(km|kilomet(er|re)s?)$/, 1000], [/^(mi|miles?)$/, 1609.344], [/^(ft|f(oo|ee)t)$/, 0.3048]];

/**
 * @param {string} text such as 500, 1KM, 1,5 km or 2 miles
 * @returns {number} metres
 */
export function readDistance(text) {
  const [, number, unit = ""] = /^\s*(\d*[.,]?\d+)\s*([a-z]*)\s*$/.exec(text.toLowerCase()) ?? [];
  const [, metres = 0] = UNITS.find(([names]) => names.test(unit)) ?? [];
  if (!number || !metres) throw new Error("Give a distance such as 500 m, 1.5 km or 2 mi.");
  const mayBeThousands = /^[1-9]\d*,\d{3}$/.test(number);
  if (mayBeThousands && metres > 1) {
    throw new Error(`Write ${number.replace(",", "")} or ${number.replace(",", ".")}, since that comma can mean either.`);
  }
  return Math.round(1000 * Number(number.replace(",", mayBeThousands ? "" : ".")) * metres) / 1000;
}

/**
 * @param {string} text such as amenity=cafe & wheelchair=yes. A value may hold "and" and & too.
 * @returns {string[]}
 */
export const readTags = (text) => text.split(/\s*(?:&&?|\b(?:and|AND)\b|,(?=\s*[\w:]+\s*=))\s*(?=[\w:]+\s*=)| & (?=[a-z_:]+(?:$| & ))/).map((tag) => tag.trim().replace(/\s*=\s*/, "="));

/**
 * A name that the service takes for a dataset or a set of regions.
 * @param {string} fileName
 */
export function nameFromFile(fileName) {
  const stem = fileName.replace(/(\.(osm|osc))?(\.[a-z0-9]+)(\.(gz|bz2|xz|zst|zip))?$/i, "");
  const plain = stem.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [];
  const name = [...(/^[a-z]/.test(words[0] ?? "") ? [] : ["places"]), ...words].join("_");
  // Other scripts and the end of a long name are dropped, so a checksum keeps two such names apart.
  if (name.length <= 44 && !/[^\P{L}a-z]/u.test(plain)) return name;
  const checksum = [...plain].reduce((sum, letter) => Math.imul(sum ^ Number(letter.codePointAt(0)), 16777619), 2166136261) >>> 0;
  return `${name.slice(0, 35).replace(/_$/, "")}_${checksum.toString(16).padStart(8, "0")}`;
}
