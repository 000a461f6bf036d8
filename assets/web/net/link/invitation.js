// Reaches a host through a hub. The hub passes descriptions and candidates; the game then runs on WebRTC data channels,
// directly or by the hub's relay. docs/hub.md has the protocol. Times here are in ms.
//
//   import { connect } from "./net/index.js";
//   import { invitation } from "./net/link/invitation.js";
//
//   const client = connect("https://hub.example.com/7K3M-9XPD-4RTW", { dialer: invitation });

import { Peer } from "./peer.js";
import { pool } from "./pool.js";
import { webSocket } from "./socket.js";

/** @import {Dialer, Link, Receiver} from "./link.js" */
/** @import {Ask} from "./pool.js" */

/**
 * What the hub sends. One field is set.
 * @typedef {object} Signal
 * @property {{relay: {host?: string, port?: number, username: string, password: string}, host?: string}} [start]
 * @property {{sdp: string}} [description]
 * @property {string} [candidate]
 * @property {string} [problem] that the host has met
 * @property {{code: string, text: string}} [bye]
 */

const VERSION = "2";
/** How long the hub has to take the connection. */
const HUB_WITHIN = 4000;
/** How long the channels have to open, from the start. A relay by TCP on a lossy link needs most of it. */
const OPEN_WITHIN = 11_000;
/** How long the client waits for its welcome. Opening fails sooner, and says why. */
const ANSWER_WITHIN = 14_000;
/** How long a direct path still has once the host has said that it gets no relay. */
const LAST_CHANCE = 1500;
/** How often the browser is asked which path it uses. */
const PATH_EVERY = 1000;

/**
 * Returns the dialer of an invitation, for the option of connect by that name.
 * @type {(url: URL) => Dialer}
 */
export function invitation(url) {
  /** @type {Ask} */
  const ask = (receiver, wish, placed) => {
    const call = new Call(url, receiver, wish, placed);
    return {
      answerWithin: ANSWER_WITHIN,
      transport: () => "webrtc",
      path: () => call.path,
      sendDatagram: (bytes) => call.peer?.sendDatagram(bytes),
      sendMessage: (text) => call.sendMessage(text),
      close: () => call.close(),
    };
  };
  return /\/play$/i.test(url.pathname) ? pool(ask, ANSWER_WITHIN) : (receiver) => ask(receiver, {}, () => {});
}

/** One attempt to reach the host, and the connection that comes of it. */
class Call {
  /** @type {Peer | undefined} */
  peer;
  path = "direct";
  #receiver;
  #placed;
  #hub;
  /** @type {Link} */
  #socket;
  /**
   * Messages that wait for the channels, or null once those are open.
   * @type {string[] | null}
   */
  #unsent = [];
  #closed = false;
  /** The hub's messages are handled one after the other. */
  #handled = Promise.resolve();
  /** @type {number[]} */
  #timers = [];

  // What has been learnt, to explain a failure.
  #relay = "";
  #answered = false;
  /** The types of this end's candidates. @type {Set<string>} */
  #found = new Set();
  /** @type {Set<string>} */
  #hostProblems = new Set();

  /**
   * @param {URL} url with the scheme ws or wss
   * @param {Receiver} receiver
   * @param {Record<string, string>} wish what to ask of a pool
   * @param {(host: string) => void} placed
   */
  constructor(url, receiver, wish, placed) {
    this.#placed = placed;
    this.#receiver = receiver;
    this.#hub = new URL(".", url);
    const route = new URL("hub/join", url);
    for (const [name, value] of Object.entries({ region: url.searchParams.get("region"), ...wish })) {
      if (value) route.searchParams.set(name, value);
    }
    route.searchParams.set("code", url.pathname.slice(this.#hub.pathname.length).replaceAll("%20", ""));
    route.searchParams.set("version", VERSION);

    this.#socket = webSocket(route)({
      datagram() {},
      message: (text) => this.#inTurn(() => this.#handle(JSON.parse(text))),
      // Once the host has answered, the candidates that have come may be enough.
      closed: (why) => this.#inTurn(() => (why ? this.#fail(why) : this.#answered || this.#giveUp())),
    });
    this.#after(HUB_WITHIN, () => this.#relay || this.#giveUp());
    this.#after(OPEN_WITHIN, () => this.#giveUp());
  }

