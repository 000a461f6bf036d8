// From the caller's controls to numbered inputs, one for each tick of the host.

import { INPUT_EPOCH, INPUT_FIELDS, INPUT_SEEN, MAX_INPUTS } from "../wire/input.js";
import { MS, quantise, TICK, TICK_RATE, widen } from "../wire/wire.js";

/**
 * @import {Field, Welcome} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 */

/**
 * The fields of the game's input struct, by name. Those left out are zero.
 * @typedef {Record<string, number | boolean>} Input
 */

/** How long controls count without being set again. */
const STALE = 200 * MS;
/** Input packets a second, at least. It keeps input flowing when snapshots are rare. */
const MIN_PACKET_RATE = 10;
/** How many inputs, beyond a round trip's worth, may be unacked. What piles up in an outage is lag after it. */
const MAX_UNACKED = 15;
/** A length of the host's queue that bunching alone explains. */
const TOLERABLE_QUEUE = 8;
/** By how much each spare input at the host stretches a tick: too little to see, and enough to outrun a bad crystal. */
const PACE_STEP = 0.02;

/**
 * Returns a ring of rows, as a function from an input's number to its row.
 * @param {number} width
 */
export function ringOfRows(width) {
  const rows = Array.from({ length: MAX_INPUTS }, () => new Int32Array(width));
  return (/** @type {number} */ number) => rows[number % MAX_INPUTS];
}

/** Turns input, given at any rate, into one row for each tick. */
export class Controls {
  /** @type {Field[]} */
  #fields = [];
  /** The row for the next tick. */
  pending = new Int32Array(INPUT_FIELDS);
  /** The row that was last given. */
  #given = this.pending.slice();
  /** The row that the last tick took. */
  #taken = this.pending.slice();
  #givenAt = 0;

  /**
   * Prepares for a new connection: takes its input fields, and forgets taps that were made without one.
   * @param {Field[]} fields
   */
  bind(fields) {
    this.pending.set(this.#given);
    if (JSON.stringify(fields) === JSON.stringify(this.#fields)) return;
    this.#fields = fields;
    this.pending = new Int32Array(INPUT_FIELDS + fields.length);
    this.#given = this.pending.slice();
    this.#taken = this.pending.slice();
  }

  /**
   * Takes the controls as they are now. A change that is undone before the next tick, such as a tap, is kept.
   * @param {number} now
   * @param {Input} input
   * @param {number} seen The render time on screen, in ms.
   * @param {number} epoch The epoch on screen.
   */
  set(now, input, seen, epoch) {
    this.#givenAt = now;
    this.pending[INPUT_SEEN] = this.#given[INPUT_SEEN] = seen;
    this.pending[INPUT_EPOCH] = this.#given[INPUT_EPOCH] = epoch;
    for (const [i, field] of this.#fields.entries()) {
      const column = INPUT_FIELDS + i;
      this.#given[column] = quantise(Number(input[field.name] ?? 0), field);
      if (this.#given[column] !== this.#taken[column]) this.pending[column] = this.#given[column];
    }
  }

  /**
   * Fills row with the input for the tick at now.
   * @type {(row: Int32Array, now: number) => void}
   */
  take(row, now) {
    if (now - this.#givenAt > STALE) this.pending.set(this.#given.fill(0, INPUT_FIELDS));
    row.set(this.pending);
    this.#taken.set(this.pending);
    this.pending.set(this.#given);
  }
}

/** Numbers inputs at the host's pace, and keeps each until the host has applied it. */
export class InputQueue {
  // The numbers of the last input that was made, that the host has received, and that it has applied.
  made = 0;
  received = 0;
  applied = 0;
  /** From the last input until the next. */
  period = TICK;
  /** Too many inputs are unacked, so the last tick made none. */
  paused = false;
  /** The period from the next input on. */
  #nextPeriod = TICK;
  #roundTripTicks = 0;
  #maxUnacked;
  #ticksPerPacket;
  #ticksSincePacket;

  /**
   * @param {number} now
   * @param {Welcome} welcome
   */
  constructor(now, { input, rate }) {
    this.row = ringOfRows(INPUT_FIELDS + input.length);
    /** The time of the last tick. */
    this.madeAt = now;
    this.#ticksPerPacket = Math.trunc(TICK_RATE / Math.max(rate, MIN_PACKET_RATE));
    this.#ticksSincePacket = this.#ticksPerPacket;
    this.#maxUnacked = MAX_UNACKED + Math.trunc(TICK_RATE / rate) + this.#ticksPerPacket;
  }

  /**
   * Takes the host's account of its queue, and sets the pace that keeps that queue just long enough.
   * @param {Part} part
   */
  ack(part) {
    const applied = widen(part.applied, this.applied);
    if (applied < this.applied || applied + part.queued > this.made) return;
    this.applied = applied;
    this.received = Math.max(this.received, applied + part.queued);
    this.#roundTripTicks = Math.trunc(part.roundTrip / TICK);
    const spare = Math.max(part.spare, part.queued - this.#ticksPerPacket - TOLERABLE_QUEUE, -1);
    this.#nextPeriod = TICK + Math.trunc(TICK * PACE_STEP * spare);
  }

  /**
   * Makes the next input that is due by now, and reports whether there was one.
   * @type {(now: number, controls: Controls) => boolean}
   */
  makeNext(now, controls) {
    if (now - this.madeAt > STALE) this.madeAt = now - this.period; // the page was frozen, and the host has gone on
    while (this.madeAt + this.period <= now) {
      this.madeAt += this.period;
      this.period = this.#nextPeriod;
      this.#ticksSincePacket++;
      this.paused =
        this.made - this.received >= this.#maxUnacked + this.#roundTripTicks ||
        this.made - this.applied >= MAX_INPUTS - 1;
      if (this.paused) continue;
      controls.take(this.row(++this.made), this.madeAt);
      return true;
    }
    return false;
  }

  /** Returns the inputs that the host has not received, if an input packet is due, or else null. */
  takePacket() {
    if (this.#ticksSincePacket < this.#ticksPerPacket) return null;
    this.#ticksSincePacket = 0;
    const first = this.received + 1;
    return { first, inputs: Array.from({ length: this.made - this.received }, (_, i) => this.row(first + i)) };
  }

  /** Returns when the next input packet is due. */
  nextPacketAt() {
    return this.madeAt + (this.#ticksPerPacket - this.#ticksSincePacket) * this.period;
  }
}
