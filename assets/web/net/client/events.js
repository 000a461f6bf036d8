import { MS, SECOND, TICK_RATE, tickTime } from "../wire/wire.js";

/** @import {Json, Payload} from "../wire/message.js" */

/**
 * Something that the game's rules announced.
 * @typedef {object} GameEvent
 * @property {number} time The server time at which it happened, in ms.
 * @property {string} type The name of its Go type.
 * @property {Json} value
 */

/** Bounds the events that wait for a frame, by the size of their messages. */
export const MAX_EVENT_BYTES = 4 << 20;
/** More types of event than a game has. */
const MAX_TYPES = 256;
/** How long an event of a later epoch waits for the picture to get there. */
const EPOCH_WAIT = SECOND;

/** Holds events until the render time reaches them, so that they fit the picture. */
export class EventQueue {
  /** @type {(Payload & {time: number, size: number, overdue: boolean})[]} */
  #waiting = [];
  #bytes = 0;
  #dropped = 0;

  /** @type {(event: Payload, size: number, tickRate?: number) => void} */
  add(event, size, tickRate = TICK_RATE) {
    this.#waiting.push({ ...event, time: tickTime(event.tick, tickRate), size, overdue: false });
    this.#bytes += size;
  }

  get full() {
    return this.#bytes > MAX_EVENT_BYTES;
  }

  /**
   * Drops the older half of the type that takes most room. A flood of effects thus costs no line of chat, and the
   * latest of each type, which may be state like a roster, always stays.
   */
  shed() {
    const types = new Map();
    let heaviest = { type: "", bytes: 0, count: 0 };
    for (const { type, size } of this.#waiting) {
      const sum = types.get(type) ?? { type, bytes: 0, count: 0 };
      types.set(type, sum);
      sum.bytes += size;
      if (++sum.count > 1 && sum.bytes > heaviest.bytes) heaviest = sum;
    }
    // A broken host may send ever new types. Then the older half of all events goes.
    const oneType = heaviest.bytes > this.#bytes / MAX_TYPES;
    let left = (oneType ? heaviest.count : this.#waiting.length) >> 1;
    this.#dropped += left;
    this.#waiting = this.#waiting.filter((event) => {
      if ((oneType && event.type !== heaviest.type) || left-- <= 0) return true;
      this.#bytes -= event.size;
      return false;
    });
  }

  /** Makes all that waits due at once. */
  expedite() {
    for (const event of this.#waiting) event.overdue = true;
  }

  /**
   * Moves the events that are due in a picture into its frame.
   * @type {(frame: {events: GameEvent[], eventsDropped: number}, render: number, epoch: number) => void}
   */
  deliver(frame, render, epoch) {
    let due = 0;
    for (const event of this.#waiting) {
      const { time } = event;
      const laterEpoch = (event.epoch - epoch) << 24 > 0; // epochs wrap at 8 bits
      if (!event.overdue && (time > render || (laterEpoch && render - time < EPOCH_WAIT))) break;
      frame.events.push({ time: time / MS, type: event.type, value: event.value });
      this.#bytes -= event.size;
      due++;
    }
    this.#waiting.splice(0, due);
    frame.eventsDropped += this.#dropped;
    this.#dropped = 0;
  }
}
