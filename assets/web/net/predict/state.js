import { FIELDS } from "../snapshot/history.js";
import { inSlot, placeOf } from "../snapshot/id.js";

/**
 * One entity of a state: its row as in a snapshot, and what rounding remembers of it.
 * @typedef {{slot: number, row: Int32Array, memory: Int32Array}} Body
 */

/** @type {(a: Int32Array, b: Int32Array) => boolean} */
const same = (a, b) => a.every((value, i) => value === b[i]);

/** Some entities at one tick. */
export class State {
  /**
   * By ascending slot.
   * @type {Body[]}
   */
  bodies = [];
  /** @type {Body[]} */
  #pool = [];
  #fields;

  /** @param {number} fields */
  constructor(fields) {
    this.#fields = fields;
  }

  /** @param {number} slot */
  find(slot) {
    return inSlot(this.bodies, slot);
  }

  /**
   * Adds an entity in a free slot, with a copy of a row and of a memory. Zeros stand in for either.
   * @type {(slot: number, row?: Int32Array, memory?: Int32Array) => Body}
   */
  add(slot, row, memory) {
    const { length } = this.bodies;
    this.#pool[length] ??= { slot, row: new Int32Array(FIELDS + this.#fields), memory: new Int32Array(this.#fields) };
    const body = this.#pool[length];
    body.slot = slot;
    body.row.fill(0).set(row ?? []);
    body.memory.fill(0).set(memory ?? []);
    this.bodies.splice(placeOf(this.bodies, slot), 0, body);
    return body;
  }

  /** @param {State} other */
  copyFrom(other) {
    this.reset();
    for (const { slot, row, memory } of other.bodies) this.add(slot, row, memory);
  }

  /** @param {State} other */
  equals({ bodies }) {
    /** @type {(a: Body, i: number) => boolean} */
    const alike = (a, i) => a.slot === bodies[i].slot && same(a.row, bodies[i].row) && same(a.memory, bodies[i].memory);
    return bodies.length === this.bodies.length && this.bodies.every(alike);
  }

  reset() {
    this.bodies.length = 0;
  }
}
