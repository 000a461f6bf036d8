// Datagrams from the host. A snapshot travels as one or more parts, each of which covers a range of entity slots
// and decodes alone.

import { MAX_DATAGRAM, MS } from "./wire.js";

/**
 * Counters hold their low 16 bits until they are widened.
 * @typedef {object} Part
 * @property {number} packet Counts this connection's datagrams, from 1.
 * @property {number} seq Counts the room's snapshots.
 * @property {number} tick
 * @property {number} epoch
 * @property {number} index Of this part.
 * @property {number} parts In the snapshot.
 * @property {number} skipped How many snapshots just before this one the host did not send to this client.
 * @property {boolean} thinned The host left entities out of this snapshot.
 * @property {number} period Unless 0, the snapshot is coded against the last two whose seq is a multiple of this,
 *   its anchors. It is never a baseline itself.
 * @property {number} late From the tick's time until the host sent this.
 * @property {number} tickCost Of the room's previous tick.
 * @property {number} roundTrip As the host measures it.
 * @property {number} avatar The client's own entity, or 0.
 * @property {number} applied The number of the last input that the world reflects.
 * @property {number} queued Inputs that the host has received beyond that one.
 * @property {number} spare By how many inputs the host's queue was longer than needed. Negative if it ran dry.
 * @property {number} first The first slot covered. A slot is an entity's id less 1.
 * @property {number} count The number of slots covered.
 * @property {number} bytes The size of the datagram.
 * @property {Uint8Array} body The coded slots.
 */

const HEADER_BYTES = 25;
const MAX_ENTITIES = 1 << 14;
const LATE_UNIT = 4 * MS;
const COST_UNIT = MS / 100;

/**
 * Splits a datagram into its header and body, or returns null if it is malformed.
 * @param {Uint8Array} bytes
 * @returns {Part | null}
 */
export function parsePart(bytes) {
  if (bytes.length < HEADER_BYTES || bytes.length > MAX_DATAGRAM) return null;
  /** @param {number} offset */
  const uint16 = (offset) => bytes[offset] | (bytes[offset + 1] << 8);
  const part = {
    packet: uint16(0),
    seq: uint16(2),
    tick: uint16(4),
    epoch: bytes[6],
    index: bytes[7],
    parts: bytes[8],
    skipped: bytes[9] & 127,
    thinned: bytes[9] > 127,
    late: bytes[10] * LATE_UNIT,
    tickCost: uint16(11) * COST_UNIT,
    roundTrip: uint16(13) * MS,
    avatar: uint16(15),
    applied: uint16(17),
    queued: bytes[19],
    spare: (bytes[20] << 24) >> 24,
    first: uint16(21) % MAX_ENTITIES,
    period: bytes[22] >> 6,
    count: uint16(23),
    bytes: bytes.length,
    body: bytes.subarray(HEADER_BYTES),
  };
  return part.index < part.parts && part.first + part.count <= MAX_ENTITIES ? part : null;
}
