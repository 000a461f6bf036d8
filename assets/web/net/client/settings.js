import { DRAWINGS } from "../timeline/draw.js";
import { TICK_RATE } from "../wire/wire.js";

/**
 * @import {Conditions} from "../link/simulator.js"
 * @import {Drawing} from "../timeline/draw.js"
 */

/**
 * @typedef {object} Settings
 * @property {number} delay How far in the past the picture is, in ms, up to 1000. 0 means the default: 75, or 2¼ ticks
 *   in a game with under 30 a second.
 * @property {boolean} autoDelay Use the smallest delay that the link bears, in place of that one.
 * @property {boolean} predict Run the own avatar ahead, if there is a move function.
 * @property {Drawing} drawing
 * @property {boolean} countTraffic Fill in stats().traffic, which slows the decoding of snapshots a little.
 * @property {Conditions} link A simulated bad network, on top of the real one, in each direction.
 */

/**
 * The settings to change.
 * @typedef {Partial<Omit<Settings, "link">> & {link?: Partial<Conditions>}} Tuning
 */

/** @type {Readonly<Settings>} */
export const DEFAULT_SETTINGS = {
  delay: 75,
  autoDelay: false,
  predict: true,
  drawing: "interpolated",
  countTraffic: false,
  link: { lag: 0, jitter: 0, loss: 0, burst: 0, duplicate: 0, reorder: 0, bandwidth: 0, queue: 0 },
};

/** In ms. */
export const MAX_DELAY = 1000;
const MIN_BANDWIDTH = 8000;
/** @type {Conditions} */
const LINK_LIMITS = {
  lag: 5000,
  jitter: 5000,
  loss: 1,
  burst: 1000,
  duplicate: 1,
  reorder: 1,
  bandwidth: 1 << 30,
  queue: 10000,
};

/**
 * Returns the settings with changes made, or throws a RangeError that names the one out of range.
 * @type {(settings: Settings, changes: Tuning, tickRate?: number) => Settings}
 */
export function tuned(settings, changes, tickRate = TICK_RATE) {
  const next = { ...settings, ...changes, link: { ...settings.link, ...changes.link } };
  checkRange("delay", next.delay, MAX_DELAY);
  for (const [name, most] of Object.entries(LINK_LIMITS)) {
    checkRange(name, next.link[/** @type {keyof Conditions} */ (name)], most);
  }
  const { bandwidth } = next.link;
  if (bandwidth && bandwidth < MIN_BANDWIDTH) {
    throw new RangeError(`bandwidth must be 0 or at least ${MIN_BANDWIDTH} bits a second, not ${bandwidth}`);
  }
  if (!DRAWINGS.includes(next.drawing)) throw new RangeError(`drawing must be one of ${DRAWINGS.join(", ")}`);
  return { ...next, delay: next.delay || Math.max(DEFAULT_SETTINGS.delay, Math.trunc(2250 / tickRate)) };
}

/** @type {(name: string, value: number, most: number) => void} */
function checkRange(name, value, most) {
  if (!(value >= 0 && value <= most)) throw new RangeError(`${name} must be from 0 to ${most}, not ${value}`);
}
