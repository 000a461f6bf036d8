// A session's end of the seat's streams: events and answers in, commands and acknowledgements out.

import { Commands, RequestError } from "../stream/commands.js";
import { KIND, NUMBERED, Receiver } from "../stream/receiver.js";
import { formatToken, parseToken } from "../stream/token.js";
import { plainLine } from "../wire/message.js";
import { MS } from "../wire/wire.js";

/**
 * @import {Request} from "../stream/commands.js"
 * @import {Item} from "../stream/receiver.js"
 * @import {Welcome} from "../wire/message.js"
 * @import {EventQueue} from "./events.js"
 */

/** The least time between two acknowledgements of events. They only let the host free memory. */
const ACK_EVERY = 250 * MS;

const UNSUPPORTED = "the host's version of the game does not take it";

export class Messages {
  /** The seat's secret. */
  secret;
  /** How often the client has come back to find its seat gone. */
  seatsLost = 0;
  commands;
  #events;
  /** The events have a known position in the stream of the seat that the secret names. */
  #placed;
  /** The secret is that of a player's seat, which the host holds for a while. */
  #held;
  /** @type {Welcome | null} */
  #welcome = null;
  /** @type {Receiver | null} */
  #receiver = null;
  #acked = 0;
  #ackedAt = 0;

  /**
   * It throws a RangeError for a damaged token.
   * @param {string} token
   * @param {EventQueue} events
   */
  constructor(token, events) {
    const saved = parseToken(token);
    this.secret = saved.secret;
    this.commands = new Commands(saved);
    this.#placed = this.#held = saved.events !== null;
    this.#events = events;
    events.restart(saved.events ?? 0);
  }

  /** Lets another client go on where this one stands. */
  get token() {
    const events = this.#held ? this.#events.shown : null;
    return formatToken({ secret: this.secret, events, ...this.commands.save() });
  }

  /** The position for a hello, if there is one. */
  get received() {
    return this.#placed ? this.#events.received : undefined;
  }

  /** The share of a scene's set-up that has arrived, or 0 if none is under way. */
  get loading() {
    return this.#receiver?.loading ?? 0;
  }

  /** @type {(now: number, welcome: Welcome) => void} */
  welcomed(now, welcome) {
    const sameSeat = welcome.resumed && welcome.token === this.secret;
    if (this.#held && !welcome.resumed && !welcome.spectator) this.seatsLost++;
    if (!sameSeat || welcome.position !== this.received) this.#events.restart(welcome.position);
    this.commands.connect(welcome.taken, sameSeat);
    this.secret = welcome.token;
    this.#placed = true;
    this.#held = !welcome.spectator;
    this.#welcome = welcome;
    this.#receiver = new Receiver(welcome);
    this.#acked = this.#events.shown;
    this.#ackedAt = now;
  }

  hungUp() {
    this.#receiver = null;
  }

  /**
   * Queues a command, or throws.
   * @type {(now: number, command: {type: string}, request?: Request) => void}
   */
  add(now, command, request) {
    if (this.#welcome && !this.#welcome.commands.includes(command.type)) {
      throw new RequestError("unsupported", `${command.type}: ${UNSUPPORTED}`);
    }
    this.commands.add(now, command, request);
  }

  /**
   * Takes a chunk of the host's stream, and gives show its scenes, events and state. It throws if the chunk is malformed.
   * @type {(chunk: string, show: (item: Item) => void) => void}
   */
  read(chunk, show) {
    for (const item of this.#receiver?.read(chunk) ?? []) {
      const { kind, number, value } = item;
      if (kind === KIND.ran) this.commands.ack(number);
      else if (kind === KIND.missed) this.#missed(number);
      else if (kind === KIND.answer) this.commands.takeRequest(number)?.resolve(value);
      else if (kind === KIND.refused) this.#reject(number, "refused", plainLine(`${value}`));
      else if (kind === KIND.unsupported) this.#reject(number, "unsupported", UNSUPPORTED);
      else show(item);
      if (NUMBERED.includes(kind)) this.#events.received++;
    }
  }

  /**
   * Returns the messages that are due. A client that draws acknowledges only what its game has had, so that the host
   * still has the rest after a reload.
   * @type {(now: number, drawing: boolean) => Generator<string>}
   */
  *due(now, drawing) {
    for (let text = this.commands.next(now); text; text = this.commands.next(now)) yield text;
    const events = this.#events;
    const position = drawing ? events.shown : events.received;
    if ((position <= this.#acked && !events.overflowed) || now - this.#ackedAt < ACK_EVERY) return;
    yield JSON.stringify({ ack: { position, missed: events.overflowed || undefined } });
    events.overflowed = false;
    this.#acked = position;
    this.#ackedAt = now;
  }

  /** @param {number} count */
  #missed(count) {
    this.#events.addGap(count);
    this.#events.received += count;
    this.commands.missed();
  }

  /** @type {(number: number, code: RequestError["code"], text: string) => void} */
  #reject(number, code, text) {
    this.commands.takeRequest(number)?.reject(new RequestError(code, text));
  }
}
