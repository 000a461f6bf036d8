// Which moment of the past to show. The reasons for each number are in netcode/internal/timeline.

import { clamp, MS, SECOND } from "./wire.js";

/**
 * @typedef {"interpolated" | "extrapolated" | "newest"} Drawing
 * @typedef {{render: number, now: number, elapsed: number, jumped: boolean}} Moment
 */

/** @type {Drawing[]} */
export const DRAWINGS = ["interpolated", "extrapolated", "newest"];

/** How far the picture may run past the newest snapshot. */
export const CARRY_ON = 50 * MS;
const FAR_OFF = 250 * MS;
const MAX_SLEW = 0.1;
const SLEW_TIME = 250 * MS;
const MEMORY = Math.trunc(SECOND / 3);
const PATIENCE = 500 * MS;
const HEADROOM = 18 * MS;
const MAX_AUTO_DELAY = 300 * MS;

/** Keeps the render time, by the arrival of snapshots. */
export class Clock {
  render = 0;
  speed = 0;
  jitter = 0;
  #offset = 0;
  #samples = 0;
  #doubting = false;
  #doubtAt = 0;
  #running = false;
  #waiting = false;
  #lastNow = 0;

  /** The server time of a snapshot that would arrive at now, on schedule. @param {number} now */
  now(now) {
    return now + this.#offset;
  }

  /** Takes an arrival, and returns how late it was. @type {(now: number, sent: number, interval: number) => number} */
  observe(now, sent, interval) {
    const late = this.now(now) - sent;
    const far = Math.abs(late) > FAR_OFF + 4 * this.jitter;
    if (far && !this.#doubting) this.#doubtAt = now;
    this.#doubting = far;
    if (!this.#samples || (far && now - this.#doubtAt >= PATIENCE)) {
      this.#offset = sent - now;
      this.#samples = 1;
      this.#doubting = false;
      return 0;
    }
    if (far) return late;
    const limit = this.#samples < 8 ? FAR_OFF : 4 * this.jitter + 10 * MS;
    const bounded = clamp(late, -limit, limit);
    const weight = Math.max(1 / ++this.#samples, Math.min(interval / MEMORY, 0.25));
    this.#offset -= Math.trunc(bounded * weight);
    this.jitter += Math.trunc((Math.abs(bounded) - this.jitter) * weight);
    return late;
  }

  /**
   * Moves the render time on, never backwards, and reports whether it jumped.
   * @type {(now: number, delay: number, newest: number) => boolean}
   */
  advance(now, delay, newest) {
    const target = this.now(now) - delay;
    const elapsed = now - this.#lastNow;
    this.#lastNow = now;
    if (!this.#running) {
      this.#running = true;
      this.render = Math.min(target, newest + CARRY_ON);
      this.speed = 1;
      return false;
    }
    let next = this.render + elapsed;
    const gap = target - next;
    const most = Math.trunc(elapsed * MAX_SLEW);
    this.#waiting = gap < -FAR_OFF || (this.#waiting && target < this.render);
    if (this.#waiting) next = this.render;
    else if (gap > FAR_OFF) next = target;
    else next += clamp(Math.trunc(gap * Math.min(elapsed / SLEW_TIME, 1)), -most, most);
    const step = Math.max(Math.min(next, newest + CARRY_ON) - this.render, 0);
    this.render += step;
    if (elapsed > 0) this.speed = step / elapsed;
    return gap > FAR_OFF && step > elapsed + CARRY_ON;
  }

  /** Drops what was learnt of the link. The render time stays. */
  forget() {
    this.#samples = this.jitter = 0;
  }
}

/** Finds the least delay that the link has borne in the last seconds. */
export class AutoDelay {
  #worst = new Float64Array(8);
  #second = 0;

  /** @type {(now: number, needed: number) => void} */
  observe(now, needed) {
    const second = Math.trunc(now / SECOND);
    const worst = this.#worst;
    this.#second = Math.max(this.#second, second - worst.length);
    while (this.#second < second) worst[++this.#second % worst.length] = 0;
    worst[second % worst.length] = Math.max(worst[second % worst.length], needed);
  }

  /** @param {number} interval between snapshots */
  delay(interval) {
    return clamp(Math.max(...this.#worst), interval, MAX_AUTO_DELAY) + HEADROOM;
  }
}
