// Reaches a host by the URL of its bridge. The session runs on WebRTC, inside DTLS, and on the WebSocket only where that
// fails. A link keeps one transport: to change, it ends, and the client resumes its seat on the next link.
// Its twin is netcode/internal/transport/webrtc/dial.go. Times here are in ms.

import { Attempt, SIGNAL_WITHIN } from "./attempt.js";
import { LINGER } from "./link.js";
import { webSocket } from "./socket.js";

/** @import {Dialer, Link, Receiver} from "./link.js" */

/**
 * Whether a password or join data may travel on a WebSocket that is not encrypted. A function asks the player. It is
 * called at most once, and only when WebRTC has failed.
 * @typedef {boolean | (() => boolean | Promise<boolean>)} Consent
 */

/**
 * @typedef {object} BridgeOptions
 * @property {boolean} webRTC false keeps the client on the WebSocket.
 * @property {Consent} consent to use the WebSocket.
 * @property {(encrypted: boolean) => void} chosen Is told of each link's transport, before that carries anything.
 */

/** How long after the host's answer UDP counts as blocked. The player is then on the WebSocket within 3 s in all. */
const PATIENCE = 1500;
/** The same when an open peer has fallen silent too, which is a second sign. */
const SHORT_PATIENCE = 500;
/** The period of a link's checks. Silence is counted in checks, so that a page that was frozen counts only one. */
const CHECK_EVERY = 100;
/** How many checks a peer may be silent for, beyond twice its usual gap, until a replacement is prepared. */
const QUIET_CHECKS = 3;
/** How long the client bears a silent peer. A new one takes a second, so it waits out more than on a WebSocket. */
const PEER_SILENCE = 4000;
/** How long a host may take to answer, from the last sign of progress. */
const ANSWER_WITHIN = 4500;
// On the WebSocket, the time from one attempt to the next doubles from the first of these to the last.
const FIRST_RETRY = 15_000;
const LAST_RETRY = 120_000;

const UNENCRYPTED = {
  code: "unencrypted",
  text: "the connection cannot be encrypted, so the password or join data was not sent: use https, or a network that passes WebRTC",
};

/**
 * @param {URL} url with the scheme ws or wss
 * @param {BridgeOptions} options
 * @returns {Dialer}
 */
export function bridge(url, options) {
  const shared = new Bridge(url, options);
  return (receiver) => new BridgeLink(shared, receiver);
}

/** What one client's links have in common. */
class Bridge {
  /**
   * The attempt that the last link has left for the next.
   * @type {Attempt | undefined}
   */
  spare;
  /** WebRTC has carried a link before, so it is worth waiting for. */
  hasWorked = false;
  hasDialled = false;
  /** @type {Consent | "asking"} */
  #consent;

  /**
   * @param {URL} url
   * @param {BridgeOptions} options
   */
  constructor(url, options) {
    this.url = url;
    this.options = options;
    this.dialSocket = webSocket(url);
    this.#consent = options.consent;
  }

