import { byteLength, MS } from "../wire/wire.js";

// The host's limits. It ends a connection that breaks them, so they are checked here first.
const MAX_COMMAND_BYTES = 4096;
const BURST = 60;
const INTERVAL = 50 * MS;

/** Holds commands until there is a connection to send them on. */
export class CommandQueue {
  /** @type {string[]} */
  #waiting = [];
  /** When the rate limit's bucket will be full again. */
  #fullAt = 0;

  /**
   * Adds a message, or throws if it breaks a limit.
   * @type {(now: number, text: string) => void}
   */
  add(now, text) {
    const fullAt = Math.max(this.#fullAt, now) + INTERVAL;
    if (byteLength(text) > MAX_COMMAND_BYTES) throw new Error(`a command takes at most ${MAX_COMMAND_BYTES} bytes`);
    if (this.#waiting.length === BURST) throw new Error("too many commands are waiting for the connection");
    if (fullAt - now > BURST * INTERVAL) throw new Error("too many commands: the limit is 20 a second");
    this.#fullAt = fullAt;
    this.#waiting.push(text);
  }

  /** Removes and returns all that waits. */
  take() {
    return this.#waiting.splice(0);
  }
}
