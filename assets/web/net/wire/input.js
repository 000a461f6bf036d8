// Datagrams to the host: what the client has received, and each input that the host has not acked.

import { clamp, MAX_DATAGRAM, MS } from "./wire.js";

/**
 * @typedef {object} InputPacket
 * @property {number} ack The newest packet that was decoded, or 0 before any.
 * @property {number} ackBits Bit i says the same of packet ack - i.
 * @property {number} held From the newest packet's arrival until this is sent.
 * @property {number} first The number of the first input. They count from 1.
 * @property {ArrayLike<number>[]} inputs One row for each: the columns below, then the game's fields.
 */

/** The column with the render time, in ms, at which the input was given. */
export const INPUT_SEEN = 0;
/** The column with the epoch that was on screen. */
export const INPUT_EPOCH = 1;
/** The column of the first of the game's fields. */
export const INPUT_FIELDS = 2;

/** Bounds the inputs in one packet. */
export const MAX_INPUTS = 64;

/**
 * Returns a datagram with as many of the inputs as fit, and their count. Each is a mask of the columns that differ
 * from the row before, then those differences.
 * @param {InputPacket} packet
 */
export function writeInputPacket({ ack, ackBits, held, first, inputs }) {
  const heldMs = clamp(Math.trunc(held / MS), 0, 255);
  // Little-endian. Uint8Array.from keeps the low 8 bits of each.
  const bytes = [ack, ack >> 8, ackBits, ackBits >> 8, ackBits >> 16, ackBits >> 24, heldMs, first, first >> 8];
  for (const [index, row] of inputs.entries()) {
    const fitted = bytes.length;
    const differences = Array.from(row, (value, column) => (value - (inputs[index - 1]?.[column] ?? 0)) | 0);
    const changed = differences.reduce((mask, difference, column) => (difference ? mask | (1 << column) : mask), 0);
    appendUvarint(bytes, changed);
    for (const difference of differences) if (difference) appendUvarint(bytes, zigzag(difference));
    if (bytes.length > MAX_DATAGRAM) return { datagram: Uint8Array.from(bytes.slice(0, fitted)), count: index };
  }
  return { datagram: Uint8Array.from(bytes), count: inputs.length };
}

/** @param {number} signed */
const zigzag = (signed) => (signed << 1) ^ (signed >> 31);

/** @type {(bytes: number[], value: number) => void} */
function appendUvarint(bytes, value) {
  for (; value >>> 7; value >>>= 7) bytes.push(value | 128);
  bytes.push(value);
}
