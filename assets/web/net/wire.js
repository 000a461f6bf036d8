// The bytes and messages of docs/protocol.md. Times are whole ns.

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

/**
 * @typedef {{name: string, blend: string, scale: number, min: number, max: number}} Field
 * @typedef {{player: number, name: string, room: string, token: string, resumed: boolean, rate: number, seq: number, tick: number, entity: Field[], input: Field[]}} Welcome
 * @typedef {{type: string, value: any, epoch: number, tick: number}} Payload
 * @typedef {NonNullable<ReturnType<typeof parsePart>>} Part
 */

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @param {number} tick */
export const tickTime = (tick) =>
  Math.trunc(tick / TICK_RATE) * SECOND + Math.trunc(((tick % TICK_RATE) * SECOND) / TICK_RATE);

/** @param {number} tick */
export const validTick = (tick) => tick >= 0 && tick < 2 ** 37;

/** The number closest to near with those low 16 bits. @type {(low: number, near: number) => number} */
export const widen = (low, near) => near + (((low - near) << 16) >> 16);

/** The short way of a turn. @param {number} steps */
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
 * @type {(text: string, size: number) => {fault?: string, bye?: {code: string, text: string}, welcome?: Welcome, scene?: Payload, event?: Payload}}
 */
export function parseMessage(text, size) {
  if (size > MAX_EVENT) return { fault: "a message is too large" };
  /** @type {ReturnType<typeof parseMessage>} */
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

/** Splits a datagram from the host, or returns null. @param {Uint8Array} b */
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

/**
 * Returns a report with as many of the input rows as fit.
 * @param {{ack: number, ackBits: number, held: number, first: number, inputs: ArrayLike<number>[]}} report
 */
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
