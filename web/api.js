/** The service's routes, as the page uses them. */
import { dialog as findDialog, element } from "./dom.js";

/**
 * @typedef {{name: string, places: number, version: string, attribution: string | null, bbox: number[] | null,
 *   focus: number[] | null, objects: string, tz: string | null, updatable: boolean, key: string | null,
 *   public: boolean, roads: number, streets: number, boundaries: number, read_as: Record<string, string>,
 *   tags: {key: string, value: string, count: number}[]}} Dataset
 * @typedef {{state: string, until: string | null, tz: string}} Hours
 * @typedef {{id: string, geometry: {coordinates: [number, number]}, properties: {name: string | null,
 *   category: string | null, tags: Record<string, string>, distance_m?: number, along_m?: number, hours?: Hours,
 *   travel_s?: number, travel_m?: number, label?: string, layer?: string, match?: {level: string, confidence: number}}}} Place
 */

const TOKEN_KEY = "waypost-token";

/** A refusal, in the service's own words. */
export class Problem extends Error {
  /** @param {{detail: string, status?: number, position?: number}} body */
  constructor(body) {
    super(body.detail);
    this.status = body.status;
    this.position = body.position;
  }
}

/** @returns {Record<string, string>} */
export function credentials() {
  const token = sessionStorage.getItem(TOKEN_KEY);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** @returns {Promise<boolean>} whether one was given */
export function askForToken() {
  const dialog = findDialog("token-dialog");
  if (!dialog.open) {
    element("token").value = dialog.returnValue = "";
    element("token-error").textContent = sessionStorage.getItem(TOKEN_KEY) === null ? "" : "That token is wrong.";
    sessionStorage.removeItem(TOKEN_KEY);
    dialog.showModal();
  }
  return new Promise((resolve) => {
    const onClose = () => {
      // No token has other characters, and a header could not carry them.
      if (dialog.returnValue) sessionStorage.setItem(TOKEN_KEY, element("token").value.replace(/[^!-~]/g, ""));
      resolve(dialog.returnValue !== "");
    };
    dialog.addEventListener("close", onClose, { once: true });
  });
}

/**
 * Asks for the token as often as the service wants one. Throws any other refusal as a Problem.
 * @param {string} url
 * @param {RequestInit & {quiet?: boolean}} [options] `quiet` never asks for the token
 * @returns {Promise<Response>}
 */
export async function request(url, options = {}) {
  const sent = credentials();
  const reply = await fetch(url, { ...options, headers: { ...options.headers, ...sent } }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("Waypost cannot be reached. Is it still running?");
  });
  if (reply.ok) return reply;
  // A token that only reads gets a 403 with this header.
  if ((reply.status === 401 || reply.headers.has("WWW-Authenticate")) && !options.quiet) {
    // Another request may have asked for it meanwhile.
    const isRenewed = credentials().Authorization && credentials().Authorization !== sent.Authorization;
    if (isRenewed || (await askForToken())) return request(url, options);
    throw new Problem({ status: 401, detail: "This needs the service's token." });
  }
  throw new Problem(await reply.json().catch(() => ({ status: reply.status, detail: `The reply was HTTP ${reply.status}.` })));
}

/**
 * @param {string} url
 * @param {RequestInit & {quiet?: boolean}} [options] `quiet` never asks for the token
 * @returns {Promise<any>}
 */
export async function getJson(url, options) {
  const body = await (await request(url, options)).json();
  options?.signal?.throwIfAborted();
  return body;
}

/** Returns a function whose every signal aborts the one before, so that a slow reply never overwrites a newer one. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
