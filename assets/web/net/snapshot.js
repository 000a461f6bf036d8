// Snapshots, and the reading half of their code. See docs/protocol.md.

import { ANGLE_STEPS, tickTime, turn } from "./wire.js";

/** How many snapshots are kept. */
export const WINDOW = 64;

/** A world at one tick. Each slot has a row: its life, 0 if it is empty, then its fields. */
export class Snapshot {
  seq = -1;
  tick = 0;
  time = 0;
  epoch = 0;
  slots = 0;
  /** It has news that the buffer's tracks lack. */
  unsettled = false;
  rows = new Int32Array(0);
  known = new Uint8Array(0);

  /** @param {number} width of a row */
  constructor(width) {
    this.width = width;
  }

  /** @type {(seq: number, tick: number, epoch: number) => void} */
  begin(seq, tick, epoch) {
    Object.assign(this, { seq, tick, time: tickTime(tick), epoch, slots: 0 });
    this.known.fill(0);
  }

  /** Returns where a slot's row starts, or -1 if the snapshot does not tell of it. @param {number} slot */
  find(slot) {
    return slot < this.slots && this.known[slot] ? slot * this.width : -1;
  }

  /** @param {number} slots */
  grow(slots) {
    this.slots = Math.max(this.slots, slots);
    if (slots <= this.known.length) return;
    const { known, rows } = this;
    const room = (slots + 63) & ~63;
    this.known = new Uint8Array(room);
    this.rows = new Int32Array(room * this.width);
    this.known.set(known);
    this.rows.set(rows);
  }
}

const SKIP = 0;
const ABSENT = 1;
const WHOLE = 2;

// Where each model's odds start. A column has five models of numbers.
const OTHER = 0;
const ANEW = 1;
const CHANGED = 2;
const EVEN = 3;
const NEAR = 4;
const FAR = NEAR + WINDOW;
const NUMBERS = 33;
const FROM_NOTHING = FAR + WINDOW;
const FROM_POINT = FROM_NOTHING + NUMBERS;
const FROM_LINE = FROM_POINT + NUMBERS;
const COLUMN = 5 * NUMBERS;

const LEARNING = Int32Array.from({ length: 64 }, (_, n) => 65536 / (n + 2));
const SIGN = 1 << 31;

/** The arithmetic decoder. Its unsigned words are kept as int32, which engines do not box. */
class Reader {
  low = 0;
  high = 0;
  code = 0;
  at = 0;
  /** @type {Uint8Array} */
  bytes = new Uint8Array(0);

  /** @param {number} columns */
  constructor(columns) {
    /** Each is the chance of a 1 in 65536ths less one half, above a byte for the bits seen. */
    this.odds = new Int32Array(FROM_NOTHING + columns * COLUMN);
  }

  /** @param {Uint8Array} bytes */
  start(bytes) {
    this.bytes = bytes;
    this.low = this.high = this.at = 0;
    this.odds.fill(0);
    for (let i = 0; i < 4; i++) this.shift();
  }

  shift() {
    this.code = (this.code << 8) | (this.at < this.bytes.length ? this.bytes[this.at] : 0);
    this.at++;
    this.low <<= 8;
    this.high = (this.high << 8) | 255;
  }

  /** @param {number} model */
  bit(model) {
    const seen = this.odds[model] & 63;
    let p = (this.odds[model] >> 8) + 32768;
    const split = (this.low + Math.imul((this.high - this.low) >>> 12, p >> 4)) | 0;
    const one = (this.code ^ SIGN) <= (split ^ SIGN);
    if (one) {
      this.high = split;
      p += ((65535 - p) * LEARNING[seen]) >> 16;
    } else {
      this.low = (split + 1) | 0;
      p -= (p * LEARNING[seen]) >> 16;
    }
    this.odds[model] = ((p - 32768) << 8) | Math.min(seen + 1, 63);
    while ((this.low ^ this.high) >>> 24 === 0) this.shift();
    return one ? 1 : 0;
  }

