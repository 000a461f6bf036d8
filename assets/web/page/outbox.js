// Sees the player's lines of chat to the host: each shows once, or is marked as unsent. See game/internal/chat.
//
// A line carries a random ref, and has arrived when the log holds a line with that ref. One line is on its way at a
// time, which keeps their order across an outage. When the host sends a recap the seat has been resumed, and that line
// is sent again. The host ignores a ref that it has just had.

/**
 * @import {Frame} from "../net/index.js"
 * @import {News} from "./news.js"
 */

/**
 * @typedef {object} Outgoing
 * @property {string} text
 * @property {number} ref
 * @property {number} time the render time at which it was written, ms
 * @property {"queued" | "sent" | "failed"} state
 */

/** The host takes this many lines at once. */
const BURST = 5;
/** And then one a second. This is a little slower, in ms, so that jitter does not push a line over the host's limit. */
const EVERY = 1250;
/** A line has failed if it is not back after this many ms on a live connection. */
const PATIENCE = 5000;
/** Failed lines stay on show, up to this many. */
const MAX_FAILED = 20;

export class Outbox {
  #send;
  /** The render time of the last frame. */
  #now = 0;
  /** Since when the line that is on its way has had a live connection. */
  #waitingSince = Number.NaN;
  #recaps = 0;
  /** When the whole burst is allowed again. */
  #rested = 0;

  /**
   * @param {Outgoing[]} lines those left from before a reload; the outbox keeps this array up to date
   * @param {(say: {text: string, ref: number}) => void} send may throw
   */
  constructor(lines, send) {
    /** The lines that are not in the log, oldest first. */
    this.lines = lines;
    this.#send = send;
  }

  /**
   * Queues a line. Returns "", or why it was not taken.
   * @param {string} text
   */
  add(text) {
    if (this.lines.filter((line) => line.state !== "failed").length >= BURST) {
      return "Your earlier lines are still on their way";
    }
    const rested = Math.max(this.#rested, this.#now) + EVERY;
    if (rested - this.#now > BURST * EVERY) return "You are writing too fast: wait a moment";
    this.#rested = rested;
    this.lines.push({ text, ref: 1 + Math.floor(Math.random() * (2 ** 31 - 1)), time: this.#now, state: "queued" });
    if (this.lines.length > MAX_FAILED + BURST) this.lines.shift();
    return "";
  }

  /**
   * Call it in every frame, after the news has read that frame.
   * @type {(frame: Frame, news: News) => void}
   */
  update({ time, state, player }, { log, recaps }) {
    if (time < this.#now) this.#rested = 0; // the host was restarted
    this.#now = time;
    const resumed = recaps !== this.#recaps;
    this.#recaps = recaps;

    for (const line of [...this.lines]) {
      const arrived = log.some((logged) => logged.player === player && logged.ref === line.ref);
      if (arrived) this.lines.splice(this.lines.indexOf(line), 1);
      if (state === "playing") line.time = Math.min(line.time, time);
    }

    const next = this.lines.find((line) => line.state !== "failed");
    if (next && resumed) next.state = "queued";
    if (!next || state !== "playing") {
      this.#waitingSince = Number.NaN;
    } else if (next.state === "queued") {
      this.#transmit(next);
    } else {
      this.#waitingSince = Math.min(this.#waitingSince, time) || time;
      if (time - this.#waitingSince > PATIENCE) next.state = "failed";
    }
  }

  /** @param {Outgoing} line */
  #transmit(line) {
    this.#waitingSince = this.#now;
    try {
      this.#send({ text: line.text, ref: line.ref });
      line.state = "sent";
    } catch {
      line.state = "failed"; // the client's own limit on commands, which the mark on the line reports
    }
  }
}