  /** @param {string} text */
  sendMessage(text) {
    if (this.#unsent) this.#unsent.push(text);
    else this.peer?.sendMessage(text);
  }

  close() {
    this.#closed = true;
    this.#leaveHub();
    this.peer?.close();
  }

  /** @param {() => unknown} work */
  #inTurn(work) {
    this.#handled = this.#handled
      .then(async () => void (this.#closed || (await work())))
      .catch((error) => this.#fail(`this browser cannot make the connection (${error.message})`));
  }

  /** @param {Signal} signal */
  async #handle({ start, description, candidate, problem, bye }) {
    if (start?.host) this.#placed(start.host);
    if (start && !this.peer) await this.#offer(start.relay);
    if (description) {
      await this.peer?.accept(description.sdp);
      this.#answered = true;
    }
    if (candidate) await this.peer?.addCandidate(candidate);
    if (problem) this.#hostProblems.add(problem);
    if (problem && problem !== "no-udp") this.#after(LAST_CHANCE, () => this.#giveUp());
    // What the pool says of seats and rooms is final, as it would be from a host.
    if (bye?.code === "full" || bye?.code === "no-room")
      this.#receiver.message(JSON.stringify({ bye: { ...bye, ofHub: true } }));
    else if (bye && this.#unsent) this.#fail(bye.text);
  }

  /** @param {NonNullable<Signal["start"]>["relay"]} ticket */
  async #offer({ host, port, username, password }) {
    const hub = this.#hub;
    const name = host?.includes(":") ? `[${host}]` : host || hub.hostname;
    this.#relay = `${name}:${port || hub.port || (hub.protocol === "wss:" ? 443 : 80)}`;
    const turn = ["udp", "tcp"].map((transport) => `turn:${this.#relay}?transport=${transport}`);
    this.peer = new Peer({
      iceServers: [{ urls: `stun:${this.#relay}` }, { urls: turn, username, credential: password }],
      candidate: (candidate) => this.#inTurn(() => this.#sendCandidate(candidate)),
      receiver: { ...this.#receiver, closed: () => (this.#unsent ? this.#giveUp() : this.#fail()) },
      opened: () => this.#open(),
    });
    this.#send({ description: { sdp: await this.peer.offer() } });
  }

  /** @param {string} candidate */
  #sendCandidate(candidate) {
    const type = / udp .* typ (\w+)/i.exec(candidate)?.[1];
    if (!type) return; // the host has no use for TCP candidates
    this.#found.add(type);
    this.#send({ candidate });
  }

  /** @param {object} signal */
  #send(signal) {
    this.#socket.sendMessage(JSON.stringify(signal));
  }

  #open() {
    if (this.#closed) return;
    this.#leaveHub();
    for (const text of this.#unsent ?? []) this.peer?.sendMessage(text);
    this.#unsent = null;
    this.#watchPath();
  }

  async #watchPath() {
    const relayed = await this.peer?.relayed();
    if (relayed !== undefined) this.path = relayed ? "relay" : "direct";
    if (!this.#closed) this.#after(PATH_EVERY, () => this.#watchPath());
  }

  /** @type {(delay: number, work: () => void) => void} */
  #after(delay, work) {
    const timer = setTimeout(() => {
      this.#timers = this.#timers.filter((other) => other !== timer);
      work();
    }, delay);
    this.#timers.push(timer);
  }

  #leaveHub() {
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
    this.#socket.close();
  }

  /** Fails with what was tried and what happened, unless the channels have opened. */
  #giveUp() {
    if (!this.#unsent) return;
    if (!this.#relay) this.#fail(`the hub ${this.#hub.host} is unreachable`);
    else if (!this.#answered) this.#fail("the hub knows the code, but its host does not answer");
    else this.#fail(explain(this.#found, this.#hostProblems, this.#relay));
  }

  /** @param {string} [why] */
  #fail(why) {
    if (this.#closed) return;
    this.close();
    this.#receiver.closed(why);
  }
}

/**
 * Says why no path was found, in the words of netcode/hub/internal/traverse.
 * @param {Set<string>} found the types of this end's candidates
 * @param {Set<string>} host the host's problems
 * @param {string} relay
 */
function explain(found, host, relay) {
  let direct = "no direct path leads through the two routers";
  if (!found.has("srflx") && host.has("no-udp")) direct = "UDP is blocked at both ends, or at the hub";
  else if (!found.has("srflx")) direct = "UDP is blocked on your network";
  else if (host.has("no-udp")) direct = "UDP is blocked on the host's network";
  let relayed = `the hub's relay at ${relay} carried nothing`;
  if (host.has("relay-full")) relayed = "the hub's relay is full";
  else if (!found.has("relay")) relayed = `you cannot reach the hub's relay at ${relay}`;
  else if (host.has("relay-unreachable")) relayed = "the host cannot reach the hub's relay";
  return `the host answered, but ${direct}, and ${relayed}`;
}
