// From the caller's controls to one row for each tick of the host.

import { INPUT_EPOCH, INPUT_FIELDS, INPUT_SEEN } from "../wire/input.js";
import { MS, quantise } from "../wire/wire.js";

/** @import {Field} from "../wire/message.js" */

/**
 * The fields of the game's input struct, by name. Those left out are zero.
 * @typedef {Record<string, number | boolean>} Input
 */

/** How long controls count without being set again. */
export const STALE = 200 * MS;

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
  /** The pending row holds a press, with the rest of the input as it was then. */
  #pressed = false;

  /**
   * Prepares for a new connection: takes its input fields, and forgets taps that were made without one.
   * @param {Field[]} fields
   */
  bind(fields) {
    this.pending.set(this.#given);
    this.#pressed = false;
    if (JSON.stringify(fields) === JSON.stringify(this.#fields)) return;
    this.#fields = fields;
    this.pending = new Int32Array(INPUT_FIELDS + fields.length);
    this.#given = this.pending.slice();
    this.#taken = this.pending.slice();
  }

  /**
   * Takes the controls as they are now. A tap that ends before the next tick is kept. So is the aim that went
   * with it: once a field has left zero, only a further press changes the pending row.
   * @param {number} now
   * @param {Input} input
   * @param {number} seen The render time on screen, in ms.
   * @param {number} epoch The epoch on screen.
   */
  set(now, input, seen, epoch) {
    this.#givenAt = now;
    const { pending } = this;
    const given = this.#given;
    const taken = this.#taken;
    given[INPUT_SEEN] = seen;
    given[INPUT_EPOCH] = epoch;
    let press = false;
    for (const [i, field] of this.#fields.entries()) {
      const column = INPUT_FIELDS + i;
      given[column] = quantise(Number(input[field.name] ?? 0), field);
      press ||= given[column] !== 0 && pending[column] === 0 && taken[column] === 0;
    }
    if (this.#pressed && !press) return;
    this.#pressed = press;
    for (const [column, value] of given.entries()) {
      // A press makes the rest current, but for a field that has been to zero and back.
      const undone = column >= INPUT_FIELDS && value === taken[column] && (!press || !value || !pending[column]);
      if (!undone) pending[column] = value;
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
    this.#pressed = false;
  }
}
