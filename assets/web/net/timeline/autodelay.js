import { clamp, MS, SECOND } from "../wire/wire.js";

/** Kept above the worst need seen: about one more lost snapshot. */
const HEADROOM = 18 * MS;
/** Stops an outage from being mistaken for the link's nature. */
const MAX_AUTO_DELAY = 300 * MS;
const SECONDS_KEPT = 8;

/** Finds the smallest delay that would have hidden the link's recent gaps. */
export class AutoDelay {
  /** The longest need in each of the last seconds: a ring, by second. */
  #worst = new Float64Array(SECONDS_KEPT);
  #second = 0;

  /**
   * Takes the delay that would just have bridged the wait for the snapshot that arrived at now.
   * @type {(now: number, needed: number) => void}
   */
  observe(now, needed) {
    const second = Math.trunc(now / SECOND);
    this.#second = Math.max(this.#second, second - SECONDS_KEPT);
    while (this.#second < second) this.#worst[++this.#second % SECONDS_KEPT] = 0;
    this.#worst[second % SECONDS_KEPT] = Math.max(this.#worst[second % SECONDS_KEPT], needed);
  }

  /**
   * Returns the delay to use.
   * @param {number} interval Between snapshots.
   */
  delay(interval) {
    return clamp(Math.max(...this.#worst), interval, MAX_AUTO_DELAY) + HEADROOM;
  }
}
