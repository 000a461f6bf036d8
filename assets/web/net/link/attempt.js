// One attempt to open a WebRTC link through the host's bridge: an offer and its answer on a WebSocket of their own, and
// then ICE, DTLS and SCTP. docs/transport.md has the protocol. Times here are in ms.

import { Peer } from "./peer.js";

/** @import {Link, Receiver} from "./link.js" */

/** How long the bridge may take to answer. At 20% loss TCP alone can take 7 s to connect. */
export const SIGNAL_WITHIN = 10_000;
/** How long from the answer a peer may take to open, and then wait to be used. */
const OPEN_WITHIN = 10_000;

/**
 * - signalling: the offer waits for its answer.
 * - connecting: the host has answered.
 * - blocked: the host has answered, but UDP has not got through in time. It still may.
 * - open: the peer is ready to be taken.
 * - failed: no link came of it.
 * - declined: this host or this browser has no WebRTC.
 * - refused: the bridge cannot be reached, or has turned the client away.
 * @typedef {"signalling" | "connecting" | "blocked" | "open" | "failed" | "declined" | "refused"} State
 */

export class Attempt {
  /** @type {State} */
  state = "signalling";
  /** Is called when the state changes. */
  changed = () => {};
  /**
   * In the state refused, tells a receiver why.
   * @type {(receiver: Receiver) => void}
   */
  explain = (receiver) => receiver.closed();
  /** @type {Peer | undefined} */
  #peer;
  /** @type {Link | undefined} */
  #socket;
  #timers = [setTimeout(() => this.#end("refused"), SIGNAL_WITHIN)];
  #patience;
  /** It has ended, or was cancelled or taken. The state changes no more. */
  #over = false;

  /**
   * @param {(receiver: Receiver) => Link} dial opens the WebSocket at url
   * @param {URL} url
   * @param {number} patience how long after the answer UDP counts as blocked
   */
  constructor(dial, url, patience) {
    this.#patience = patience;
    this.#offer(dial, url).catch(() => this.#end("declined"));
  }

  /**
   * Returns the peer of an open attempt, which from now on is the caller's.
   * @param {Receiver} receiver
   */
  take(receiver) {
    const peer = /** @type {Peer} */ (this.#peer);
    peer.receiver = receiver;
    this.#peer = undefined;
    this.cancel();
    return peer;
  }

  cancel() {
    this.#over = true;
    for (const timer of this.#timers) clearTimeout(timer);
    this.#socket?.close();
    this.#peer?.close();
  }

  /** @type {(dial: (receiver: Receiver) => Link, url: URL) => Promise<void>} */
  async #offer(dial, url) {
    const ignore = () => {};
    const failed = () => this.#end("failed");
    this.#peer = new Peer({
      receiver: { datagram: ignore, message: failed, closed: failed }, // before a hello, a message can only be a bye
      opened: () => this.#enter("open"),
    });
    this.#socket = dial({
      datagram: ignore,
      message: (text) => this.#answered(text).catch(failed),
      closed: (why) => this.#end("refused", (receiver) => receiver.closed(why)),
    });
    const host = url.hostname.replace(/^\[|\]$/g, ""); // an IPv6 address has brackets
    const offer = { sdp: await this.#peer.offer(), host, port: Number(url.port) };
    this.#socket.sendMessage(JSON.stringify({ offer }));
  }

  /** @param {string} text */
  async #answered(text) {
    this.#socket?.close();
    const { answer, bye } = JSON.parse(text);
    // A host of another protocol version takes an offer for a fault. A hello will learn which end must update.
    if (bye?.code === "no-webrtc" || bye?.code === "protocol") return this.#end("declined");
    if (bye) return this.#end("refused", (receiver) => receiver.message(text));
    this.#enter("connecting");
    clearTimeout(this.#timers[0]);
    this.#timers = [
      setTimeout(() => this.#peer?.hasPath || this.#enter("blocked"), this.#patience),
      setTimeout(() => this.#end("failed"), OPEN_WITHIN),
    ];
    await this.#peer?.accept(answer.sdp, answer.candidates);
    if (!(await this.#peer?.hasAddress)) this.#end("failed");
  }

  /** @param {State} state */
  #enter(state) {
    if (this.#over) return;
    this.state = state;
    this.changed();
  }

  /** @type {(state: State, explain?: Attempt["explain"]) => void} */
  #end(state, explain = this.explain) {
    if (this.#over) return;
    this.cancel();
    this.state = state;
    this.explain = explain;
    this.changed();
  }
}
