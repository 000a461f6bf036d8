// A world at one moment, and how its fields blend. Values are in their fields' steps, unrounded.

import { FIELDS } from "../snapshot/history.js";
import { columnsOf, readText } from "../wire/text.js";
import { ANGLE_STEPS, MS, shortestTurn } from "../wire/wire.js";

/** @import {Field} from "../wire/message.js" */

/**
 * Fields by their names in the game's Go struct, in real units. Strings are strings, and all else is a number:
 * booleans are 0 or 1.
 * @typedef {Record<string, any>} Values
 */

/** @typedef {Values & {id: number}} Entity */

/** The time constant with which a wrong guess is taken back. */
const FADE_TIME = 120 * MS;
/** An offset of fewer steps than this cannot be seen. */
const FADED = 0.1;

const BLENDS = ["hold", "linear", "angle"];
const [HOLD, LINEAR, ANGLE] = BLENDS.keys();

/** @param {number} steps */
const withinOneTurn = (steps) => steps - ANGLE_STEPS * Math.floor(steps / ANGLE_STEPS);

/**
 * Sets an entity's fields from the steps that start at row[start].
 * @type {(entity: Values, fields: Field[], row: ArrayLike<number>, start: number) => Values}
 */
export function storeFields(entity, fields, row, start) {
  for (let i = 0; i < fields.length; i += columnsOf(fields[i])) {
    const field = fields[i];
    entity[field.name] = field.bytes ? readText(row, start + i, field) : row[start + i] / field.scale;
  }
  return entity;
}

/** Blends the rows of one kind of entity. */
export class Blender {
  #blends;

  /** @param {Field[]} fields */
  constructor(fields) {
    this.#blends = Uint8Array.from(fields, (field) => BLENDS.indexOf(field.blend));
  }

  /**
   * Sets out to the fields of one row, moved towards another. Held fields are those of the first.
   * @param {Float64Array} out
   * @param {Int32Array} from
   * @param {Int32Array} to
   * @param {number} toStart Where the row starts in to.
   * @param {number} along 0 is the first row and 1 the second. Below 0 it extrapolates.
   */
  mix(out, from, to, toStart, along) {
    const blends = this.#blends;
    for (let i = 0; i < blends.length; i++) {
      const value = from[FIELDS + i];
      const change = to[toStart + FIELDS + i] - value;
      if (blends[i] === HOLD) out[i] = value;
      else if (blends[i] === LINEAR) out[i] = value + change * along;
      else out[i] = withinOneTurn(value + shortestTurn(change) * along);
    }
  }

  /**
   * Returns what must be added to a field to get from one value to another, the short way. For a held field it is 0.
   * @type {(field: number, from: number, to: number) => number}
   */
  gap(field, from, to) {
    if (this.#blends[field] === ANGLE) return withinOneTurn(to - from + ANGLE_STEPS / 2) - ANGLE_STEPS / 2;
    return this.#blends[field] === LINEAR ? to - from : 0;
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
      values[i] += offset[i];
      if (this.#blends[i] === ANGLE) values[i] = withinOneTurn(values[i]);
    }
    if (!visible) offset.fill(0);
    return visible;
  }
}

/** The entities of a frame. */
export class View {
  /** @type {Field[]} */
  fields = [];
  /**
   * By ascending slot.
   * @type {{slot: number, values: Float64Array}[]}
   */
  shown = [];
  /**
   * The objects that toEntities hands out again in each frame.
   * @type {Entity[]}
   */
  #pool = [];

  /**
   * Returns the values of an entity, if it is shown.
   * @param {number} id
   */
  find(id) {
    return this.shown.find((entity) => entity.slot === id - 1)?.values;
  }

  /**
   * Replaces the contents of entities by what is shown, in real units.
   * @param {Entity[]} entities
   */
  toEntities(entities) {
    const { fields, shown } = this;
    while (this.#pool.length < shown.length) {
      // A copy has a fixed shape, which an object that grew by many members has not.
      this.#pool.push({ ...storeFields({}, fields, shown[0].values, 0), id: 0 });
    }
    for (let index = 0; index < shown.length; index++) {
      const entity = this.#pool[index];
      const { slot, values } = shown[index];
      storeFields(entity, fields, values, 0);
      entity.id = slot + 1;
      entities[index] = entity;
    }
    entities.length = shown.length;
  }
}
