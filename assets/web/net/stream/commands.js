// The client's end of a seat's stream to the host. Commands carry no number: the welcome says how many the host has,
// and the link keeps the order from there.

import { byteLength, MAX_COMMAND_BYTES, SECOND } from "../wire/wire.js";

/**
 * @import {Json} from "../wire/message.js"
 * @import {Token} from "./token.js"
 */

/** Bounds those that the host has not acknowledged. It holds all that the rate limit lets through while a seat waits. */
export const MAX_COMMANDS = 1024;
/** Bounds the requests that have no answer yet. */
const MAX_REQUESTS = 256;
// The host's limit. It ends a connection that breaks it, so it is checked here first.
const BURST = 60;
const GIVE_EVERY = SECOND / 20;
/** Paces a backlog. It is faster than commands may be given, so that the backlog shrinks. */
const RESEND_EVERY = Math.trunc(SECOND / 30);

/**
 * Stands for a request that must not run any more. Taking the request out would change the numbers of the commands
 * behind it, which a saved token may hold.
 */
const WITHDRAWN = JSON.stringify({ command: { epoch: 0 } });

/** Why a request has no answer. */
export class RequestError extends Error {
  name = "RequestError";

  /**
   * @param {"refused" | "unsupported" | "not-run" | "unanswered"} code
   * @param {string} message With "refused", the rule's own reason.
   */
  constructor(code, message) {
    super(message);
    this.code = code;
    /** If false, it is safe to ask again. */
    this.mayHaveRun = code === "refused" || code === "unanswered";
  }
}

/**
 * A command that expects an answer. Its number is 0 until it has been sent.
 * @typedef {{resolve: (answer: Json) => void, reject: (error: RequestError) => void, number: number}} Request
 */

/** Lets something happen BURST times at once, and then once in each interval. */
class Allowance {
  #every;
  /** When the bucket will be full again. */
  #fullAt = 0;

  /** @param {number} every */
  constructor(every) {
    this.#every = every;
  }

  /** @param {number} now */
  take(now) {
    const fullAt = Math.max(this.#fullAt, now) + this.#every;
    if (fullAt - now > BURST * this.#every) return false;
    this.#fullAt = fullAt;
    return true;
  }
}

export class Commands {
  /** How many the host has taken. */
  #acked;
  /**
   * Those after that.
   * @type {{text: string, request?: Request}[]}
   */
  #waiting;
  /** How many of those the host may have, from any connection. */
  #risked;
  /** How many of those this connection has carried. */
  #sent = 0;
  /** @type {Set<Request>} */
  #requests = new Set();
  #given = new Allowance(GIVE_EVERY);
  #paced = new Allowance(RESEND_EVERY);

  /** @param {Token} from */
  constructor(from) {
    this.#acked = from.commands;
    this.#waiting = from.unacked.map((text) => ({ text }));
    this.#risked = from.unacked.length;
  }

  /**
   * Queues a command, or throws if it breaks a limit. A request gets the host's answer.
   * @type {(now: number, command: object, request?: Request) => void}
   */
  add(now, command, request) {
    const text = JSON.stringify({ command: { ...command, request: request && true } });
    if (byteLength(text) > MAX_COMMAND_BYTES) throw new Error(`a command takes at most ${MAX_COMMAND_BYTES} bytes`);
    if (this.#waiting.length >= MAX_COMMANDS) {
      throw new Error(`${MAX_COMMANDS} commands are waiting for the host already`);
    }
    if (request && this.#requests.size === MAX_REQUESTS) {
      throw new Error(`${MAX_REQUESTS} requests are waiting for their answers already`);
    }
    if (!this.#given.take(now)) throw new Error("too many commands: the limit is 20 a second");
    if (request) this.#requests.add(request);
    this.#waiting.push({ text, request });
  }

  /**
   * Starts a connection to a seat that has taken that many commands. If it is another seat than before, what the old
   * one may have taken is not sent again.
   * @type {(taken: number, sameSeat: boolean) => void}
   */
  connect(taken, sameSeat) {
    if (sameSeat) {
      this.ack(taken);
    } else {
      this.#drop(this.#risked);
      this.#abandon("the seat was lost", Infinity);
    }
    this.#acked = taken;
    this.#sent = 0;
    this.#paced = new Allowance(RESEND_EVERY);
  }

  /**
   * Notes that the host has taken that many commands.
   * @param {number} taken
   */
  ack(taken) {
    const count = Math.min(Math.max(taken - this.#acked, 0), this.#risked);
    this.#acked += count;
    this.#drop(count);
  }

  /**
   * Returns the next message that the connection may send by now, or "".
   * @param {number} now
   */
  next(now) {
    if (this.#sent === this.#waiting.length || !this.#paced.take(now)) return "";
    const { text, request } = this.#waiting[this.#sent++];
    this.#risked = Math.max(this.#risked, this.#sent);
    if (request) request.number = this.#acked + this.#sent;
    return text;
  }

  /**
   * Returns the request with that number for the caller to settle, if it still waits.
   * @param {number} number
   */
  takeRequest(number) {
    const request = [...this.#requests].find((r) => r.number === number && number > 0);
    if (request) this.#requests.delete(request);
    return request;
  }

  /**
   * Fails a request that still waits. If it has not been sent, it never will be.
   * @type {(request: Request, cause: string) => void}
   */
  cancel(request, cause) {
    if (!this.#requests.delete(request)) return;
    const index = this.#waiting.findIndex((command) => command.request === request);
    if (index >= 0) this.#waiting[index] = { text: WITHDRAWN };
    if (request.number) request.reject(new RequestError("unanswered", `the request may have run: ${cause}`));
    else request.reject(new RequestError("not-run", `the request did not run: ${cause}`));
  }

  /**
   * Comes before connect, at an heir. It cancels the requests that the last host had taken: their answers will not come.
   * @param {number} taken
   */
  handedOver(taken) {
    this.ack(taken);
    this.#abandon("the host has changed", this.#acked);
  }

  /** Cancels the requests whose answers may be among messages that the host has dropped. */
  missed() {
    this.#abandon("too many events were waiting, and the host dropped some", this.#acked);
  }

  /**
   * Cancels all requests.
   * @param {string} cause
   */
  end(cause) {
    for (const request of this.#requests) this.cancel(request, cause);
  }

  /** Returns this stream's part of a token. Requests are left out, as their callers will not be there for the answers. */
  save() {
    return { commands: this.#acked, unacked: this.#waiting.map(({ text, request }) => (request ? WITHDRAWN : text)) };
  }

  /** @param {number} count */
  #drop(count) {
    this.#waiting.splice(0, count);
    this.#risked -= count;
    this.#sent = Math.max(this.#sent - count, 0);
  }

  /**
   * Cancels the requests that were sent with numbers up to last.
   * @type {(cause: string, last: number) => void}
   */
  #abandon(cause, last) {
    for (const request of this.#requests) if (request.number && request.number <= last) this.cancel(request, cause);
  }
}
