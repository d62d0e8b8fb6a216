/** Reads what people type or paste: distances, coordinates and names. */

/** @type {Record<string, number>} */
const METRES = { "": 1, m: 1, km: 1000, mi: 1609.344 };

/**
 * @param {string} text such as 500, 1KM or 1,5 km
 * @returns {number} metres
 */
export function readDistance(text) {
  const [, number, unit = ""] = /^\s*(\d*[.,]?\d+)\s*(m|km|mi)?\s*$/.exec(text.toLowerCase()) ?? [];
  if (!number) throw new Error("Give a distance such as 500 m, 1.5 km or 2 mi.");
  const mayBeThousands = /^[1-9]\d*,\d{3}$/.test(number);
  if (mayBeThousands && METRES[unit] > 1) {
    throw new Error(`Write ${number.replace(",", "")} or ${number.replace(",", ".")}, since that comma can mean either.`);
  }
  return Math.round(1000 * Number(number.replace(",", mayBeThousands ? "" : ".")) * METRES[unit]) / 1000;
}

const NUMBER = String.raw`\d+(?:\.\d+)?`;
const ANGLE = String.raw`(-?${NUMBER})(?:\s*°(?:\s*(${NUMBER})\s*['′](?:\s*(${NUMBER})\s*["″])?)?)?`;
const AFTER = String.raw`${ANGLE}\s*([NSEW])?`;
const PAIR = new RegExp(String.raw`^${AFTER}(?:\s*[,;/]\s*|\s+)${AFTER}$`);

/**
 * @param {string} text such as 60.17, 24.94 or 60°10'12"N 24°56'24"E
 * @returns {{lat: number, lon: number} | undefined}
 */
export function readCoordinates(text) {
  let plain = text.trim().toUpperCase().replace(/^GEO:|^\(|\)$/g, "").replaceAll("−", "-");
  if (/^[^,]*\d,\d[^,]*(,\s[^,]*)?\d,\d[^,]*$/.test(plain)) plain = plain.replace(/(\d),(\d)/g, "$1.$2");
  plain = plain.replace(/^([NSEW])\s*([^NSEW]*?)[\s,]*([NSEW])\s*([^NSEW]*)$/, "$2$1 $4$3");
  const found = PAIR.exec(plain);
  // Two whole numbers are more likely part of an address.
  if (!found || !/[.°]/.test(plain)) return undefined;
  const angles = [found.slice(1, 5), found.slice(5)].map(([degrees, minutes = "0", seconds = "0", side = ""]) => {
    const size = Math.abs(Number(degrees)) + Number(minutes) / 60 + Number(seconds) / 3600;
    return degrees.startsWith("-") || /[SW]/.test(side) ? -size : size;
  });
  const [lat, lon] = /[EW]/.test(found[4] ?? "") ? angles.reverse() : angles;
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? { lat, lon } : undefined;
}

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
