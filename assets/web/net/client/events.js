import { MS, SECOND, tickTime } from "../wire/wire.js";

/** @import {Json, Payload} from "../wire/message.js" */

/**
 * Something that the game's rules announced.
 * @typedef {object} GameEvent
 * @property {number} time The server time at which it happened, in ms.
 * @property {string} type The name of its Go type.
 * @property {Json} value
 */

/** Bounds the events that wait for a frame, by the size of their lines and EVENT_COST for each. */
const MAX_EVENT_BYTES = 4 << 20;
const EVENT_COST = 32;
/** More types of event than a game has. */
const MAX_TYPES = 256;
/** How long an event of a later epoch waits for the picture to get there. */
const EPOCH_WAIT = SECOND;

/** Holds events until the render time reaches them, so that they fit the picture. */
export class EventQueue {
  /** The position in the seat's stream: how many of its numbered messages have arrived. */
  received = 0;
  /** Events have been dropped here, and the host has not been told. */
  overflowed = false;
  /**
   * position is the one before the event. An entry with missed is no event, but stands for that many.
   * @type {(GameEvent & {epoch: number, size: number, overdue: boolean, position: number, missed: number})[]}
   */
  #waiting = [];
  #bytes = 0;
  #dropped = 0;

  /** The position up to which frames have handed out the events. */
  get shown() {
    return this.#waiting[0]?.position ?? this.received;
  }

  /**
   * Goes on at a position that has nothing to do with the events that wait.
   * @param {number} position
   */
  restart(position) {
    this.received = position;
    for (const event of this.#waiting) event.position = position;
  }

  /** @type {(event: Payload, size: number, tickRate: number) => void} */
  add({ type, value, epoch, tick }, size, tickRate) {
    this.#push({ time: tickTime(tick, tickRate), type, value, epoch, overdue: false, missed: 0 }, size);
  }

  /**
   * Notes that so many events are missing here.
   * @param {number} missed
   */
  addGap(missed) {
    if (missed) this.#push({ time: 0, type: "", value: null, epoch: 0, overdue: true, missed }, 0);
  }

  /** @type {(event: GameEvent & {epoch: number, overdue: boolean, missed: number}, size: number) => void} */
  #push(event, size) {
    this.#waiting.push({ ...event, size: size + EVENT_COST, position: this.received });
    this.#bytes += size + EVENT_COST;
    while (this.#bytes > MAX_EVENT_BYTES) this.#shed();
  }

  /**
   * Drops the older half of the type that takes most room. A flood of effects thus costs no line of chat, and the
   * latest of each type, which may be state like a roster, always stays.
   */
  #shed() {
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
    this.overflowed = true;
    this.#waiting = this.#waiting.filter((event) => {
      if ((oneType && event.type !== heaviest.type) || left-- <= 0) return true;
      this.#dropped += event.missed || 1;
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
      if (event.missed) this.#dropped += event.missed;
      else frame.events.push({ time: time / MS, type: event.type, value: event.value });
      this.#bytes -= event.size;
      due++;
    }
    this.#waiting.splice(0, due);
    frame.eventsDropped += this.#dropped;
    this.#dropped = 0;
  }
}
