/** The service's routes, as the page uses them. */

/**
 * @typedef {{name: string, places: number, bbox: number[] | null, attribution: string | null}} Dataset
 * @typedef {{id: string, geometry: {coordinates: [number, number]},
 *   properties: {name: string | null, distance_m: number, tags: Record<string, string>}}} Place
 */

/**
 * Throws an Error with the problem's own words.
 * @param {string} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function getJson(url, signal) {
  const reply = await fetch(url, { signal });
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.detail);
  return body;
}
