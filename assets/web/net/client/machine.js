// What a game calls: a session and its view, behind one object. It has no socket, timer or clock of its own, so tests
// can give it exactly what the Go client was given, and expect the same of it.

import { report } from "../diagnose/totals.js";
import { RequestError } from "../stream/commands.js";
import { MS } from "../wire/wire.js";
import { Session } from "./session.js";
import { View } from "./view.js";

/**
 * @import {Move, Predict, Step} from "../predict/forecaster.js"
 * @import {Json, Refusal} from "../wire/message.js"
 * @import {Input} from "./controls.js"
 * @import {Ways} from "./session.js"
 * @import {Tuning} from "./settings.js"
 */

/**
 * @typedef {object} JoinOptions
 * @property {string} [name] The player's name. The host may change it.
 * @property {string} [room] The room to enter. Without one the host picks.
 * @property {string} [password]
 * @property {string} [joinData] For the host's admission hook, such as a login token. Use wss to keep it secret.
 * @property {boolean} [spectate] Asks to watch, without a seat.
 * @property {string} [token] An earlier client's token, to get its seat back, as after a reload.
 * @property {Move} [move] With it, the own avatar is predicted.
 * @property {Step} [step] With it, so are its spawns and what predict picks.
 * @property {Predict} [predict]
 * @property {Tuning} [settings]
 */

/** How often to step while there are no inputs to send. */
const IDLE_STEP = 100 * MS;

export class Machine {
  /** Returns the time in ns. */
  #now;
  #view;
  #session;
  /**
   * What one of the game's functions has thrown. The next step ends the client with it.
   * @type {Refusal | null}
   */
  #gameError = null;

  /** @param {JoinOptions & Ways & {now: () => number}} options now is a monotonic clock, in ms. */
  constructor(options) {
    const { move, step, predict } = options;
    if (predict && !step) throw new TypeError("predict is set, but there is no step to predict with");
    /** @type {(name: string, cause: unknown) => void} */
    const failed = (name, cause) => {
      this.#gameError = { code: "protocol", text: `${name} failed on what the host sent: ${cause}` };
    };
    this.#now = () => Math.round(options.now() * MS);
    this.#view = new View((move || step) && { move, step, predict, failed });
    this.#view.tune(options.settings ?? {});
    // A step after each arrival keeps the seat while a hidden tab's timers sleep.
    this.#session = new Session({ ...options, now: this.#now, arrived: () => this.step() }, this.#view);
  }

  /** Change them with tune. */
  get settings() {
    return this.#view.settings;
  }

  /** The host's latest welcome, with the player's name and room, or null. */
  get welcome() {
    return this.#view.welcome;
  }

  /** Why the client has ended, or null. The code is the host's, or "no-answer", "lost", "protocol" or "closed". */
  get error() {
    return this.#session.error;
  }

  /**
   * Lets another client take over the seat, and go on with the first event that no frame of this one has had. It
   * changes as messages come and go, so save it last thing, as on pagehide. It is a secret.
   */
  get token() {
    return this.#session.messages.token;
  }

  /**
   * The client's latest place on its host. lost counts the times that it came back, found its seat expired or given
   * away, and joined anew.
   * @returns {{room: string, name: string, resumed: boolean, spectator: boolean, lost: number}}
   */
  get seat() {
    const { room = "", name = "", resumed = false, spectator = false } = this.welcome ?? {};
    return { room, name, resumed, spectator, lost: this.#session.messages.seatsLost };
  }

  /**
   * How the client stands with a change of its host. heir names the player who hosts when the host goes, or is "".
   * moving says that the client is on its way there. handovers counts the heirs that it has followed, and rewinds those
   * that took over after a crash, when time went back by up to 1.5 seconds.
   */
  get succession() {
    return this.#session.succession.state;
  }

  /**
   * Changes settings. It throws a RangeError, and changes nothing, if one is out of range.
   * @param {Tuning} changes
   */
  tune(changes) {
    this.#view.tune(changes);
  }

  /** Does what is due, and returns the ms until it should be called again. */
  step() {
    const now = this.#now();
    if (this.#gameError) this.#session.quit(this.#gameError);
    this.#session.step(now);
    const { feed } = this.#view;
    if (!feed) return IDLE_STEP / MS;
    for (const packet of feed.inputPackets(now)) this.#session.sendDatagram(packet);
    return Math.max(feed.inputs.nextPacketAt() - now, 0) / MS;
  }

  /**
   * Gives the controls as they are now. Call it in each frame: after 200 ms without a call they count as released.
   * Once the host has told its fields, it throws a RangeError for a name that is not among them.
   * @param {Input} input
   */
  setInput(input) {
    this.#view.setInput(this.#now(), input);
  }

  /**
   * Sends a command to the rules: once and in order, however often the link breaks. It throws if the client has ended,
   * if the host's game has no such command, or past 4096 bytes or 20 commands a second.
   * @param {string} type The name of its Go type.
   * @param {object} value
   */
  send(type, value) {
    this.#session.send(this.#now(), type, value);
  }

  /**
   * Sends a request to the rules, which run it at most once, and returns their answer. It rejects with a RequestError.
   * @param {string} type The name of its Go type.
   * @param {object} value
   * @param {{signal?: AbortSignal}} [options] The signal gives up the wait.
   * @returns {Promise<Json>}
   */
  request(type, value, { signal } = {}) {
    let cancel = () => {};
    return new Promise((resolve, reject) => {
      const request = { resolve, reject, number: 0 };
      try {
        signal?.throwIfAborted();
        this.#session.send(this.#now(), type, value, request);
      } catch (cause) {
        throw cause instanceof RequestError ? cause : new RequestError("not-run", `the request did not run: ${cause}`);
      }
      cancel = () => this.#session.messages.commands.cancel(request, `${signal?.reason}`);
      signal?.addEventListener("abort", cancel);
    }).finally(() => signal?.removeEventListener("abort", cancel));
  }

  /** Returns what to draw now. Call it once for each picture: it hands out each event once. */
  frame() {
    const frame = this.#view.frame(this.#now(), !!this.error);
    frame.loading = this.#session.messages.loading;
    return frame;
  }

  /** Returns all that the client knows of its link and its picture, as a value that the caller owns. */
  stats() {
    return {
      ...this.#view.stats(this.#now(), this.#session.transport),
      /** "direct", or "relay" through a hub. */
      path: this.#session.path,
    };
  }

  /** Returns the counts since the client was made, under the names that a Go client's totals have in JSON. */
  totals() {
    return report(this.stats());
  }

  /** Treats the next snapshot as lost, to show what that does. */
  dropNext() {
    this.#view.dropNext = true;
  }

  /**
   * Follows the entity nearest to a place, in stats().watched. It passes over the player's own pointer.
   * @type {(x: number, y: number) => void}
   */
  watch(x, y) {
    this.#view.watch(x, y);
  }

  unwatch() {
    this.#view.monitor.watch.stop();
  }

  /** Gives up the seat, and ends the client. */
  close() {
    this.#session.quit({ code: "closed", text: "the client is closed" });
  }
}
