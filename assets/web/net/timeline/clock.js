// The render clock, which picks the moment to show.

import { clamp, MS, SECOND } from "../wire/wire.js";

/** How far the picture may run past the newest snapshot. */
export const CARRY_ON = 50 * MS;
/** An error that is too large to be worked off unnoticed. */
const FAR_OFF = 250 * MS;
/** How much faster or slower than real time the picture may run. */
const MAX_SLEW = 0.1;
/** The time constant with which the picture closes its gap. A shorter one passes on more of the link's noise. */
const SLEW_TIME = 250 * MS;
/** Over how long arrivals are averaged, for the same trade. */
const MEMORY = Math.trunc(SECOND / 3);
/** How long arrivals must stay far off to be believed. A backlog that drains in a burst is no change of the link. */
const PATIENCE = 500 * MS;
/** Until it has this many samples, the jitter is too uncertain to judge an arrival by. */
const SETTLED_SAMPLES = 8;

/**
 * Keeps the render time. It follows the arrival of snapshots, not the server's true time, so that latency does
 * not eat the buffer.
 */
export class Clock {
  /** The server time on screen. */
  render = 0;
  /** The mean deviation of arrivals from their schedule. */
  jitter = 0;
  /** The server time of a snapshot less its arrival, smoothed. */
  #offset = 0;
  #samples = 0;
  #farOff = false;
  #farOffSince = 0;
  #running = false;
  /** The picture stands until the target has caught up from far behind. */
  #waiting = false;
  #advancedAt = 0;

  /**
   * Returns the server time of a snapshot that would arrive at now, on schedule.
   * @param {number} now
   */
  now(now) {
    return now + this.#offset;
  }

  /**
   * Takes the arrival of a snapshot, and returns how late it was.
   * @param {number} now
   * @param {number} sent Its server time.
   * @param {number} interval Between snapshots.
   */
  observe(now, sent, interval) {
    const late = this.now(now) - sent;
    const farOff = Math.abs(late) > FAR_OFF + 4 * this.jitter;
    if (farOff && !this.#farOff) this.#farOffSince = now;
    this.#farOff = farOff;
    if (!this.#samples || (farOff && now - this.#farOffSince >= PATIENCE)) {
      this.#offset = sent - now;
      this.#samples = 1;
      this.#farOff = false;
      return 0;
    }
    if (farOff) return late;
    // One stray arrival moves little. A lasting change widens the limit, and wins.
    const limit = this.#samples < SETTLED_SAMPLES ? FAR_OFF : 4 * this.jitter + 10 * MS;
    const bounded = clamp(late, -limit, limit);
    this.#samples++;
    const weight = Math.max(1 / this.#samples, Math.min(interval / MEMORY, 0.25));
    this.#offset -= Math.trunc(bounded * weight);
    this.jitter += Math.trunc((Math.abs(bounded) - this.jitter) * weight);
    return late;
  }

  /**
   * Moves the render time towards delay behind now: never backwards, and never more than CARRY_ON past the time
   * of the newest snapshot. It reports whether it jumped.
   * @type {(now: number, delay: number, newest: number) => boolean}
   */
  advance(now, delay, newest) {
    const target = this.now(now) - delay;
    const elapsed = now - this.#advancedAt;
    this.#advancedAt = now;
    if (!this.#running) {
      this.#running = true;
      this.render = Math.min(target, newest + CARRY_ON);
      return false;
    }
    let next = this.render + elapsed;
    const gap = target - next;
    const maxCorrection = Math.trunc(elapsed * MAX_SLEW);
    this.#waiting = gap < -FAR_OFF || (this.#waiting && target < this.render);
    if (this.#waiting) next = this.render;
    else if (gap > FAR_OFF) next = target;
    else next += clamp(Math.trunc(gap * Math.min(elapsed / SLEW_TIME, 1)), -maxCorrection, maxCorrection);
    const step = Math.max(Math.min(next, newest + CARRY_ON) - this.render, 0);
    this.render += step;
    return gap > FAR_OFF && step > elapsed + CARRY_ON;
  }

  /** Drops what was learnt of the link, for a new one. The render time stays. */
  forget() {
    this.#samples = this.jitter = 0;
  }
}
