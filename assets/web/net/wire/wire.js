// The units and limits that both ends share. docs/protocol.md describes the bytes.
//
// Inside this module every time is a whole number of nanoseconds, so that comparisons and rounding fall
// exactly as in the Go client. Times become milliseconds where they are handed to the caller.

/** @import {Field} from "./message.js" */

export const VERSION = 2;

export const MS = 1e6;
export const SECOND = 1e9;
/** Steps of the host's simulation in a second, unless the welcome names another rate. */
export const TICK_RATE = 60;
/** An entity with more fields than this is wide, and coded sparsely. An input has no more. */
export const MAX_FIELDS = 30;

/** The number of integers in the full turn of an angle field. */
export const ANGLE_STEPS = 4096;
/** The most bytes in a datagram, in either direction. */
export const MAX_DATAGRAM = 1152;
/** The most bytes in a message from the host, and in one to it. */
export const MAX_MESSAGE_BYTES = 256 << 10;
export const MAX_COMMAND_BYTES = 4096;

/** How far back lag compensation reaches. */
export const MAX_REWIND = 500 * MS;

/** About 70 years of ticks. */
const MAX_TICK = 2 ** 37;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Returns the server time of a tick.
 * @type {(tick: number, tickRate: number) => number}
 */
export const tickTime = (tick, tickRate) => Math.trunc((tick * SECOND) / tickRate);

/**
 * Reports whether a host can have reached the tick.
 * @param {number} tick
 */
export const validTick = (tick) => tick >= 0 && tick < MAX_TICK;

/**
 * Returns the counter that ends in the 16 bits of low and lies closest to near.
 * @type {(low: number, near: number) => number}
 */
export const widen = (low, near) => near + (((low - near) << 16) >> 16);

/**
 * Returns a difference of two angles as the shorter way round, from minus to plus half a turn.
 * @param {number} steps
 */
export const shortestTurn = (steps) => ((steps + ANGLE_STEPS / 2) & (ANGLE_STEPS - 1)) - ANGLE_STEPS / 2;

/**
 * Returns the length of a text in UTF-8.
 * @param {string} text
 */
export const byteLength = (text) => new TextEncoder().encode(text).length;

/**
 * Returns the integer that stands for a value on the wire.
 * @type {(value: number, field: Field) => number}
 */
export const quantise = (value, field) => bound(Math.floor(value * field.scale + 0.5), field);

/**
 * Returns a whole number of steps as a field carries it. Angles wrap, other fields saturate, and NaN is 0.
 * @type {(steps: number, field: Field) => number}
 */
export function bound(steps, field) {
  if (field.blend === "angle" && Math.abs(steps) < 2 ** 62) return steps & (ANGLE_STEPS - 1);
  return clamp(steps || 0, field.min, field.max);
}
