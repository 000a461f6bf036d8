// How a predicted spawn is matched with the host's: by the fields of its netcode.Origin.

import { FIELDS, GENERATION } from "../snapshot/history.js";
import { PROVISIONAL, slotOf } from "../snapshot/id.js";

/**
 * @import {Field} from "../wire/message.js"
 * @import {Body, State} from "./state.js"
 */

/** How many spawns of one tick can be matched with the host's. */
export const SPAWNS_PER_INPUT = 64;
export const SERIAL_MASK = 2 ** 31 - 1;

/**
 * Names the spawn that is number ordinal, from 0, of a player's step. Both ends arrive at the same one. It is 0 for a
 * spawn that cannot be matched. Until the host's entity arrives, the client's has minus its serial as its id.
 * @type {(step: number, ordinal: number) => number}
 */
export const serialOf = (step, ordinal) =>
  ordinal < SPAWNS_PER_INPUT ? (step * SPAWNS_PER_INPUT + ordinal) & SERIAL_MASK : 0;

/** Reads the origins of one kind of entity. They are all zero in a game that has none. */
export class Origins {
  #by;
  #serial;

  /** @param {Field[]} fields */
  constructor(fields) {
    /** @param {string} path */
    const find = (path) => fields.findIndex(({ name }) => `.${name}`.endsWith(path));
    this.#by = find(".Origin.By");
    this.#serial = find(".Origin.Serial");
    /** The names of the two fields, if entities have them. */
    this.names = this.#by < 0 || this.#serial < 0 ? null : [fields[this.#by].name, fields[this.#serial].name];
  }

  /**
   * Returns the id of what spawned the entity whose fields begin at start.
   * @param {ArrayLike<number>} row
   */
  by(row, start = FIELDS) {
    return this.names ? row[start + this.#by] : 0;
  }

  /** @param {ArrayLike<number>} row */
  serial(row, start = FIELDS) {
    return this.names ? row[start + this.#serial] : 0;
  }

  /** @type {(a: Int32Array, b: Int32Array) => boolean} */
  same(a, b) {
    return this.by(a) === this.by(b) && this.serial(a) === this.serial(b);
  }

  /**
   * Reports whether an entity is an avatar itself, or was spawned by it.
   * @type {(avatar: number, slot: number, row: Int32Array) => boolean}
   */
  owns(avatar, slot, row) {
    return avatar !== 0 && (slot === slotOf(avatar) || this.by(row) === avatar);
  }

  /**
   * Returns, from a state, the entity that has this slot and row in another, unless it has teleported between the two.
   * @type {(state: State, slot: number, row: Int32Array) => Body | undefined}
   */
  counterpart(state, slot, row) {
    const other = state.find(slot);
    // After a change of avatar, the same input spawns another entity in the same provisional slot.
    const reborn = other && slot >= PROVISIONAL && !this.same(other.row, row);
    if (other) return other.row[GENERATION] === row[GENERATION] && !reborn ? other : undefined;
    const spawn = this.serial(row) > 0 ? state.find(slotOf(-this.serial(row))) : undefined;
    return spawn && this.same(spawn.row, row) ? spawn : undefined;
  }
}
