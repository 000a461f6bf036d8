// The bodies of snapshot parts. Each field is guessed from up to two baselines, and only the error of the guess
// is coded, at odds learnt within the part.

import { ANGLE_STEPS, MAX_FIELDS, shortestTurn } from "../wire/wire.js";
import { AGE_MODEL, Decoder, FIRST_MODEL, NUMBER_MODEL } from "./arithmetic.js";
import { FIELDS, GENERATION, WINDOW } from "./history.js";
import { readTail, splitTail } from "./private.js";

/**
 * @import {Field} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 * @import {History, Snapshot} from "./history.js"
 */

// A plan says how one slot is coded. Beyond these three, it is the ages of the near and the far baseline.
const SKIP = 0;
const ABSENT = 1;
const WHOLE = 2;
const AGE_BITS = 6;

// The models, as offsets into the decoder's odds.
/** The plan is not that of the slot before. */
const OTHER_PLAN = FIRST_MODEL;
/** Nor is it the one before that. */
const NEW_PLAN = OTHER_PLAN + 1;
const HELD_CHANGED = NEW_PLAN + 1;
const NEAR_AGE = HELD_CHANGED + 1;
const FAR_AGE = NEAR_AGE + AGE_MODEL;
// Each column has five models, which keep errors of unlike sizes apart: one for no guess, one for a guess from one
// baseline, and three for a guess along the line through two, by how wrong the row's field before was.
const FROM_NOTHING = FAR_AGE + AGE_MODEL;
const FROM_POINT = FROM_NOTHING + NUMBER_MODEL;
const FROM_LINE = FROM_POINT + NUMBER_MODEL;
// In a wide row it has two more, for the distance from it to the next field that is listed.
const WHOLE_GAP = FROM_LINE + 3 * NUMBER_MODEL;
const CHANGE_GAP = WHOLE_GAP + NUMBER_MODEL;
const COLUMN_MODELS = 7 * NUMBER_MODEL;

/** A line is followed in these parts of the distance between its baselines. */
const REACH_UNIT = 4096;
/** Keeps products exact in a JavaScript number. */
const MAX_REACH = 1 << 20;

export class Codec {
  /**
   * Unless it is null, decode adds to it the bits that each column took. The generation's also gets what belongs to
   * no field: the plans, and the flags that say that nothing has changed.
   * @type {Float64Array | null}
   */
  bits = null;
  /** The decoder's position at the last charge. */
  #charged = 0;
  #history;
  #decoder;
  #publicColumns;
  #privateColumns;
  #heldColumns;
  #blendedColumns;
  #isAngle;
  #wide;
  /**
   * The columns of the current wide row that differ between its baselines.
   * @type {number[]}
   */
  #movingColumns = [];

  /**
   * @param {Field[]} fields
   * @param {History} history Where the baselines are.
   */
  constructor(fields, history) {
    const blends = ["hold", ...fields.map((field) => field.blend)]; // the generation comes first
    const columns = [...blends.keys()];
    this.#history = history;
    this.#decoder = new Decoder(FROM_NOTHING + (columns.length + 1) * COLUMN_MODELS);
    this.#wide = fields.length > MAX_FIELDS;
    this.#privateColumns = columns.filter((column) => fields[column - FIELDS]?.owner);
    this.#publicColumns = columns.filter((column) => !fields[column - FIELDS]?.owner);
    this.#heldColumns = this.#publicColumns.filter((column) => blends[column] === "hold");
    this.#blendedColumns = this.#publicColumns.filter((column) => blends[column] !== "hold");
    this.#isAngle = blends.map((blend) => blend === "angle");
  }

  /**
   * Reads a part into its snapshot. It returns false if the body is cut short or a baseline is missing; the slots
   * before that stand.
   * @type {(snapshot: Snapshot, part: Pick<Part, "first" | "count" | "body">) => boolean}
   */
  decode(snapshot, { first, count, body }) {
    snapshot.grow(first + count);
    if (!this.#privateColumns.length) return this.#readBody(snapshot, first, first + count, body) === first + count;
    const split = splitTail(body);
    if (!split) return false;
    const end = this.#readBody(snapshot, first, first + count, split.body);
    return readTail(snapshot, this.#privateColumns, first, end, split.tail, this.bits) && end === first + count;
  }

  /**
   * Reads the slots from first up to end, and returns how far it got.
   * @type {(snapshot: Snapshot, first: number, end: number, body: Uint8Array) => number}
   */
  #readBody(snapshot, first, end, body) {
    const decoder = this.#decoder;
    decoder.start(body);
    if (this.bits) this.#charged = decoder.position();
    let plan = ABSENT;
    let planBefore = SKIP;
    for (let slot = first; slot < end; slot++) {
      if (decoder.bit(OTHER_PLAN)) {
        const next = decoder.bit(NEW_PLAN) ? (decoder.age(NEAR_AGE) << AGE_BITS) | decoder.age(FAR_AGE) : planBefore;
        planBefore = plan;
        plan = next;
      }
      this.#charge(GENERATION);
      if (!this.#readSlot(snapshot, slot, plan)) return slot;
      if (decoder.overrun()) {
        snapshot.known[slot] = 0;
        return slot;
      }
      if (plan !== SKIP) snapshot.known[slot] = 1;
    }
    return end;
  }

  /**
   * Reads a number by one of a column's models.
   * @type {(model: number, column: number) => number}
   */
  #readField(model, column) {
    const value = this.#decoder.number(model + column * COLUMN_MODELS);
    this.#charge(column);
    return value;
  }

  /**
   * Adds to a column's count the bits that were read since the last charge.
   * @param {number} column
   */
  #charge(column) {
    if (!this.bits) return;
    const position = this.#decoder.position();
    this.bits[column] += position - this.#charged;
    this.#charged = position;
  }

