// From the caller's controls to one row for each tick of the host.

import { INPUT_EPOCH, INPUT_FIELDS, INPUT_SEEN } from "../wire/input.js";
import { MS, quantise } from "../wire/wire.js";

/** @import {Field} from "../wire/message.js" */

/**
 * The fields of the game's input struct, by name. Those left out are zero. Structs and arrays within it may be nested,
 * as in {P1: {Right: true}}, or flat, as in {"P1.Right": true}.
 * @typedef {{[name: string]: Control}} Input
 * @typedef {number | boolean | undefined | Input | ArrayLike<number | boolean | Input>} Control
 */

/** How long controls count without being set again. */
export const STALE = 200 * MS;

/**
 * Enters each number and boolean within a control under the name that the host has for it.
 * @type {(control: Control, name: string, into: Map<string, number>) => Map<string, number>}
 */
function flatten(control, name, into) {
  if (control === undefined || control === null) return into;
  if (typeof control !== "object") return into.set(name, Number(control));
  const isList = Array.isArray(control) || ArrayBuffer.isView(control);
  for (const [key, member] of Object.entries(control)) {
    flatten(member, isList ? `${name}[${key}]` : name ? `${name}.${key}` : key, into);
  }
  return into;
}

/** Turns input, given at any rate, into one row for each tick. */
export class Controls {
  /**
   * Null until the host has told them.
   * @type {Field[] | null}
   */
  #fields = null;
  /** The row for the next tick. */
  pending = new Int32Array(INPUT_FIELDS);
  /** The row that was last given. */
  #given = this.pending.slice();
  /** The row that the last tick took. */
  #taken = this.pending.slice();
  #givenAt = 0;
  /** The pending row holds a press, with the rest of the input as it was then. */
  pressed = false;

  /**
   * Prepares for a new connection: takes its input fields, and forgets taps that were made without one.
   * @param {Field[]} fields
   */
  bind(fields) {
    this.pending.set(this.#given);
    this.pressed = false;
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
    const values = flatten(input, "", new Map());
    const fields = this.#fields ?? [];
    const unknown = this.#fields && [...values.keys()].find((name) => !fields.some((field) => field.name === name));
    if (unknown) {
      throw new RangeError(`the host's input has no field ${unknown}, only ${fields.map((f) => f.name).join(", ")}`);
    }
    this.#givenAt = now;
    const { pending } = this;
    const given = this.#given;
    const taken = this.#taken;
    given[INPUT_SEEN] = seen;
    given[INPUT_EPOCH] = epoch;
    let press = false;
    for (const [i, field] of fields.entries()) {
      const column = INPUT_FIELDS + i;
      given[column] = quantise(values.get(field.name) ?? 0, field);
      press ||= given[column] !== 0 && pending[column] === 0 && taken[column] === 0;
    }
    if (this.pressed && !press) return;
    this.pressed = press;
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
    this.pressed = false;
  }
}
