// Between rows of integers and the objects that a game works with.

import { columnsOf, readText, writeText } from "../wire/text.js";
import { quantise } from "../wire/wire.js";

/** @import {Field} from "../wire/message.js" */

/**
 * Fields by their names in the game's Go struct, in real units. Strings are strings, and all else is a number:
 * booleans are 0 or 1.
 * @typedef {Record<string, any>} Values
 */

/** @typedef {Values & {id: number}} Entity */

/**
 * Sets an object's fields from the steps that start at row[start].
 * @type {<T extends Values>(values: T, fields: Field[], row: ArrayLike<number>, start: number) => T}
 */
export function storeFields(values, fields, row, start) {
  for (let i = 0; i < fields.length; i += columnsOf(fields[i])) {
    const field = fields[i];
    /** @type {Values} */ (values)[field.name] = field.bytes
      ? readText(row, start + i, field)
      : row[start + i] / field.scale;
  }
  return values;
}

/**
 * Sets the steps that start at row[start] from an object's fields, each rounded to the nearest.
 * @type {(row: Int32Array, start: number, fields: Field[], values: Values) => void}
 */
export function loadFields(row, start, fields, values) {
  for (let i = 0; i < fields.length; i += columnsOf(fields[i])) {
    const field = fields[i];
    if (field.bytes) writeText(row, start + i, field, values[field.name]);
    else row[start + i] = quantise(values[field.name], field);
  }
}

/**
 * Returns an entity whose fields are all zero. It is a copy, which has a fixed shape: an object that grew by many
 * members has not, and is slow.
 * @type {(fields: Field[]) => Entity}
 */
export const blankEntity = (fields) => ({ ...storeFields({}, fields, new Int32Array(fields.length), 0), id: 0 });
