// Reads the host's stream of messages. docs/protocol.md describes its chunks and lines.

import { byteLength, MAX_MESSAGE_BYTES, validTick } from "../wire/wire.js";
import { unpack } from "./catalog.js";

/** @import {Payload, Welcome} from "../wire/message.js" */

/** The letters that start a line. */
export const KIND = {
  event: "e",
  perishable: "x",
  published: "p",
  row: "v",
  synced: "y",
  chunk: "k",
  scene: "s",
  answer: "a",
  refused: "r",
  unsupported: "u",
  missed: "m",
  ran: "c",
  tick: "t",
  epoch: "g",
};

/** The kinds that count towards the position in the stream. */
export const NUMBERED = [KIND.event, KIND.answer, KIND.refused, KIND.unsupported];
const WITH_VALUE = [...NUMBERED, KIND.perishable, KIND.published, KIND.scene];

/**
 * A line of the stream. number is the request that is answered, the count of a missed or ran line, or the index of a
 * chunk. key is a row's, and patch a chunk's. size is the bytes that it took on the wire.
 * @typedef {Payload & {kind: string, number: number, size: number, key?: string, patch?: boolean}} Item
 */

const LINE = /^([a-z])(-?\d+(?:,-?\d+){0,2})(?: (.*))?$/s;

/**
 * Reports whether a link's message is a chunk of the stream.
 * @param {string} text
 */
export const isChunk = (text) => text.startsWith("+");

/** Reads the chunks of one connection. */
export class Receiver {
  #catalog;
  #tick;
  #epoch = 0;
  /** The start of a line, its bytes, and those that are still to come. */
  #partial = "";
  #bytes = 0;
  #lacking = 0;

  /** @param {Welcome} welcome */
  constructor(welcome) {
    this.#catalog = welcome.events;
    this.#tick = welcome.tick;
  }

  /**
   * Yields each item that a chunk completes. It throws an Error that says how the host has broken the protocol.
   * @param {string} chunk
   * @returns {Generator<Item>}
   */
  *read(chunk) {
    const misfit = "the chunks of the stream do not fit together";
    const [header, ...lines] = chunk.split("\n");
    if (!/^\+\d*$/.test(header) || !lines.length) throw new Error(misfit);
    for (const [i, text] of lines.entries()) {
      const [bytes, left] = [byteLength(text), i === lines.length - 1 ? Number(header.slice(1)) : 0];
      const follows = !this.#lacking || this.#lacking === bytes + left;
      if (!bytes || this.#bytes + bytes + left > MAX_MESSAGE_BYTES || !follows) throw new Error(misfit);
      this.#partial += text;
      this.#bytes += bytes;
      this.#lacking = left;
      if (left) return;
      const item = this.#readLine(this.#partial, this.#bytes);
      this.#partial = "";
      this.#bytes = 0;
      if (item) yield item;
    }
  }

  /** The share of a scene's set-up that has arrived, or 0 if none is under way. */
  get loading() {
    return this.#partial.startsWith(KIND.scene) ? this.#bytes / (this.#bytes + this.#lacking) : 0;
  }

  /** @type {(text: string, size: number) => Item | null} */
  #readLine(text, size) {
    const [, kind, digits = "?", json = ""] = LINE.exec(text) ?? [];
    const numbers = digits.split(",").map(Number);
    const [first, second = 0, third = 0] = numbers;
    const isCount = kind === KIND.missed || kind === KIND.ran;
    if (!numbers.every(Number.isSafeInteger) || (isCount && first < 0)) {
      throw new Error("a line of the stream cannot be read");
    }
    if (kind === KIND.tick) this.#tick += first;
    if (kind === KIND.epoch) this.#epoch = first & 255;
    if (!validTick(this.#tick)) throw new Error("an event has an impossible time");
    const [epoch, tick] = [this.#epoch, this.#tick];
    const item = { kind, type: "", value: null, epoch, tick, subject: 0, input: 0, number: first, size };
    if (isCount || kind === KIND.synced) return item;
    if (kind === KIND.chunk) return { ...item, patch: second === 1, ...this.#unpack(0, json) };
    if (kind === KIND.row) return { ...item, ...this.#unpackRow(first, json) };
    if (!WITH_VALUE.includes(kind)) return null;
    const isEvent = kind === KIND.event || kind === KIND.perishable;
    const rest = isEvent ? { subject: second, input: third } : { number: second };
    return { ...item, ...rest, ...this.#unpack(first, json) };
  }

  /** @type {(type: number, json: string) => Partial<Item>} */
  #unpackRow(type, json) {
    const [shape, [key, value = null]] = [this.#catalog[type - 1], JSON.parse(json)];
    if (!shape || typeof key !== "string") throw new Error("a value does not fit its type");
    return { type: shape.name, key, value: unpack(value, shape) };
  }

  /** @type {(type: number, json: string) => Partial<Payload>} */
  #unpack(type, json) {
    if (!type) return { value: json.trim() ? JSON.parse(json) : null };
    const shape = this.#catalog[type - 1];
    if (!shape) throw new Error("a value does not fit its type");
    return { type: shape.name, value: unpack(JSON.parse(json), shape) };
  }
}
