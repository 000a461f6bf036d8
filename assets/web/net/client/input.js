// Numbered inputs, one for each tick of the host, and the packets that carry them.

import { INPUT_FIELDS, MAX_INPUTS, writeInputPacket } from "../wire/input.js";
import { MS, SECOND, widen } from "../wire/wire.js";
import { STALE } from "./controls.js";

/**
 * @import {InputPacket} from "../wire/input.js"
 * @import {Welcome} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 * @import {Controls} from "./controls.js"
 */

/** Bounds the inputs that are not known to be applied: enough for a round trip of 1.5 s at one snapshot a second. */
export const INPUTS_KEPT = 256;
/** Input packets a second, at least. It keeps input flowing when snapshots are rare. */
const MIN_PACKET_RATE = 10;
/** What span of inputs, beyond a round trip's worth, may be unacked. What piles up in an outage is lag after it. */
const MAX_UNACKED = 250 * MS;
/** A length of the host's queue that bunching alone explains. */
const TOLERABLE_QUEUE = 140 * MS;
/** By how much each spare input at the host stretches a tick: too little to see, and enough to outrun a bad crystal. */
const PACE_STEP = 0.02;
/** The longest wait for the host's answer, in ticks, that PACE_STEP suits. Beyond it the pace would overshoot. */
const PROMPT_FEEDBACK = 24;
/** The number of neutral inputs in a row from which a player is idle. */
const IDLE_AFTER = 30;
/** The ticks between an idle client's packets. */
const IDLE_BATCH = 4;

/**
 * Returns a ring of rows, as a function from an input's number to its row.
 * @param {number} width
 */
export function ringOfRows(width) {
  const rows = Array.from({ length: INPUTS_KEPT }, () => new Int32Array(width));
  return (/** @type {number} */ number) => rows[number % INPUTS_KEPT];
}

/** Numbers inputs at the host's pace, and keeps each until the host has applied it. */
export class InputQueue {
  // The numbers of the last input that was made, that the host has received, and that it has applied.
  made = 0;
  received = 0;
  applied = 0;
  /** From the last input until the next. */
  period;
  /** Too many inputs are unacked, so the last tick made none. */
  paused = false;
  /** The period from the next input on. */
  #nextPeriod;
  /** The length of a tick. */
  #tick;
  #roundTripTicks = 0;
  #maxUnacked = 0;
  #ticksPerSnapshot;
  #ticksPerPacket = 0;
  #mostTicksPerPacket;
  #ticksSincePacket;
  /** How many of the last inputs had nothing but zeros. */
  #neutralInputs = 0;
  #idle = false;

  /**
   * @param {number} now
   * @param {Welcome} welcome
   */
  constructor(now, { input, rate, tickRate }) {
    this.#tick = Math.trunc(SECOND / tickRate);
    this.period = this.#tick;
    this.#nextPeriod = this.#tick;
    this.row = ringOfRows(INPUT_FIELDS + input.length);
    /** The time of the last tick. */
    this.madeAt = now;
    this.#ticksPerSnapshot = Math.trunc(tickRate / rate);
    this.#mostTicksPerPacket = Math.trunc(tickRate / MIN_PACKET_RATE);
    this.spacePackets(0);
    this.#ticksSincePacket = this.#ticksPerPacket;
  }

  /**
   * Sends a packet for each snapshot, where those come at least that far apart.
   * @param {number} gap
   */
  spacePackets(gap) {
    const ticks = Math.max(Math.trunc((gap + MS) / this.#tick), this.#ticksPerSnapshot);
    this.#ticksPerPacket = Math.min(ticks, this.#mostTicksPerPacket);
    this.#maxUnacked = Math.trunc(MAX_UNACKED / this.#tick) + ticks + this.#ticksPerPacket;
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
    this.#roundTripTicks = Math.trunc(part.roundTrip / this.#tick);
    const tolerable = this.#ticksPerPacket + Math.trunc(TOLERABLE_QUEUE / this.#tick);
    const spare = Math.max(part.spare, part.queued - tolerable, -1);
    const step = PACE_STEP * Math.min(PROMPT_FEEDBACK / (this.#roundTripTicks + this.#ticksPerSnapshot), 1);
    this.#nextPeriod = this.#tick + Math.trunc(this.#tick * step * spare);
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
        this.made - this.applied >= INPUTS_KEPT - 1;
      if (this.paused) continue;
      controls.take(this.row(++this.made), this.madeAt);
      return true;
    }
    return false;
  }

  /**
   * Decides, after an input was made, whether inputs may wait for a batch.
   * @param {boolean} allowed The host knows of batches, and the avatar loses nothing by standing still for one.
   */
  noteIdle(allowed) {
    const neutral = this.row(this.made).every((value, column) => column < INPUT_FIELDS || value === 0);
    this.#neutralInputs = neutral ? this.#neutralInputs + 1 : 0;
    this.#idle = allowed && this.#neutralInputs > IDLE_AFTER;
  }

  /**
   * Returns the input packets that are due, if any.
   * @param {Omit<InputPacket, "first" | "inputs">} acks
   */
  takePackets(acks) {
    // Where packets are more than a tick apart anyway, rarer acks would cost more in snapshots than they save.
    const wait = this.#idle && this.#ticksPerPacket === 1 ? IDLE_BATCH : this.#ticksPerPacket;
    if (this.#ticksSincePacket < wait) return [];
    this.#ticksSincePacket = 0;
    /** @param {number} last The number of the input before the packet's first. */
    const packetAfter = (last) => {
      const inputs = Array.from({ length: Math.min(this.made - last, MAX_INPUTS) }, (_, i) => this.row(last + 1 + i));
      return writeInputPacket({ ...acks, first: last + 1, inputs });
    };
    const { datagram, count } = packetAfter(this.received);
    if (this.received + count === this.made) return [datagram];
    // On a long round trip one packet cannot hold all that are unacked. The host most likely has the oldest by
    // now, so a second packet brings it the newest.
    return [datagram, packetAfter(Math.max(this.received + count, this.made - count)).datagram];
  }

  /** Returns when the next input packet may be due. */
  nextPacketAt() {
    return this.madeAt + Math.max(this.#ticksPerPacket - this.#ticksSincePacket, 1) * this.period;
  }
}
