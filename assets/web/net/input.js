// From controls to numbered inputs. An input's row is the render time in ms, the
// epoch on screen, then the game's fields.

import { MS, quantise, TICK, TICK_RATE, widen } from "./wire.js";

export const INPUT_FIELDS = 2;
export const MAX_INPUTS = 64;
const STALE = 200 * MS;
const LEAST_REPORT_RATE = 10;
const UNANSWERED = 15;
const TOLERABLE_QUEUE = 8;
const PACE_STEP = 0.02;

/** Returns a ring of rows, as a function of an input's number. @param {number} width */
export function ringOfRows(width) {
  const rows = Array.from({ length: MAX_INPUTS }, () => new Int32Array(width));
  return (/** @type {number} */ number) => rows[number % MAX_INPUTS];
}

/** Turns input, given at any rate, into one for each tick. */
export class Controls {
  /** @type {import("./wire.js").Field[]} */
  #fields = [];
  /** The row for the next tick. */
  pending = new Int32Array(INPUT_FIELDS);
  #given = this.pending.slice();
  #taken = this.pending.slice();
  #givenAt = 0;

  /** @param {import("./wire.js").Field[]} fields */
  bind(fields) {
    if (JSON.stringify(fields) === JSON.stringify(this.#fields)) return;
    this.#fields = fields;
    this.pending = new Int32Array(INPUT_FIELDS + fields.length);
    this.#given = this.pending.slice();
    this.#taken = this.pending.slice();
  }

  /**
   * Keeps a change that is undone before a tick has taken it, such as a short tap.
   * @type {(now: number, input: Record<string, number | boolean>, seen: number, epoch: number) => void}
   */
  set(now, input, seen, epoch) {
    this.#givenAt = now;
    this.pending[0] = this.#given[0] = seen;
    this.pending[1] = this.#given[1] = epoch;
    for (const [n, field] of this.#fields.entries()) {
      const i = INPUT_FIELDS + n;
      this.#given[i] = quantise(Number(input[field.name] ?? 0), field);
      if (this.#given[i] !== this.#taken[i]) this.pending[i] = this.#given[i];
    }
  }

  /** @type {(row: Int32Array, now: number) => void} */
  take(row, now) {
    if (now - this.#givenAt > STALE) this.pending.set(this.#given.fill(0, INPUT_FIELDS));
    row.set(this.pending);
    this.#taken.set(this.pending);
    this.pending.set(this.#given);
  }
}

/** Numbers inputs at the host's pace, and keeps each until the host has applied it. */
export class Outbox {
  made = 0;
  received = 0;
  applied = 0;
  period = TICK;
  paused = false;
  #pace = TICK; // the period from the next input on
  #roundTrip = 0; // in ticks
  #limit;

  /** @param {number} now @param {import("./wire.js").Welcome} welcome */
  constructor(now, { input, rate }) {
    this.row = ringOfRows(INPUT_FIELDS + input.length);
    this.madeAt = now;
    this.perReport = Math.trunc(TICK_RATE / Math.max(rate, LEAST_REPORT_RATE));
    this.sinceReport = this.perReport;
    this.#limit = UNANSWERED + Math.trunc(TICK_RATE / rate) + this.perReport;
  }

  /** Takes the host's word on its queue. @param {import("./wire.js").Part} part */
  confirm(part) {
    const applied = widen(part.applied, this.applied);
    if (applied < this.applied || applied + part.queued > this.made) return;
    this.applied = applied;
    this.received = Math.max(this.received, applied + part.queued);
    this.#roundTrip = Math.trunc(part.roundTrip / TICK);
    const spare = Math.max(part.spare, part.queued - this.perReport - TOLERABLE_QUEUE, -1);
    this.#pace = TICK + Math.trunc(TICK * PACE_STEP * spare);
  }

  /** Makes the next input that is due by now, if there is one. @type {(now: number, controls: Controls) => boolean} */
  make(now, controls) {
    if (now - this.madeAt > STALE) this.madeAt = now - this.period; // the host has gone on without us
    while (this.madeAt + this.period <= now) {
      this.madeAt += this.period;
      this.period = this.#pace;
      this.sinceReport++;
      const { made } = this;
      this.paused = made - this.received >= this.#limit + this.#roundTrip || made - this.applied >= MAX_INPUTS - 1;
      if (this.paused) continue;
      controls.take(this.row(++this.made), this.madeAt);
      return true;
    }
    return false;
  }
}
