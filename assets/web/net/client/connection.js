// Dialling, timeouts and reconnection. A broken connection is replaced, not mended.

import { byteLength, MS, SECOND } from "../wire/wire.js";

/**
 * @import {Counts} from "../diagnose/totals.js"
 * @import {Dialer, Link} from "../link/link.js"
 * @import {Conditions} from "../link/simulator.js"
 * @import {Refusal} from "../wire/message.js"
 */

/**
 * What a connection tells its machine, and asks of it.
 * @typedef {object} Listener
 * @property {() => number} now
 * @property {() => Conditions} conditions
 * @property {() => object} hello Returns the first message.
 * @property {(now: number, bytes: Uint8Array) => void} datagram
 * @property {(now: number, text: string, size: number) => void} message
 * @property {() => void} arrived Follows each arrival, and the link's end.
 * @property {() => void} hungUp
 */

/** How long a host may take to answer a hello. */
const ANSWER_WITHIN = 4500 * MS;
/** How long after two missing snapshots a link is given up. */
const SILENCE = 2 * SECOND;
/** The least time between two dials. */
const REDIAL_AFTER = 500 * MS;
/** How long the client tries to resume its seat. */
const RESUME_WITHIN = 40 * SECOND;
/** Refusals that may pass, and so do not end a client that has a seat. */
const TRANSIENT = ["timeout", "busy"];

/** Keeps a link to the host, until it fails for good. */
export class Connection {
  /**
   * Why it has ended.
   * @type {Refusal | null}
   */
  error = null;
  /** What carries the snapshots, or last did. */
  transport = "websocket";
  path = "direct";
  #dial;
  #listener;
  #counts;
  /** @type {Link | null} */
  #link = null;
  #dialledAt = 0;
  #redialAt = 0;
  #steppedAt = 0;
  /** Some link has been welcomed. */
  #hasSeat = false;
  /** The time between snapshots if this link has been welcomed, or else 0. */
  #interval = 0;
  #heardAt = 0;
  #lostAt = 0;
  /** The present silence has been excused once, because the page was frozen. */
  #excused = false;

  /**
   * @param {Dialer} dial
   * @param {Listener} listener
   * @param {Counts} counts
   */
  constructor(dial, listener, counts) {
    this.#dial = dial;
    this.#listener = listener;
    this.#counts = counts;
  }

  /**
   * Dials or gives up, if that is due.
   * @param {number} now
   */
  step(now) {
    if (this.error) return;
    // After the page was frozen, timers run before the arrivals that have waited.
    if (this.#interval && !this.#excused && now - this.#steppedAt > SILENCE) {
      this.#heardAt = Math.max(this.#heardAt, now - SILENCE / 2);
      this.#excused = true;
    }
    this.#steppedAt = now;
    if (this.#interval) {
      const silence = Math.max(SILENCE, (this.#link?.silence ?? 0) * MS);
      if (now - this.#heardAt > silence + 2 * this.#interval) this.drop(now);
    } else if (this.#hasSeat && now - this.#lostAt > RESUME_WITHIN) {
      this.end({ code: "lost", text: "the connection to the host was lost" });
    } else if (this.#link) {
      if (now - this.#dialledAt >= Math.max(ANSWER_WITHIN, (this.#link.answerWithin ?? 0) * MS)) this.drop(now);
    } else if (now >= this.#redialAt) {
      this.#open(now);
    }
  }

  /**
   * Notes a welcome.
   * @param {number} now
   * @param {number} interval Between snapshots.
   */
  welcomed(now, interval) {
    if (this.#hasSeat) this.#counts.reconnects++;
    this.#hasSeat = true;
    this.#interval = interval;
    this.heard(now);
  }

  /**
   * Notes a sign of life.
   * @param {number} now
   */
  heard(now) {
    this.#heardAt = now;
    this.#excused = false;
    this.transport = this.#link?.transport?.() ?? this.transport;
    this.path = this.#link?.path?.() ?? this.path;
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  sendDatagram(bytes) {
    this.#counts.bytesOut += bytes.length;
    this.#link?.sendDatagram(bytes);
  }

  /** @param {string} text */
  sendMessage(text) {
    if (!this.#link) return;
    this.#counts.bytesOut += byteLength(text);
    this.#link.sendMessage(text);
  }

  /**
   * Gives up the link. Another follows, unless the refusal is final or there never was a seat.
   * @type {(now: number, refusal?: Refusal, why?: string) => void}
   */
  drop(now, refusal, why = "no answer from the host: check that it is running") {
    if (refusal && !(this.#hasSeat && TRANSIENT.includes(refusal.code))) {
      this.error = refusal;
    } else if (!this.#hasSeat) {
      this.error = { code: "no-answer", text: why };
    }
    if (this.#interval) this.#lostAt = Math.max(this.#heardAt, now - SILENCE);
    this.#redialAt = Math.max(now, this.#dialledAt + REDIAL_AFTER);
    this.#hangUp();
  }

  /**
   * Ends it for good. An earlier reason stands.
   * @param {Refusal} reason
   */
  end(reason) {
    this.error ??= reason;
    this.#hangUp();
  }

  /** @param {number} now */
  #open(now) {
    const listener = this.#listener;
    /** @param {(now: number) => void} handle */
    const arrive = (handle) => {
      if (this.#link !== link) return; // it has been replaced
      handle(listener.now());
      listener.arrived();
    };
    const link = this.#dial(
      {
        datagram: (bytes) =>
          arrive((at) => {
            this.#counts.bytesIn += bytes.length;
            listener.datagram(at, bytes);
          }),
        message: (text) =>
          arrive((at) => {
            const size = byteLength(text);
            this.#counts.bytesIn += size;
            listener.message(at, text, size);
          }),
        closed: (why) => arrive((at) => this.drop(at, undefined, why)),
      },
      listener.conditions,
    );
    this.#link = link;
    this.#dialledAt = now;
    const hello = listener.hello();
    this.sendMessage(JSON.stringify({ hello }, omitEmpty));
  }

  #hangUp() {
    this.#link?.close();
    this.#link = null;
    this.#interval = 0;
    this.#listener.hungUp();
  }
}

/**
 * A replacer for JSON.stringify that does what Go's omitempty does.
 * @type {(key: string, value: unknown) => unknown}
 */
const omitEmpty = (_, value) => (Array.isArray(value) && !value.length ? undefined : value || undefined);
