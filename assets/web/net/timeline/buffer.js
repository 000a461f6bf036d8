// The snapshots on either side of the render time.
//
// Parts get lost and hosts leave entities out, so each entity has its own two samples to be drawn between: the
// last that the render time has passed, and the first that is still ahead.

import { Blender } from "../blend/blend.js";
import { FIELDS, History, WINDOW } from "../snapshot/history.js";

/**
 * @import {Snapshot} from "../snapshot/history.js"
 * @import {Field} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 */

/** A copy of a slot's row in one snapshot. */
export class Sample {
  /** -1 if there is none. */
  seq = -1;
  time = 0;

  /** @param {number} fields */
  constructor(fields) {
    this.row = new Int32Array(FIELDS + fields);
  }

  /** @type {(snapshot: Snapshot, slot: number) => void} */
  copy(snapshot, slot) {
    const start = snapshot.find(slot);
    this.seq = snapshot.seq;
    this.time = snapshot.time;
    for (let column = 0; column < snapshot.width; column++) this.row[column] = snapshot.rows[start + column];
  }
}

/** One slot's past. It outlives the history, for an entity that is sent rarely. */
export class Track {
  // What draw.js keeps to take back a wrong guess.
  generation = 0;
  guessed = false;
  fading = false;

  /**
   * @param {number} slot
   * @param {number} fields
   */
  constructor(slot, fields) {
    this.slot = slot;
    this.last = new Sample(fields);
    this.beforeLast = new Sample(fields);
    this.shown = { slot, generation: 0, values: new Float64Array(fields) };
    /** As it was last guessed. */
    this.guess = new Float64Array(fields);
    /** What is left to fade of a wrong guess. */
    this.offset = new Float64Array(fields);
  }
}

export class Buffer {
  /** @type {Snapshot | null} */
  newest = null;
  /** The latest snapshot that the render time has reached. Its seq is -1 before any. */
  passed = { seq: -1, epoch: 0 };
  /**
   * The snapshots of that epoch that lie ahead, ascending.
   * @type {Snapshot[]}
   */
  ahead = [];
  /**
   * By slot.
   * @type {Track[]}
   */
  tracks = [];

  /**
   * @param {Field[]} fields
   * @param {number} [tickRate]
   */
  constructor(fields, tickRate) {
    this.fields = fields;
    this.blender = new Blender(fields);
    this.history = new History(fields.length, tickRate);
  }

  /**
   * Returns the snapshot to decode a part into, or null if it is too old to be kept or at odds with the others.
   * @param {Part} part
   */
  open({ seq, tick, epoch }) {
    const { newest } = this;
    if (newest && seq <= newest.seq - WINDOW) return null;
    const snapshot = this.history.occupant(seq);
    if (snapshot.seq !== seq) {
      const isNewest = !newest || seq > newest.seq;
      if (newest && isNewest !== tick > newest.tick) return null;
      // While no frames are drawn, snapshots leave the window before they are settled.
      const latest = newest?.seq ?? -1;
      for (let old = latest - WINDOW + 1; old <= Math.min(seq - WINDOW, latest); old++) {
        const leaving = this.history.at(old);
        if (leaving) this.#settleOne(leaving);
      }
      snapshot.begin(seq, tick, epoch);
      if (isNewest) this.newest = snapshot;
    }
    snapshot.unsettled = true;
    return snapshot;
  }

  /**
   * Copies each snapshot up to a time to the tracks, and lists the rest as ahead.
   * @param {number} time
   */
  settle(time) {
    const newest = this.newest?.seq ?? -1;
    this.ahead.length = 0;
    for (let seq = newest - WINDOW + 1; seq <= newest; seq++) {
      const snapshot = this.history.at(seq);
      if (!snapshot) continue;
      if (snapshot.time <= time) this.#settleOne(snapshot);
      else if (this.passed.seq < 0 || snapshot.epoch === this.passed.epoch) this.ahead.push(snapshot);
    }
  }

  /**
   * Returns the first snapshot ahead that has a slot's row, or null.
   * @param {number} slot
   */
  next(slot) {
    for (const snapshot of this.ahead) if (snapshot.find(slot) >= 0) return snapshot;
    return null;
  }

  /** @param {Snapshot} snapshot */
  #settleOne(snapshot) {
    if (!snapshot.unsettled) return;
    snapshot.unsettled = false;
    const { tracks } = this;
    const { seq, epoch } = snapshot;
    if (seq > this.passed.seq) {
      if (epoch !== this.passed.epoch) tracks.length = 0; // a new scene has no past
      this.passed = { seq, epoch };
    }
    if (epoch !== this.passed.epoch) return;
    for (let slot = 0; slot < snapshot.slots; slot++) {
      tracks[slot] ??= new Track(slot, this.fields.length);
      const track = tracks[slot];
      if (snapshot.find(slot) < 0 || seq <= track.last.seq) continue;
      const reused = track.beforeLast;
      reused.copy(snapshot, slot);
      track.beforeLast = track.last;
      track.last = reused;
    }
  }
}
