// Single entities of a buffer, at other times than the render time.

import { GENERATION, WINDOW } from "../snapshot/history.js";

/**
 * @import {Snapshot} from "../snapshot/history.js"
 * @import {Buffer} from "./buffer.js"
 */

/** @type {(snapshot: Snapshot | undefined, slot: number) => Int32Array | undefined} */
function rowIn(snapshot, slot) {
  const start = snapshot && slot >= 0 ? snapshot.find(slot) : -1;
  return start < 0 ? undefined : snapshot?.rows.subarray(start, start + snapshot.width);
}

/**
 * Returns the number of slots that the scene on show has had, as of the last seek.
 * @param {Buffer} buffer
 */
export const slotCount = ({ ahead, tracks }) => ahead.reduce((most, { slots }) => Math.max(most, slots), tracks.length);

/**
 * Returns the newest row of a slot in the scene on show, as of the last seek, if that has an entity.
 * @type {(buffer: Buffer, slot: number) => Int32Array | undefined}
 */
export function latest({ ahead, tracks }, slot) {
  let row;
  for (let i = ahead.length - 1; i >= 0 && !row; i--) row = rowIn(ahead[i], slot);
  row ??= tracks[slot]?.last.row;
  return row?.[GENERATION] ? row : undefined;
}

/**
 * Sets out to a slot at any time of an epoch, and returns its generation, or 0 if it had no entity. Before the
 * oldest snapshot that is kept it takes that one.
 * @type {(buffer: Buffer, out: Float64Array, epoch: number, slot: number, time: number) => number}
 */
export function entityAt({ history, newest, blender }, out, epoch, slot, time) {
  let from;
  let to;
  let passed = false; // a snapshot from that time or earlier
  for (let age = 0; newest && age < WINDOW; age++) {
    const snapshot = history.at(newest.seq - age);
    if (snapshot?.epoch !== epoch) continue;
    passed = snapshot.time <= time;
    if (snapshot.find(slot) < 0) continue;
    [from, to] = [snapshot, from];
    if (passed) break;
  }
  const [row, next] = [rowIn(from, slot), rowIn(to, slot)];
  if (!from || !row || (passed && from.time > time)) return 0;
  if (!to || next?.[GENERATION] !== row[GENERATION]) blender.mix(out, row, row, 0, 0);
  else blender.mix(out, row, next, 0, Math.max((time - from.time) / (to.time - from.time), 0));
  return row[GENERATION];
}
