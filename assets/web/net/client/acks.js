import { widen } from "../wire/wire.js";

/** @import {Counts} from "../diagnose/totals.js" */

const PACKETS_KEPT = 64;
const ACK_BITS = 32;
const ARRIVED = 1;
const DECODED = 2;

/** Remembers which of the host's recent packets arrived, to drop duplicates and to ack those that decoded. */
export class Acks {
  /** What became of each packet, by its age: how far its number is behind the newest. */
  #fates = new Uint8Array(PACKETS_KEPT);
  #newest = 0;
  #newestArrivedAt = 0;
  #counts;

  /** @param {Counts} counts */
  constructor(counts) {
    this.#counts = counts;
  }

  /**
   * Enters a packet by the low 16 bits of its number. It returns the packet's age, or -1 if it is a duplicate or
   * too old to tell.
   * @type {(now: number, low: number) => number}
   */
  arrived(now, low) {
    const number = widen(low, this.#newest);
    const ahead = number - this.#newest;
    if (ahead > 0) {
      this.#newest = number;
      this.#newestArrivedAt = now;
      this.#fates.copyWithin(ahead, 0).fill(0, 0, ahead);
      this.#counts.dropped += ahead; // each, until it turns up
    }
    const age = this.#newest - number;
    if (number < 1 || age >= PACKETS_KEPT) return -1;
    if (this.#fates[age]) {
      this.#counts.duplicates++;
      return -1;
    }
    this.#fates[age] = ARRIVED;
    this.#counts.packets++;
    this.#counts.dropped--;
    return age;
  }

  /**
   * Marks the packet that has just arrived as decoded, so that the host may use it as a baseline.
   * @param {number} age
   */
  decoded(age) {
    this.#fates[age] = DECODED;
  }

  /**
   * Returns the ack fields of an input packet that is sent at now.
   * @param {number} now
   */
  header(now) {
    const age = this.#fates.indexOf(DECODED);
    if (age < 0) return { ack: 0, ackBits: 0, held: 0 };
    let ackBits = 0;
    for (let bit = 0; bit < ACK_BITS; bit++) if (this.#fates[age + bit] === DECODED) ackBits |= 1 << bit;
    return { ack: this.#newest - age, ackBits, held: now - this.#newestArrivedAt };
  }
}