  /**
   * Reads one row, and returns false if a baseline is missing or the row makes no sense.
   * @type {(snapshot: Snapshot, slot: number, plan: number) => boolean}
   */
  #readSlot(snapshot, slot, plan) {
    if (plan === SKIP) return true;
    const { rows, width } = snapshot;
    const start = slot * width;
    if (plan === ABSENT || plan === WHOLE) {
      rows.fill(0, start, start + width);
      if (plan === ABSENT) return true;
      if (this.#wide) return this.#readListedFields(snapshot, slot, WHOLE_GAP, FROM_NOTHING);
      for (const column of this.#publicColumns) {
        rows[start + column] = this.#readField(FROM_NOTHING, column);
      }
      return true;
    }
    const farReference = plan & (WINDOW - 1);
    const near = this.#history.baseline(snapshot.seq, plan >> AGE_BITS);
    const far = farReference ? this.#history.baseline(snapshot.seq, farReference) : near;
    if (!near || !far || near.tick >= snapshot.tick || (farReference && far.tick >= near.tick)) return false;
    if (near.find(slot) < 0 || far.find(slot) < 0) return false;
    if (this.#wide) return this.#readSparseRow(snapshot, slot, near, far);
    for (const column of this.#privateColumns) rows[start + column] = near.rows[start + column];
    this.#readHeldFields(rows, start, near);
    this.#readBlendedFields(this.#blendedColumns, snapshot, start, near, far);
    return true;
  }

  /**
   * A wide row lists the fields that were at rest and have changed. Those that were moving follow.
   * @type {(snapshot: Snapshot, slot: number, near: Snapshot, far: Snapshot) => boolean}
   */
  #readSparseRow(snapshot, slot, near, far) {
    const { rows, width } = snapshot;
    const start = slot * width;
    for (let at = start; at < start + width; at++) rows[at] = near.rows[at];
    if (!this.#readListedFields(snapshot, slot, CHANGE_GAP, FROM_POINT)) return false;
    const moving = this.#movingColumns;
    moving.length = 0;
    if (far.rows[start + GENERATION] !== near.rows[start + GENERATION]) return true;
    for (const column of this.#blendedColumns) {
      if (near.rows[start + column] !== far.rows[start + column]) moving.push(column);
    }
    this.#readBlendedFields(moving, snapshot, start, near, far);
    return true;
  }

  /**
   * Adds to each listed field its difference. It returns false if the list leaves the row.
   * @type {(snapshot: Snapshot, slot: number, gapModel: number, model: number) => boolean}
   */
  #readListedFields({ rows, width, known }, slot, gapModel, model) {
    for (let from = 0; ; ) {
      const gap = this.#decoder.number(gapModel + from * COLUMN_MODELS);
      if (gap === 0) {
        this.#charge(GENERATION);
        return true;
      }
      if (gap < 0 || gap > width - from) {
        known[slot] = 0;
        return false;
      }
      from += gap;
      rows[slot * width + from - 1] += this.#readField(model, from - 1);
    }
  }

  /**
   * One bit covers the usual case, in which none has changed.
   * @type {(rows: Int32Array, start: number, near: Snapshot) => void}
   */
  #readHeldFields(rows, start, near) {
    const changed = this.#decoder.bit(HELD_CHANGED);
    this.#charge(GENERATION);
    for (const column of this.#heldColumns) {
      const change = changed ? this.#readField(FROM_POINT, column) : 0;
      rows[start + column] = near.rows[start + column] + change;
    }
  }

  /**
   * Guesses along the line from far through near. With one baseline, far is near. Sums wrap at 32 bits, as in Go.
   * @type {(columns: number[], snapshot: Snapshot, start: number, near: Snapshot, far: Snapshot) => void}
   */
  #readBlendedFields(columns, { rows, tick }, start, near, far) {
    const generation = near.rows[start + GENERATION];
    const continuous = rows[start + GENERATION] === generation;
    const onLine = continuous && far !== near && far.rows[start + GENERATION] === generation;
    const reach = onLine
      ? Math.min(Math.trunc(((tick - near.tick) * REACH_UNIT) / (near.tick - far.tick)), MAX_REACH)
      : 0;
    let surprise = 0;
    for (const column of columns) {
      const isAngle = this.#isAngle[column];
      const from = near.rows[start + column];
      const step = (from - far.rows[start + column]) | 0;
      const guess = from + Math.floor(((isAngle ? shortestTurn(step) : step) * reach + REACH_UNIT / 2) / REACH_UNIT);
      const model = onLine ? FROM_LINE + surprise * NUMBER_MODEL : continuous ? FROM_POINT : FROM_NOTHING;
      const error = this.#readField(model, column);
      rows[start + column] = isAngle ? (guess + error) & (ANGLE_STEPS - 1) : guess + error;
      surprise = grade(Math.abs(error));
    }
  }
}

/**
 * Sorts the size of an error into rounding noise, a nudge or a blow. A body that was hit is off in all its fields.
 * @param {number} size
 */
const grade = (size) => (size < 3 ? 0 : size < 16 ? 1 : 2);
