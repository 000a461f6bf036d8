// The player's settings, which all tabs of a site share. See game/internal/prefs.

import { load, store } from "./storage.js";

/**
 * @typedef {object} Prefs
 * @property {string} name
 * @property {boolean} muted
 * @property {number} volume from 0 to 1
 * @property {Record<string, {code: string, label: string} | undefined>} keys those that the player has chosen, by action
 */

const KEY = "hindsight settings";

/** Change them with setPrefs. @type {Prefs} */
export const prefs = read();

/** @param {Partial<Prefs>} changes */
export function setPrefs(changes) {
  Object.assign(prefs, changes);
  store("localStorage", KEY, { ...load("localStorage", KEY), ...changes });
}

/** A value that makes no sense reads as its default. @returns {Prefs} */
function read() {
  const { name, muted, volume, keys } = load("localStorage", KEY);
  return {
    name: typeof name === "string" ? name : "",
    muted: muted === true,
    volume: volume >= 0 && volume <= 1 ? Number(volume) : 1,
    keys: { ...keys },
  };
}
