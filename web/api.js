/** The service's routes, as the page uses them. */
import { element } from "./dom.js";

/**
 * @typedef {{name: string, places: number, version: string, attribution: string | null, bbox: number[] | null,
 *   focus: number[] | null, tags: {key: string, value: string, count: number}[]}} Dataset
 * @typedef {{id: string, geometry: {coordinates: [number, number]},
 *   properties: {name: string | null, distance_m?: number, tags: Record<string, string>}}} Place
 */

const TOKEN_KEY = "waypost-token";

/** A refusal, in the service's own words. */
export class Problem extends Error {
  /** @param {{detail: string, position?: number}} body */
  constructor(body) {
    super(body.detail);
    this.position = body.position;
  }
}

/** @returns {Record<string, string>} */
export function credentials() {
  const token = sessionStorage.getItem(TOKEN_KEY);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** @returns {Promise<boolean>} whether one was given */
function askForToken() {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("token-dialog"));
  if (!dialog.open) {
    element("token").value = dialog.returnValue = "";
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
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
export async function request(url, options = {}) {
  const reply = await fetch(url, { ...options, headers: credentials() }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("Waypost cannot be reached. Is it still running?");
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && (await askForToken())) return request(url, options);
  throw new Problem(await reply.json().catch(() => ({ detail: `The reply was HTTP ${reply.status}.` })));
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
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