  /** @param {number} model */
  number(model) {
    let length = 0;
    while (length < 32 && this.bit(model + length)) length++;
    if (!length) return 0;
    const negative = this.bit(model + 32);
    let value = 1;
    while (--length) {
      this.odds[EVEN] = 0;
      value = (value << 1) | this.bit(EVEN);
    }
    return negative ? -value | 0 : value;
  }

  /** @param {number} tree */
  age(tree) {
    let node = 1;
    while (node < WINDOW) node = (node << 1) | this.bit(tree + node);
    return node - WINDOW;
  }
}

/** The last snapshots, whose memory is reused, and the decoder that builds on them. */
export class History {
  /** @param {import("./wire.js").Field[]} fields */
  constructor(fields) {
    const blends = ["hold", ...fields.map((field) => field.blend)];
    const columns = [...blends.keys()];
    this.held = columns.filter((i) => blends[i] === "hold");
    this.blended = columns.filter((i) => blends[i] !== "hold");
    this.angle = blends.map((blend) => blend === "angle");
    this.ring = Array.from({ length: WINDOW }, () => new Snapshot(blends.length));
    this.reader = new Reader(blends.length);
  }

  /** @param {number} seq */
  at(seq) {
    const s = this.ring[seq & (WINDOW - 1)];
    return seq >= 0 && s.seq === seq ? s : null;
  }

  /**
   * Reads a part into s. If it is cut short or a baseline is missing it returns false, and the slots before stand.
   * @type {(s: Snapshot, part: {first: number, count: number, body: Uint8Array}) => boolean}
   */
  decode(s, { first, count, body }) {
    const { reader } = this;
    s.grow(first + count);
    reader.start(body);
    let plan = ABSENT;
    let before = SKIP;
    for (let slot = first; slot < first + count; slot++) {
      if (reader.bit(OTHER)) {
        const next = reader.bit(ANEW) ? (reader.age(NEAR) << 6) | reader.age(FAR) : before;
        before = plan;
        plan = next;
      }
      if (plan === ABSENT || plan === WHOLE) {
        for (let i = 0; i < s.width; i++) {
          s.rows[slot * s.width + i] = plan === WHOLE ? reader.number(FROM_NOTHING + i * COLUMN) : 0;
        }
      } else if (plan !== SKIP && !this.#againstBaselines(s, slot, plan >> 6, plan & 63)) {
        return false;
      }
      const overrun = reader.at > body.length + 3;
      if (overrun || plan !== SKIP) s.known[slot] = +!overrun;
      if (overrun) return false;
    }
    return true;
  }

  /** @type {(s: Snapshot, slot: number, nearAge: number, farAge: number) => boolean} */
  #againstBaselines(s, slot, nearAge, farAge) {
    const near = this.at(s.seq - nearAge);
    const far = farAge ? this.at(s.seq - farAge) : near;
    if (!near || !far || near.tick >= s.tick || (farAge && far.tick >= near.tick)) return false;
    const at = near.find(slot);
    if (at < 0 || far.find(slot) < 0) return false;

    const { reader } = this;
    const { rows } = s;
    const changed = reader.bit(CHANGED);
    for (const i of this.held) {
      rows[at + i] = near.rows[at + i] + (changed ? reader.number(FROM_POINT + i * COLUMN) : 0);
    }
    const sameLife = rows[at] === near.rows[at];
    const line = sameLife && farAge && far.rows[at] === near.rows[at];
    const reach = line ? Math.min(Math.trunc(((s.tick - near.tick) * 4096) / (near.tick - far.tick)), 1 << 20) : 0;
    let surprise = 0;
    for (const i of this.blended) {
      const from = near.rows[at + i];
      const step = (from - far.rows[at + i]) | 0;
      const guess = from + Math.floor(((this.angle[i] ? turn(step) : step) * reach + 2048) / 4096);
      const model = line ? FROM_LINE + surprise * NUMBERS : sameLife ? FROM_POINT : FROM_NOTHING;
      const miss = reader.number(model + i * COLUMN);
      rows[at + i] = (guess + miss) & (this.angle[i] ? ANGLE_STEPS - 1 : -1);
      surprise = Math.abs(miss) < 3 ? 0 : Math.abs(miss) < 16 ? 1 : 2;
    }
    return true;
  }
}
