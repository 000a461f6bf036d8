// Moves the datagrams of a WebSocket link to a WebRTC data channel while that works, and back when it does not.
// Messages, signalling included, stay on the WebSocket. docs/transport.md has the protocol. Times here are in ms.

import { Path } from "./path.js";
import { Peer } from "./peer.js";

/** @import {Dialer, Link, Receiver} from "./link.js" */

/** In a hello and in its welcome, it lets the client send offers. */
const FEATURE = "webrtc";
/** Tells signals from the game's messages, which are then not parsed twice. */
const SIGNAL_PREFIX = '{"webrtc":';

/** The period of heartbeats' and deadlines' checks. */
const CHECK_EVERY = 100;
/** Ends a peer that has not worked for so long. A handshake at 20% loss can take 8 s. */
const GIVE_UP_AFTER = 15_000;
// The time from one offer to the next doubles while no peer works.
const FIRST_RETRY = GIVE_UP_AFTER;
const LAST_RETRY = 120_000;

/**
 * Wraps the dialer of the WebSocket at url.
 * @type {(dial: Dialer, url: URL) => Dialer}
 */
export function upgrade(dial, url) {
  return (receiver, conditions) => {
    let welcomed = false;
    const socket = dial(
      {
        ...receiver,
        message(text) {
          if (text.startsWith(SIGNAL_PREFIX)) return channel.accept(parse(text)?.webrtc);
          const welcome = welcomed ? null : parse(text)?.welcome;
          welcomed ||= !!welcome;
          if (Array.isArray(welcome?.features) && welcome.features.includes(FEATURE)) channel.start();
          receiver.message(text);
        },
      },
      conditions,
    );
    const channel = new Channel(socket, receiver, url);
    return {
      features: [FEATURE],
      transport: () => (channel.works() ? "webrtc" : "websocket"),
      sendDatagram: (bytes) => (channel.works() ? channel.send(bytes) : socket.sendDatagram(bytes)),
      sendMessage: socket.sendMessage,
      close() {
        socket.close();
        channel.stop();
      },
    };
  };
}

/**
 * Returns null for what is not JSON.
 * @param {string} text
 */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Keeps trying to have a data channel that works. Whatever fails here, the WebSocket goes on. */
class Channel {
  #socket;
  #receiver;
  #url;
  /** @type {Peer | null} */
  #peer = null;
  #path = new Path();
  /** Counts offers from 1. An answer repeats it. */
  #offerId = 0;
  /** Or when the peer was made. */
  #workedAt = 0;
  #retryAt = 0;
  #retry = FIRST_RETRY;
  #timer = 0;

  /**
   * @param {Link} socket
   * @param {Receiver} receiver
   * @param {URL} url
   */
  constructor(socket, receiver, url) {
    this.#socket = socket;
    this.#receiver = receiver;
    this.#url = url;
  }

  start() {
    this.#timer = setInterval(() => this.#check(), CHECK_EVERY);
    this.#check();
  }

  stop() {
    clearInterval(this.#timer);
    this.#dropPeer();
  }

  works() {
    return !!this.#peer && this.#path.works(performance.now());
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  send(bytes) {
    this.#path.sentAt = this.#workedAt = performance.now();
    this.#peer?.sendDatagram(bytes);
  }

  /**
   * Takes a signal. Any but the answer to the last offer only keeps the WebSocket alive.
   * @param {{id?: number, answer: string, candidates?: string[]} | null} [signal]
   */
  accept(signal) {
    const peer = this.#peer;
    if (signal?.id === this.#offerId) peer?.accept(signal.answer, signal.candidates).catch(() => this.#dropPeer(peer));
  }

  #check() {
    const now = performance.now();
    if (this.works()) {
      this.#workedAt = now;
      this.#retry = FIRST_RETRY;
    }
    if (now - this.#workedAt > GIVE_UP_AFTER) this.#dropPeer();
    if (!this.#peer && now >= this.#retryAt) this.#offer(now);
    this.#sendHeartbeat();
  }

  #sendHeartbeat() {
    const heartbeat = this.#path.heartbeat(performance.now());
    if (heartbeat) this.#peer?.sendDatagram(heartbeat);
  }

  /** @param {number} now */
  async #offer(now) {
    this.#workedAt = now;
    this.#retryAt = now + this.#retry;
    this.#retry = Math.min(2 * this.#retry, LAST_RETRY);
    const id = ++this.#offerId;
    const path = new Path();
    this.#path = path;
    /** @type {Peer | null} */
    let peer = null;
    try {
      peer = new Peer({
        datagram: (bytes) => {
          if (path.received(performance.now(), bytes)) this.#receiver.datagram(bytes);
          this.#sendHeartbeat(); // a hidden tab's timers sleep
        },
        failed: () => this.#dropPeer(peer),
      });
      this.#peer = peer;
      const offer = await peer.offer();
      const host = this.#url.hostname.replace(/^\[|\]$/g, ""); // an IPv6 address has brackets
      this.#socket.sendMessage(JSON.stringify({ webrtc: { id, offer, host, port: Number(this.#url.port) } }));
    } catch {
      this.#dropPeer(peer);
    }
  }

  /** Closes a peer, by default the present one. */
  #dropPeer(peer = this.#peer) {
    peer?.close();
    if (peer === this.#peer) this.#peer = null;
  }
}
