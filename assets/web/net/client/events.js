import { MS, SECOND, tickTime } from "../wire/wire.js";

/** @import {Json, Payload} from "../wire/message.js" */

/**
 * Something that the game's rules announced.
 * @typedef {object} GameEvent
 * @property {number} time The server time at which it happened, in ms.
 * @property {string} type The name of its Go type.
 * @property {Json} value
 */

// Past either limit the oldest event is dropped. The last of each type goes last, as it may hold state, like a roster.
const MAX_EVENTS = 1000;
const MAX_BYTES = 4 << 20;
/** How long an event of a later epoch waits for the picture to get there. */
const EPOCH_WAIT = SECOND;

/** Holds events until the render time reaches them, so that they fit the picture. */
export class EventQueue {
  /** @type {(Payload & {size: number, overdue: boolean})[]} */
  #waiting = [];
  #bytes = 0;

  /** @type {(event: Payload, size: number) => void} */
  add(event, size) {
    const waiting = this.#waiting;
    waiting.push({ ...event, size, overdue: false });
    this.#bytes += size;
    while (waiting.length > MAX_EVENTS || this.#bytes > MAX_BYTES) {
      const lastOfType = new Map(waiting.map((other) => [other.type, other]));
      const superseded = waiting.findIndex((other) => lastOfType.get(other.type) !== other);
      this.#bytes -= waiting.splice(Math.max(superseded, 0), 1)[0].size;
    }
  }

  /** Makes all that waits due at once. */
  expedite() {
    for (const event of this.#waiting) event.overdue = true;
  }

  /**
   * Moves the events that are due in a picture into a list.
   * @type {(into: GameEvent[], render: number, epoch: number) => void}
   */
  deliver(into, render, epoch) {
    while (this.#waiting.length) {
      const event = this.#waiting[0];
      const time = tickTime(event.tick);
      const laterEpoch = (event.epoch - epoch) << 24 > 0; // epochs wrap at 8 bits
      if (!event.overdue && (time > render || (laterEpoch && render - time < EPOCH_WAIT))) return;
      into.push({ time: time / MS, type: event.type, value: event.value });
      this.#bytes -= event.size;
      this.#waiting.shift();
    }
  }
}
