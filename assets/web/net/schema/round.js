// Rounding after a step of the game, bit for bit as the host does it. docs/protocol.md gives the reasons.

import { shortWay } from "../blend/blend.js";
import { FIELDS } from "../snapshot/history.js";
import { bound } from "../wire/wire.js";
import { loadFields } from "./struct.js";

/**
 * @import {Field} from "../wire/message.js"
 * @import {Values} from "./struct.js"
 */

/** Into how many parts the memory divides a step. */
const MEMORY_STEPS = 4096;
const GOLDEN = 0x9e3779b9;

/**
 * Sets the fields of a row from an entity after the step with that number, which was given the row before. A field
 * that has changed is rounded up or down by a dither, so that small changes add up. memory holds the exact result
 * that last changed each field: one that comes again is a constant, and is rounded to the nearest.
 * @param {{row: Int32Array, memory: Int32Array}} into
 * @param {Int32Array} before
 * @param {Field[]} fields
 * @param {Values} entity
 * @param {number} number
 */
export function round({ row, memory }, before, fields, entity, number) {
  loadFields(row, FIELDS, fields, entity);
  for (let i = 0, column = FIELDS; i < fields.length; i++, column++) {
    const field = fields[i];
    const value = entity[field.name];
    const steps = value * field.scale;
    if (typeof value !== "number" || steps === row[column] || !(Math.abs(steps) < 2 ** 31 - 1)) continue;
    const exact = Math.floor(steps * MEMORY_STEPS) | 1;
    if (value === before[column] / field.scale || memory[i] === exact) continue;
    row[column] = bound(Math.floor(steps + dither(field, steps, before[column], number)), field);
    memory[i] = row[column] === before[column] ? 0 : exact;
  }
}

/**
 * Returns a fraction between 0 and 1: by a hash of the field if it has changed by a step or more, and else by the
 * number.
 * @type {(field: Field, steps: number, before: number, number: number) => number}
 */
function dither(field, steps, before, number) {
  let bits = Math.imul(number, GOLDEN);
  if (Math.abs(field.blend === "angle" ? shortWay(steps - before) : steps - before) >= 1) {
    bits = Math.imul(before, GOLDEN);
    bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
    bits ^= (bits >>> 13) ^ (1 << 31);
  }
  return ((bits >>> 8) + 0.5) / 2 ** 24;
}
