// The bytes and messages of docs/protocol.md. Times are whole ns. The types are in webtest/net.d.ts.

export const VERSION = 1;
export const MS = 1e6;
export const SECOND = 1e9;
export const TICK_RATE = 60;
export const TICK = Math.trunc(SECOND / TICK_RATE);
export const ANGLE_STEPS = 4096;
const MAX_DATAGRAM = 1152;
const MAX_EVENT = 256 << 10;
const MAX_ENTITIES = 1 << 14;
const MAX_FIELDS = 30;
const PART_SIZE = 25;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @param {number} tick */
export const tickTime = (tick) => Math.trunc((tick * SECOND) / TICK_RATE);

/** @param {number} tick */
export const validTick = (tick) => tick >= 0 && tick < 2 ** 37;

/** @type {(low: number, near: number) => number} */
export const widen = (low, near) => near + (((low - near) << 16) >> 16);

/** @param {number} steps */
export const turn = (steps) => ((steps + ANGLE_STEPS / 2) & (ANGLE_STEPS - 1)) - ANGLE_STEPS / 2;

/** @param {string} text */
export const byteLength = (text) => new TextEncoder().encode(text).length;

/** @type {(value: number, field: Field) => number} */
export function quantise(value, field) {
  const steps = Math.floor(value * field.scale + 0.5);
  if (field.blend === "angle" && Math.abs(steps) < 2 ** 62) return steps & (ANGLE_STEPS - 1);
  return clamp(steps || 0, field.min, field.max);
}

const FIELD = { name: "", blend: "", scale: 0.5, min: 0, max: 0 };
const PAYLOAD = { type: "", value: null, epoch: 0, tick: 0 };
const MESSAGES = {
  bye: { code: "", text: "" },
  welcome: {
    player: 0,
    name: "",
    room: "",
    token: "",
    resumed: false,
    rate: 0,
    seq: 0,
    tick: 0,
    entity: [FIELD],
    input: [FIELD],
  },
  scene: PAYLOAD,
  event: PAYLOAD,
};

/**
 * Returns value with the members and types of model, zero where it has none, or
 * throws. In a model 0 is an integer, 0.5 any number and null anything.
 * @type {(value: any, model: any) => any}
 */
function conform(value, model) {
  if (model === null) return value ?? null;
  const list = Array.isArray(model);
  value ??= list ? [] : model.constructor();
  if (typeof value !== typeof model || Array.isArray(value) !== list || (model === 0 && !Number.isInteger(value))) {
    throw new TypeError();
  }
  if (list) return value.map((/** @type {unknown} */ item) => conform(item, model[0]));
  if (typeof model !== "object") return value;
  return Object.fromEntries(Object.keys(model).map((key) => [key, conform(value[key], model[key])]));
}

/** @param {Field[]} fields */
const validFields = (fields) =>
  fields.length <= MAX_FIELDS &&
  fields.every((f) => f.scale >= 1e-9 && f.scale < Infinity && ["hold", "linear", "angle"].includes(f.blend));

/**
 * Reads a message of size bytes. One of an unknown kind gives no member.
 * @type {(text: string, size: number) => Message}
 */
export function parseMessage(text, size) {
  if (size > MAX_EVENT) return { fault: "a message is too large" };
  /** @type {Message} */
  let message;
  try {
    const sent = JSON.parse(text) ?? {};
    conform(sent, {});
    const kinds = Object.entries(MESSAGES).filter(([kind]) => (sent[kind] ?? null) !== null);
    message = conform(sent, Object.fromEntries(kinds));
  } catch {
    return { fault: "a message is not the JSON that the protocol expects" };
  }
  const { bye, welcome: w, scene, event } = message;
  const payload = scene ?? event;
  if (bye) {
    const plain = bye.text.replace(/\s+/g, " ").replace(/(?![\u200c\u200d])[\p{Cc}\p{Cf}]/gu, "");
    bye.text = [...plain.trim()].slice(0, 200).join("") || "the host ended the connection";
  } else if (w) {
    const timed = w.rate >= 1 && w.rate <= TICK_RATE && validTick(w.seq) && validTick(w.tick);
    if (!timed || !validFields(w.entity) || !validFields(w.input)) return { fault: "its welcome makes no sense" };
  } else if (payload && !(validTick(payload.tick) && payload.epoch >= 0 && payload.epoch < 256)) {
    return { fault: "an event has an impossible time" };
  }
  return message;
}

/** @param {Uint8Array} b */
export function parsePart(b) {
  if (b.length < PART_SIZE || b.length > MAX_DATAGRAM) return null;
  /** @param {number} at */
  const u16 = (at) => b[at] | (b[at + 1] << 8);
  const part = {
    packet: u16(0),
    seq: u16(2),
    tick: u16(4),
    epoch: b[6],
    index: b[7],
    parts: b[8],
    skipped: b[9] & 127,
    thinned: b[9] > 127,
    late: b[10] * 4 * MS,
    tickCost: (u16(11) * MS) / 100,
    roundTrip: u16(13) * MS,
    avatar: u16(15),
    applied: u16(17),
    queued: b[19],
    spare: (b[20] << 24) >> 24,
    first: u16(21),
    count: u16(23),
    bytes: b.length,
    body: b.subarray(PART_SIZE),
  };
  return part.index < part.parts && part.first + part.count <= MAX_ENTITIES ? part : null;
}

/** @param {InputReport} report */
export function writeReport({ ack, ackBits, held, first, inputs }) {
  const heldMs = clamp(Math.trunc(held / MS), 0, 255);
  const bytes = [ack, ack >> 8, ackBits, ackBits >> 8, ackBits >> 16, ackBits >> 24, heldMs, first, first >> 8];
  /** @param {number} n */
  const uvarint = (n) => {
    for (; n >>> 7; n >>>= 7) bytes.push(n | 128);
    bytes.push(n);
  };
  for (const [n, row] of inputs.entries()) {
    const fitted = bytes.length;
    const differences = Array.from(row, (value, i) => (value - (n ? inputs[n - 1][i] : 0)) | 0);
    uvarint(differences.reduce((mask, d, i) => (d ? mask | (1 << i) : mask), 0));
    for (const d of differences) if (d) uvarint((d << 1) ^ (d >> 31));
    if (bytes.length > MAX_DATAGRAM) {
      bytes.length = fitted;
      break;
    }
  }
  return Uint8Array.from(bytes);
}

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
  /** @param {Field[]} fields */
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
   * @type {(s: Snapshot, part: Part) => boolean}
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
