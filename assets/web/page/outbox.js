// Follows the player's lines of chat until they are in the log, and keeps them within the host's rate limit.
// See game/internal/chat.
//
// The client delivers each command once and in order, also across a reload. A line carries a random ref only so that
// its echo in the log can be recognised.

/**
 * @import {Frame} from "../net/index.js"
 * @import {LogLine} from "./news.js"
 */

/**
 * @typedef {object} Outgoing
 * @property {string} text
 * @property {number} ref
 * @property {number} time the render time at which it was written, ms
 * @property {boolean} failed
 */

/** The host takes this many lines at once, and then one in EVERY ms. */
const BURST = 5;
const EVERY = 1000;
/** A line that is not back after this many ms on a live connection went with a lost seat. */
const PATIENCE = 10_000;
/** The oldest line that failed makes way. */
const MAX_LINES = 25;

export class Outbox {
  #send;
  /** The render time of the last frame. */
  #now = 0;
  /** The render time from which the connection has been up. */
  #liveSince = Infinity;
  /** When the host allows the whole burst again, to judge by the log. */
  #rested = 0;

  /**
   * @param {Outgoing[]} lines those left from before a reload; the outbox keeps this array up to date
   * @param {(say: {text: string, ref: number}) => void} send
   */
  constructor(lines, send) {
    /** The lines that are not in the log, oldest first. */
    this.lines = lines;
    this.#send = send;
  }

  /**
   * Sends a line. Returns "", or why it was not taken.
   * @param {string} text
   */
  add(text) {
    // The lines that are on their way may all reach the host at once, as after an outage.
    const spent = Math.max(this.#rested - this.#now, 0) / EVERY + this.lines.filter((line) => !line.failed).length;
    if (spent + 1 > BURST) return "You are writing too fast: wait a moment";
    const ref = 1 + Math.floor(Math.random() * (2 ** 31 - 1));
    this.#send({ text, ref });
    this.lines.push({ text, ref, time: this.#now, failed: false });
    if (this.lines.length > MAX_LINES) this.lines.shift();
    return "";
  }

  /**
   * Call it in every frame, with the log as of that frame.
   * @type {(frame: Frame, log: LogLine[]) => void}
   */
  update({ time, state, player }, log) {
    if (state !== "playing") {
      this.#liveSince = Infinity;
      return;
    }
    this.#now = time;
    this.#liveSince = Math.min(this.#liveSince, time);
    const own = log.filter((logged) => logged.name && logged.player === player);
    this.#rested = own.reduce((rested, logged) => Math.max(rested, logged.time) + EVERY, 0);

    for (const line of [...this.lines]) {
      if (own.some((logged) => logged.ref === line.ref)) this.lines.splice(this.lines.indexOf(line), 1);
      line.time = Math.min(line.time, time); // time starts again on a host that was restarted
      line.failed ||= time - Math.max(line.time, this.#liveSince) > PATIENCE;
    }
  }
}
