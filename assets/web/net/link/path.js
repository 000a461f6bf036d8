// Judges whether a data channel passes packets both ways. Each end does so for itself, so a change of transport
// needs no message. Times here are in ms.

/** How long an end may send nothing on the channel. */
const HEARTBEAT_AFTER = 200;
/**
 * How long without a packet until the channel is left. It outlasts short outages, in which TCP would do worse, and
 * leaves a second to get back onto the WebSocket before the connection is given up.
 */
const SILENCE = 1000;

// A heartbeat is one byte, which says whether its sender hears the far end. A datagram is longer, and says that it does.
const DEAF = 0;
const HEARING = 1;

export class Path {
  /** When the last packet was sent on the channel. */
  sentAt = -Infinity;
  #heardAt = -Infinity;
  #farEndHears = false;

  /**
   * Takes a packet from the channel, and reports whether it is a datagram.
   * @type {(now: number, bytes: Uint8Array) => boolean}
   */
  received(now, bytes) {
    const isDatagram = bytes.length > 1;
    this.#heardAt = now;
    this.#farEndHears = isDatagram || bytes[0] === HEARING;
    return isDatagram;
  }

  /**
   * Reports whether datagrams are to go on the channel.
   * @param {number} now
   */
  works(now) {
    return this.#farEndHears && this.#hears(now);
  }

  /**
   * Returns the heartbeat to send, or null if none is due.
   * @param {number} now
   */
  heartbeat(now) {
    if (now - this.sentAt < HEARTBEAT_AFTER) return null;
    this.sentAt = now;
    return Uint8Array.of(this.#hears(now) ? HEARING : DEAF);
  }

  /** @param {number} now */
  #hears(now) {
    return now - this.#heardAt < SILENCE;
  }
}
