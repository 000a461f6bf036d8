// The browser's storage, as JSON. A browser may forbid it, or it may be full. The page then works, and remembers nothing.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/**
 * Returns the object that is stored under a key, or an empty one.
 * @type {(area: Area, key: string) => Record<string, any>}
 */
export function load(area, key) {
  try {
    return { ...JSON.parse(window[area].getItem(key) ?? "{}") };
  } catch {
    return {};
  }
}

/**
 * Stores an object, or with none removes the key.
 * @type {(area: Area, key: string, value?: object) => void}
 */
export function store(area, key, value) {
  try {
    if (value) window[area].setItem(key, JSON.stringify(value));
    else window[area].removeItem(key);
  } catch {
    // See the top of the file.
  }
}

/** @type {(area: Area, prefix: string) => string[]} */
export function storedKeys(area, prefix) {
  try {
    return Object.keys(window[area]).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

/** Returns a text that no other tab or player makes. crypto.randomUUID exists on https pages alone. */
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
