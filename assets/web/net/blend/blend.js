// What an entity's fields are between two rows. A row is an entity as a snapshot has it. Values are its fields
// alone, in steps, unrounded.

import { FIELDS } from "../snapshot/history.js";
import { columnsOf } from "../wire/text.js";
import { ANGLE_STEPS, MS, shortestTurn } from "../wire/wire.js";
import { angleOf, quaternionAt, store, storeTurn, times, towards, turnAt, turnTo } from "./rotation.js";

/** @import {Field} from "../wire/message.js" */

/** The time constant with which a wrong guess is taken back. */
const FADE_TIME = 120 * MS;
/** An offset of fewer steps than this cannot be seen. */
const FADED = 0.1;

const BLENDS = ["hold", "linear", "angle", "rotation"];
const [HOLD, LINEAR, ANGLE, ROTATION] = BLENDS.keys();
/** The three columns of a quaternion after its first. */
const REST_OF_ROTATION = 4;

/** @param {number} steps */
const withinOneTurn = (steps) => steps - ANGLE_STEPS * Math.floor(steps / ANGLE_STEPS);
/** @param {number} steps */
export const shortWay = (steps) => withinOneTurn(steps + ANGLE_STEPS / 2) - ANGLE_STEPS / 2;

/**
 * Returns the number of columns, from a field's own on, that make sense only together.
 * @param {Field} field
 */
export const spanOf = (field) => (field.blend === "rotation" ? 4 : columnsOf(field));

/**
 * Returns how far apart the field at a column is in two rows, in its own units. Strings that differ are 1 apart, and
 * rotations by the angle between them.
 * @type {(field: Field, column: number, a: Int32Array, b: Int32Array) => number}
 */
export function distance(field, column, a, b) {
  let differ = false;
  for (let i = column; i < column + spanOf(field); i++) differ ||= a[i] !== b[i];
  if (!differ || field.bytes) return +differ;
  if (field.blend === "rotation") return angleOf(turnTo(quaternionAt(a, column), quaternionAt(b, column)));
  const steps = b[column] - a[column];
  return Math.abs(field.blend === "angle" ? shortestTurn(steps) : steps) / field.scale;
}

/** Blends the rows of one kind of entity. */
export class Blender {
  #kinds;
  #private;

  /** @param {Field[]} fields */
  constructor(fields) {
    this.#kinds = new Uint8Array(fields.length);
    for (let i = 0; i < fields.length; i += spanOf(fields[i])) {
      this.#kinds[i] = BLENDS.indexOf(fields[i].blend);
      if (this.#kinds[i] === ROTATION) this.#kinds.fill(REST_OF_ROTATION, i + 1, i + 4);
    }
    this.#private = fields.map((field, i) => field.owner && this.#kinds[i] < ROTATION);
  }

  /**
   * Returns how a column blends between two of its values. A private field is zero for all but the entity's owner, so
   * a change from or to zero may be a change of owner, and happens at once.
   * @type {(i: number, from: number, to: number) => number}
   */
  #between(i, from, to) {
    return this.#private[i] && !(from && to) ? HOLD : this.#kinds[i];
  }

  /**
   * Sets out to the fields of one row, moved towards another. Held fields are those of the first.
   * @param {Float64Array} out
   * @param {Int32Array} a
   * @param {Int32Array} b
   * @param {number} start Where the row starts in b.
   * @param {number} along 0 is the first row and 1 the second. Below 0 it extrapolates.
   */
  mix(out, a, b, start, along) {
    for (let i = 0; i < out.length; i++) {
      const from = a[FIELDS + i];
      const to = b[start + FIELDS + i];
      const kind = this.#between(i, from, to);
      if (kind === HOLD) out[i] = from;
      else if (kind === LINEAR) out[i] = from + (to - from) * along;
      else if (kind === ANGLE) out[i] = withinOneTurn(from + shortestTurn(to - from) * along);
      else if (kind === ROTATION) {
        store(out, i, towards(quaternionAt(a, FIELDS + i), quaternionAt(b, start + FIELDS + i), along));
      }
    }
  }

  /**
   * Moves values by a share of the way to others. Held fields change half way.
   * @type {(values: Float64Array, others: Float64Array, share: number) => void}
   */
  blend(values, others, share) {
    for (let i = 0; i < values.length; i++) {
      const kind = this.#between(i, values[i], others[i]);
      if (kind === HOLD && share > 0.5) values[i] = others[i];
      else if (kind === LINEAR) values[i] += (others[i] - values[i]) * share;
      else if (kind === ANGLE) values[i] = withinOneTurn(values[i] + shortWay(others[i] - values[i]) * share);
      else if (kind === ROTATION) store(values, i, towards(quaternionAt(values, i), quaternionAt(others, i), share));
    }
  }

  /**
   * Adds to an offset what takes the field that starts at column i from its value in from to that in to. Held fields
   * have no offset.
   * @type {(offset: Float64Array, i: number, from: Float64Array, to: Float64Array) => void}
   */
  addGap(offset, i, from, to) {
    const kind = this.#between(i, from[i], to[i]);
    if (kind === LINEAR) offset[i] += to[i] - from[i];
    else if (kind === ANGLE) offset[i] += shortWay(to[i] - from[i]);
    else if (kind === ROTATION) {
      storeTurn(offset, i, times(turnAt(offset, i), turnTo(quaternionAt(from, i), quaternionAt(to, i))));
    }
  }

  /**
   * Shrinks offset for the time elapsed, and adds it to values. It reports whether enough is left to matter; if
   * not, offset is now zero.
   * @type {(values: Float64Array, offset: Float64Array, elapsed: number) => boolean}
   */
  fade(values, offset, elapsed) {
    const keep = Math.max(1 - elapsed / FADE_TIME, 0);
    let visible = false;
    for (let i = 0; i < offset.length; i++) {
      offset[i] *= keep;
      visible ||= Math.abs(offset[i]) > FADED;
    }
    for (let i = 0; i < offset.length; i++) {
      const kind = this.#kinds[i];
      if (kind === LINEAR) values[i] += offset[i];
      else if (kind === ANGLE) values[i] = withinOneTurn(values[i] + offset[i]);
      else if (kind === ROTATION) store(values, i, times(turnAt(offset, i), quaternionAt(values, i)));
    }
    if (!visible) offset.fill(0);
    return visible;
  }
}
