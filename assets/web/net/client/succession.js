// Follows a host's heir. A client that has lost its host dials both: the heir keeps it waiting until it has taken over,
// and whichever sends a welcome is the host from then on. Its twin is netcode/internal/client/session/succession.go.

import { plainLine } from "../wire/message.js";
import { MS, SECOND } from "../wire/wire.js";

/**
 * @import {Link} from "../link/link.js"
 * @import {Heir, Welcome} from "../wire/message.js"
 */

/** How long the heir has to answer. */
export const FOLLOW_WITHIN = 15 * SECOND;
/** The least time between two knocks. */
const KNOCK_EVERY = 500 * MS;

export class Succession {
  /** @type {Heir | null} */
  heir = null;
  /**
   * The connection that waits at the heir.
   * @type {Link | null}
   */
  knock = null;
  /** The host has said that it is gone for good. */
  hostGone = false;
  #knockedAt = -Infinity;
  #term = 0;
  #handovers = 0;
  #rewinds = 0;

  /** See Machine.succession. */
  get state() {
    const heir = plainLine(this.heir?.name ?? "");
    return { heir, moving: this.hostGone, handovers: this.#handovers, rewinds: this.#rewinds };
  }

  /**
   * Does what is due while the host is lost.
   * @type {(now: number, knock: (heir: Heir) => Link) => void}
   */
  seek(now, knock) {
    if (now - this.#knockedAt >= FOLLOW_WITHIN) this.stopKnocking();
    if (!this.heir || this.knock || now - this.#knockedAt < KNOCK_EVERY) return;
    this.#knockedAt = now;
    this.knock = knock(this.heir);
  }

  stopKnocking() {
    this.knock?.close();
    this.knock = null;
  }

  /**
   * Is told of each welcome, and returns the heir if the welcome comes from there.
   * @param {Welcome} welcome
   */
  welcomed({ term, rewound }) {
    const followed = term > this.#term ? this.heir : null;
    this.stopKnocking();
    [this.heir, this.hostGone, this.#term] = [null, false, term];
    if (followed) this.#handovers++;
    if (followed && rewound) this.#rewinds++;
    return followed;
  }
}
