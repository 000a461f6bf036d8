// Private fields. A part's body holds none, so that clients can share it. Each client's datagram adds a tail, which
// lists the private fields that differ from their baselines.

/** @import {Snapshot} from "./history.js" */

/** Reads varints, as Go's encoding/binary writes them. */
class Varints {
  position = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /**
   * Returns the next number, or NaN if it is cut short or too long.
   * @param {number} maxBytes
   */
  next(maxBytes) {
    let value = 0;
    for (let i = 0; i < maxBytes && this.position < this.bytes.length; i++) {
      const byte = this.bytes[this.position++];
      value += (byte & 127) * 128 ** i;
      if (byte < 128) return value;
    }
    return Number.NaN;
  }
}

/**
 * Splits what follows a part's header, or returns null if it is malformed.
 * @param {Uint8Array} bytes
 */
export function splitTail(bytes) {
  const varints = new Varints(bytes);
  const end = bytes.length - varints.next(2);
  return end >= varints.position ? { body: bytes.subarray(varints.position, end), tail: bytes.subarray(end) } : null;
}

/**
 * Applies a tail to the slots from first up to end, whose private columns the body has left as they are in their
 * baselines. It returns false if the tail is malformed or goes beyond those slots. bits is as in Codec.
 * @type {(snapshot: Snapshot, columns: number[], first: number, end: number, tail: Uint8Array,
 *   bits: Float64Array | null) => boolean}
 */
export function readTail(snapshot, columns, first, end, tail, bits) {
  const varints = new Varints(tail);
  for (let at = first * columns.length; varints.position < tail.length; at++) {
    const start = varints.position;
    at += varints.next(3);
    const zigzag = varints.next(5);
    const slot = Math.floor(at / columns.length);
    if (Number.isNaN(at + zigzag) || slot >= end || !snapshot.known[slot]) return false;
    const column = columns[at % columns.length];
    snapshot.rows[slot * snapshot.width + column] += zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
    if (bits) bits[column] += 8 * (varints.position - start);
  }
  return true;
}