  /** Reports whether the WebSocket may carry the session, or "asking" until the player has said. */
  consent() {
    const consent = this.#consent;
    if (typeof consent !== "function") return consent;
    this.#consent = "asking";
    Promise.resolve()
      .then(consent)
      .catch(() => false)
      .then((agreed) => (this.#consent = agreed === true));
    return this.#consent;
  }
}

/**
 * Waits until a transport is chosen, and then passes everything on to it. While that is not a working peer, it keeps
 * an attempt going.
 * @implements {Link}
 */
class BridgeLink {
  answerWithin = 0;
  silence = 0;
  #bridge;
  #receiver;
  /** @type {Link | undefined} */
  #carrier;
  #transport = "webrtc";
  /** @type {string[]} */
  #unsent = [];
  /** @type {Attempt | undefined} */
  #attempt;
  /** It is false once it is known that no attempt can succeed. */
  #mayAttempt;
  #attemptedAt = 0;
  #retry = FIRST_RETRY;
  #dialledAt = performance.now();
  #timer = setInterval(() => this.#tick(), CHECK_EVERY);
  /** @type {"open" | "replaced" | "closed"} */
  #state = "open";
  /** A snapshot has come, so the client has a seat to resume. */
  #seated = false;
  /** Checks since the last arrival, and the recent peak of that. */
  #quiet = 0;
  #usualQuiet = 0;

  /**
   * @param {Bridge} bridge
   * @param {Receiver} receiver
   */
  constructor(bridge, receiver) {
    this.#bridge = bridge;
    this.#receiver = receiver;
    this.#mayAttempt = bridge.options.webRTC;
    if (this.#mayAttempt) this.#startAttempt(PATIENCE, bridge.spare);
    bridge.spare = undefined;
    // A first join has one try. A resume does better with a new socket than with TCP's growing waits.
    if (!bridge.hasDialled) this.answerWithin = SIGNAL_WITHIN;
    bridge.hasDialled = true;
    queueMicrotask(() => this.#check());
  }

  transport() {
    return this.#transport;
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  sendDatagram(bytes) {
    this.#carrier?.sendDatagram(bytes);
  }

  /** @param {string} text */
  sendMessage(text) {
    if (this.#carrier) this.#carrier.sendMessage(text);
    else this.#unsent.push(text);
  }

  close() {
    if (this.#state !== "open") return;
    this.#stop("closed");
    this.#attempt?.cancel();
    this.#carrier?.close();
  }

  /** @param {"replaced" | "closed"} state */
  #stop(state) {
    this.#state = state;
    clearInterval(this.#timer);
  }

  /** @type {(patience: number, spare?: Attempt) => void} */
  #startAttempt(patience, spare) {
    this.#attempt = spare ?? new Attempt(this.#bridge.dialSocket, this.#bridge.url, patience);
    this.#attempt.changed = () => this.#check();
    this.#attemptedAt = performance.now();
  }

  #tick() {
    this.#quiet++;
    this.#check();
  }

  #check() {
    if (this.#state !== "open") return;
    if (this.#attempt?.state === "declined") this.#mayAttempt = false;
    if (!this.#carrier) this.#choose();
    else if (this.#transport === "webrtc") this.#watchPeer();
    else this.#seekPeer();
  }

  /** Takes the peer if it opens, and else the WebSocket if that is allowed. */
  #choose() {
    const attempt = this.#attempt;
    if (attempt?.state === "signalling") return;
    this.answerWithin = performance.now() - this.#dialledAt + ANSWER_WITHIN;
    if (attempt?.state === "connecting") return;
    if (attempt?.state === "refused") return this.#fail(attempt.explain);
    if (attempt?.state === "open") {
      this.#attempt = undefined;
      this.#bridge.hasWorked = true;
      this.silence = PEER_SILENCE;
      return this.#carry("webrtc", (receiver) => attempt.take(receiver));
    }
    const consent = this.#bridge.consent();
    // With nobody to ask, a client that has played on WebRTC takes its failure for an outage.
    const waitsForPeer = this.#bridge.options.consent === false && this.#bridge.hasWorked && this.#mayAttempt;
    if (consent === true) this.#carry("websocket", this.#bridge.dialSocket);
    else if (!consent && !waitsForPeer)
      this.#fail((receiver) => receiver.message(JSON.stringify({ bye: UNENCRYPTED })));
    else if (attempt?.state === "failed" && performance.now() - this.#attemptedAt > PATIENCE)
      this.#startAttempt(PATIENCE);
  }

  /** @type {(transport: string, open: (receiver: Receiver) => Link) => void} */
  #carry(transport, open) {
    this.#transport = transport;
    this.#bridge.options.chosen(transport === "webrtc" || this.#bridge.url.protocol === "wss:");
    this.#quiet = 0;
    const heard = () => {
      this.#usualQuiet = Math.max(this.#quiet, 0.9 * this.#usualQuiet);
      this.#quiet = 0;
    };
    this.#carrier = open({
      datagram: (bytes) => {
        heard();
        this.#seated = true;
        if (this.#state === "open") this.#receiver.datagram(bytes);
      },
      message: (text) => {
        heard();
        if (this.#state === "open") this.#receiver.message(text);
      },
      closed: (why) => this.#fail((receiver) => receiver.closed(why)),
    });
    for (const text of this.#unsent.splice(0)) this.#carrier.sendMessage(text);
  }

  /** When the peer falls silent, an attempt tells an outage from a changed address or blocked UDP. */
  #watchPeer() {
    const attempt = this.#attempt;
    if (!this.#seated || this.#quiet <= QUIET_CHECKS + 2 * this.#usualQuiet) {
      attempt?.cancel();
      this.#attempt = undefined;
    } else if (!attempt) {
      this.#startAttempt(SHORT_PATIENCE);
    } else if (attempt.state === "open" || attempt.state === "blocked") {
      this.#handOver();
    }
  }

  /** On the WebSocket, tries WebRTC again now and then. */
  #seekPeer() {
    if (!this.#mayAttempt || !this.#seated) return;
    if (this.#attempt?.state === "open") {
      this.#handOver();
    } else if (performance.now() - this.#attemptedAt >= this.#retry) {
      this.#retry = Math.min(2 * this.#retry, LAST_RETRY);
      this.#startAttempt(PATIENCE);
    }
  }

  /** Ends this link, so that the client dials again, and leaves the attempt to that dial. */
  #handOver() {
    this.#stop("replaced");
    this.#bridge.spare = this.#attempt;
    setTimeout(() => this.#carrier?.close(), LINGER); // so that the host sees a resume, and no absence
    this.#receiver.closed();
  }

  /** @param {(receiver: Receiver) => void} explain */
  #fail(explain) {
    if (this.#state !== "open") return;
    this.close();
    explain(this.#receiver);
  }
}
