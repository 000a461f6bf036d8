// Recent worlds, as rows of integers.

import { TICK_RATE, tickTime } from "../wire/wire.js";

/** How many snapshots in a row are kept. */
export const WINDOW = 64;

/** Landmarks are snapshots that are kept for longer, as baselines for long round trips. */
const LANDMARK_EVERY = 16;
const LANDMARKS_KEPT = 12;
/** A lower reference to a baseline is its age. From this one on, they count back through older landmarks. */
const FIRST_LANDMARK = 57;

/** The column of a row that is 0 for an empty slot, and changes when its entity is replaced or teleports. */
export const GENERATION = 0;
/** The column of the first of the entity's fields. */
export const FIELDS = 1;

/** Memory grows by this many slots at a time. */
const SLOT_BLOCK = 64;

/** A world at one tick, as far as its parts have arrived. */
export class Snapshot {
  /** -1 while it is unused. */
  seq = -1;
  tick = 0;
  time = 0;
  epoch = 0;
  slots = 0;
  /** It has rows that the buffer has not yet copied to its tracks. */
  unsettled = false;
  /** One row for each slot, end to end. */
  rows = new Int32Array(0);
  /** For each slot, 1 if its row has arrived. */
  known = new Uint8Array(0);

  /**
   * @param {number} width The columns in a row.
   * @param {number} tickRate
   */
  constructor(width, tickRate) {
    this.width = width;
    this.tickRate = tickRate;
  }

  /**
   * Empties it for reuse.
   * @type {(seq: number, tick: number, epoch: number) => void}
   */
  begin(seq, tick, epoch) {
    Object.assign(this, { seq, tick, time: tickTime(tick, this.tickRate), epoch, slots: 0 });
    this.known.fill(0);
  }

  /**
   * Returns where a slot's row starts in rows, or -1 if it has not arrived. An index, unlike a subarray,
   * allocates nothing.
   * @param {number} slot
   */
  find(slot) {
    return slot < this.slots && this.known[slot] ? slot * this.width : -1;
  }

  /**
   * Makes room for that many slots.
   * @param {number} slots
   */
  grow(slots) {
    this.slots = Math.max(this.slots, slots);
    if (slots <= this.known.length) return;
    const { known, rows } = this;
    const capacity = Math.ceil(slots / SLOT_BLOCK) * SLOT_BLOCK;
    this.known = new Uint8Array(capacity);
    this.rows = new Int32Array(capacity * this.width);
    this.known.set(known);
    this.rows.set(rows);
  }
}

/** The last WINDOW snapshots and the last landmarks, whose memory is reused. */
export class History {
  #ring;

  /** @param {number} fields How many an entity has. */
  constructor(fields, tickRate = TICK_RATE) {
    this.#ring = Array.from({ length: WINDOW + LANDMARKS_KEPT }, () => new Snapshot(FIELDS + fields, tickRate));
  }

  /**
   * Returns the snapshot with that seq, or null if it is not kept.
   * @param {number} seq
   */
  at(seq) {
    const snapshot = seq >= 0 ? this.occupant(seq) : null;
    return snapshot?.seq === seq ? snapshot : null;
  }

  /**
   * Returns the baseline that a reference names in snapshot seq, or null if it is not kept.
   * @type {(seq: number, reference: number) => Snapshot | null}
   */
  baseline(seq, reference) {
    if (reference < FIRST_LANDMARK) return this.at(seq - reference);
    const youngest = Math.floor((seq - FIRST_LANDMARK) / LANDMARK_EVERY);
    return this.at((youngest - (reference - FIRST_LANDMARK)) * LANDMARK_EVERY);
  }

  /**
   * Returns whichever snapshot holds the place of that seq.
   * @param {number} seq
   */
  occupant(seq) {
    return this.#ring[seq % LANDMARK_EVERY ? seq % WINDOW : WINDOW + ((seq / LANDMARK_EVERY) % LANDMARKS_KEPT)];
  }
}
