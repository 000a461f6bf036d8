import { MS, SECOND, tickTime } from "./wire.js";

// Past these the oldest event goes that a later one of its type follows, so that
// published state is not lost. If there is none such, the oldest goes.
const MAX_EVENTS = 1000;
const MAX_BYTES = 4 << 20;

/** Holds events until the render time reaches them. */
export class Events {
  /** @type {(import("./wire.js").Payload & {size: number, overdue: boolean})[]} */
  #waiting = [];
  #bytes = 0;

  /** @type {(event: import("./wire.js").Payload, size: number) => void} */
  add(event, size) {
    const waiting = this.#waiting;
    waiting.push({ ...event, size, overdue: false });
    this.#bytes += size;
    while (waiting.length > MAX_EVENTS || this.#bytes > MAX_BYTES) {
      const latest = new Map(waiting.map((w) => [w.type, w]));
      const followed = waiting.findIndex((w) => latest.get(w.type) !== w);
      this.#bytes -= waiting.splice(Math.max(followed, 0), 1)[0].size;
    }
  }

  /** Makes all that wait due, since a new connection has epochs of its own. */
  expedite() {
    for (const event of this.#waiting) event.overdue = true;
  }

  /**
   * Hands over those up to a render time. One of an epoch that is not on screen yet waits for it.
   * @type {(into: import("./client.js").Frame["events"], render: number, epoch: number) => void}
   */
  due(into, render, epoch) {
    while (this.#waiting.length) {
      const event = this.#waiting[0];
      const time = tickTime(event.tick);
      const early = (event.epoch - epoch) << 24 > 0 && render - time < SECOND;
      if (!event.overdue && (time > render || early)) return;
      into.push({ time: time / MS, type: event.type, value: event.value });
      this.#bytes -= event.size;
      this.#waiting.shift();
    }
  }
}
