// A binary arithmetic decoder with adaptive odds.
//
// All odds lie in one array, and a model is the index at which its odds start. Unsigned 32-bit words are kept as
// int32, which engines do not box.

import { WINDOW } from "./history.js";

/** The odds that a model of numbers takes: 32 for the length in bits, and one for the sign. */
export const NUMBER_MODEL = 33;
/** The odds that a model of ages takes: a binary tree, from node 1. */
export const AGE_MODEL = WINDOW;

/** The index of odds that are always even. Callers' models start after it. */
const EVEN = 0;
export const FIRST_MODEL = 1;

/** By the bits seen so far: at first odds are a plain average, and later they forget slowly. */
const LEARNING_RATES = Int32Array.from({ length: 64 }, (_, seen) => 65536 / (seen + 2));
/** Flipping it makes a signed comparison unsigned. */
const SIGN_BIT = 1 << 31;
/** The writer leaves out up to this many zeros at the end. */
const MAX_PADDING = 3;

export class Decoder {
  // The interval that the bits so far have narrowed down to, and the next four bytes.
  #low = 0;
  #high = 0;
  #code = 0;
  #position = 0;
  /** @type {Uint8Array} */
  #bytes = new Uint8Array(0);
  /** Each holds the chance of a 1 in 65536ths less one half, above a byte that counts the bits seen. */
  #odds;

  /** @param {number} odds How many the models take in all. */
  constructor(odds) {
    this.#odds = new Int32Array(odds);
  }

  /**
   * Starts on new bytes, and forgets all that was learnt.
   * @param {Uint8Array} bytes
   */
  start(bytes) {
    this.#bytes = bytes;
    this.#low = this.#high = this.#position = 0;
    this.#odds.fill(0);
    for (let i = 0; i < 4; i++) this.#shift();
  }

  /** Reports whether reading has gone on beyond what a writer can have meant. */
  overrun() {
    return this.#position > this.#bytes.length + MAX_PADDING;
  }

  /** Grows by one for each bit of information that is read. Halving the interval takes a bit. */
  position() {
    return 8 * this.#position - Math.log2(((this.#high - this.#low) >>> 0) + 1);
  }

  /**
   * Reads one bit, and teaches the model.
   * @param {number} model
   */
  bit(model) {
    const seen = this.#odds[model] & 63;
    let chance = (this.#odds[model] >> 8) + 32768;
    const split = (this.#low + Math.imul((this.#high - this.#low) >>> 12, chance >> 4)) | 0;
    const one = (this.#code ^ SIGN_BIT) <= (split ^ SIGN_BIT);
    if (one) {
      this.#high = split;
      chance += ((65535 - chance) * LEARNING_RATES[seen]) >> 16;
    } else {
      this.#low = (split + 1) | 0;
      chance -= (chance * LEARNING_RATES[seen]) >> 16;
    }
    this.#odds[model] = ((chance - 32768) << 8) | Math.min(seen + 1, 63);
    while ((this.#low ^ this.#high) >>> 24 === 0) this.#shift();
    return one ? 1 : 0;
  }

  /**
   * Reads an int32: the bit length of its magnitude in unary, its sign, then the lower bits at even odds.
   * @param {number} model
   */
  number(model) {
    let length = 0;
    while (length < 32 && this.bit(model + length)) length++;
    if (!length) return 0;
    const negative = this.bit(model + 32);
    let magnitude = 1;
    while (--length) {
      this.#odds[EVEN] = 0;
      magnitude = (magnitude << 1) | this.bit(EVEN);
    }
    return negative ? -magnitude | 0 : magnitude;
  }

  /**
   * Reads the age of a baseline, below WINDOW.
   * @param {number} model
   */
  age(model) {
    let node = 1;
    while (node < WINDOW) node = (node << 1) | this.bit(model + node);
    return node - WINDOW;
  }

  /** Drops the leading byte, which is settled, and takes in the next. */
  #shift() {
    this.#code = (this.#code << 8) | (this.#position < this.#bytes.length ? this.#bytes[this.#position] : 0);
    this.#position++;
    this.#low <<= 8;
    this.#high = (this.#high << 8) | 255;
  }
}
