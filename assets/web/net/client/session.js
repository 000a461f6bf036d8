// Keeps a player's seat over any number of connections. A broken connection is replaced, not mended.

import { nowhere } from "../link/link.js";
import { isChunk } from "../stream/receiver.js";
import { parseMessage } from "../wire/message.js";
import { byteLength, MS, SECOND, VERSION } from "../wire/wire.js";
import { Messages } from "./messages.js";
import { FOLLOW_WITHIN, Succession } from "./succession.js";

/**
 * @import {Dialer, Link} from "../link/link.js"
 * @import {Request} from "../stream/commands.js"
 * @import {Heir, Refusal, Welcome} from "../wire/message.js"
 * @import {JoinOptions} from "./machine.js"
 * @import {View} from "./view.js"
 */

/** How long a host may take to answer a hello. */
const ANSWER_WITHIN = 4500 * MS;
/** How long after two missing snapshots a link is given up. */
const SILENCE = 2 * SECOND;
/** The least time between two dials. */
const RETRY_AFTER = 500 * MS;
/** How long the client tries to get its seat back, or to get one from a host that says "try again". */
const SEAT_WAITS = 40 * SECOND;

const LOST = { code: "lost", text: "the connection to the host was lost" };
const HOST_LEFT = { code: "shutdown", text: "the host left" };
const HEIR_GONE = { code: "shutdown", text: "the host left, and nobody could take over" };
const LEFT_BEHIND = { code: "shutdown", text: "the game has changed its host twice while you were away; join it anew" };

/**
 * The ways to the host, and to an heir. follow is also given the heir on whose machine the host now is, if any.
 * @typedef {{dial: Dialer, follow?: (heir: Heir, host: Heir | null) => Dialer}} Ways
 */

export class Session {
  /**
   * Why it has ended.
   * @type {Refusal | null}
   */
  error = null;
  /** What carries the snapshots, or last did. */
  transport = "websocket";
  path = "direct";
  messages;
  succession = new Succession();

  /** @type {"waiting" | "dialing" | "seated" | "ended"} */
  #state = "waiting";
  #options;
  #view;
  /** The way to the present host, and the last heir that was on a machine of its own. */
  #dialer;
  /** @type {Heir | null} */
  #host = null;
  /** The way to the heir, once that has been needed. @type {Dialer | undefined} */
  #toHeir;
  /**
   * While dialing or seated.
   * @type {Link | null}
   */
  #link = null;
  #dialledAt = 0;
  #retryAt = 0;
  #steppedAt = 0;
  #heardAt = 0;
  /** When to stop trying, and the reason to give then. */
  #giveUp = { at: Infinity, why: LOST };
  /** The present silence has been excused once, because the page was frozen. */
  #excused = false;

  /**
   * @param {JoinOptions & Ways & {now: () => number, arrived: () => void}} options
   *   arrived is called after each arrival, and when the link ends.
   * @param {View} view
   */
  constructor(options, view) {
    this.#options = options;
    this.#view = view;
    this.#dialer = options.dial;
    this.messages = new Messages(options.token ?? "", view.events);
  }

  /**
   * Dials, sends or gives up, if that is due.
   * @param {number} now
   */
  step(now) {
    if (this.#state === "ended") return;
    if (this.#state === "seated") {
      if (this.#isSilent(now)) this.#drop(now);
      else this.#flush(now);
    } else if (now > this.#giveUp.at) {
      this.#end(this.#giveUp.why);
    } else if (this.#state === "dialing") {
      if (now - this.#dialledAt >= Math.max(ANSWER_WITHIN, (this.#link?.answerWithin ?? 0) * MS)) this.#drop(now);
    } else if (now >= this.#retryAt && !this.succession.hostGone) {
      this.#dial(now);
    }
    if (!this.error && this.#state !== "seated") this.succession.seek(now, (heir) => this.#knock(heir));
    this.#steppedAt = now;
  }

  /**
   * Notes a sign of life.
   * @param {number} now
   */
  #heard(now) {
    this.#heardAt = now;
    this.#excused = false;
    this.transport = this.#link?.transport?.() ?? this.transport;
    this.path = this.#link?.path?.() ?? this.path;
  }

  /**
   * Sends a command or a request, or keeps it until there is a seat. It throws if it can do neither.
   * @type {(now: number, type: string, value: object, request?: Request) => void}
   */
  send(now, type, value, request) {
    if (this.error) throw new Error(this.error.text);
    const { epoch, seen } = this.#view.aim(now);
    const command = { type, value, epoch, seen: seen || undefined };
    this.messages.add(now, command, request);
    if (this.#state === "seated") this.#flush(now);
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  sendDatagram(bytes) {
    this.#view.monitor.counts.bytesOut += bytes.length;
    this.#link?.sendDatagram(bytes);
  }

  /**
   * Says goodbye, and ends the session.
   * @param {Refusal} reason
   */
  quit(reason) {
    this.#sendMessage(JSON.stringify({ bye: { code: "quit", text: "" } }));
    this.#end(reason);
  }

  /** @param {number} now */
  #isSilent(now) {
    // After the page was frozen, timers run before the arrivals that have waited.
    if (!this.#excused && now - this.#steppedAt > SILENCE) {
      this.#heardAt = Math.max(this.#heardAt, now - SILENCE / 2);
      this.#excused = true;
    }
    const interval = Math.trunc(SECOND / (this.#view.welcome?.rate ?? 1));
    return now - this.#heardAt > Math.max(SILENCE, (this.#link?.silence ?? 0) * MS) + 2 * interval;
  }

  /** @param {number} now */
  #flush(now) {
    for (const text of this.messages.due(now, this.#view.isDrawing(now))) this.#sendMessage(text);
  }

  /** @param {string} text */
  #sendMessage(text) {
    if (!this.#link) return;
    this.#view.monitor.counts.bytesOut += byteLength(text);
    this.#link.sendMessage(text);
  }

  /** @param {number} now */
  #dial(now) {
    this.#state = "dialing";
    this.#link = this.#open(this.#dialer);
    this.#dialledAt = now;
    this.#sendMessage(this.#hello(this.messages.secret));
  }

  /** @param {Heir} heir */
  #knock(heir) {
    const link = this.#open(this.#wayTo(heir));
    link.sendMessage(this.#hello(""));
    return link;
  }

  /** @param {Heir} heir */
  #wayTo(heir) {
    this.#toHeir ??= this.#options.follow?.(heir, this.#host) ?? nowhere;
    return this.#toHeir;
  }

  /** @param {Dialer} dial */
  #open(dial) {
    const view = this.#view;
    /** @type {(size: number, asHost: (now: number) => void, asHeir?: (now: number) => void) => void} */
    const arrive = (size, asHost, asHeir) => {
      const handle = link === this.#link ? asHost : link === this.succession.knock && asHeir;
      if (!handle) return; // it has been replaced
      view.monitor.counts.bytesIn += size;
      handle(this.#options.now());
      this.#options.arrived();
    };
    /** @type {Link} */
    const link = dial(
      {
        datagram: (bytes) => arrive(bytes.length, (at) => this.#receiveDatagram(at, bytes)),
        message: (text) =>
          arrive(
            byteLength(text),
            (at) => this.#receive(at, text),
            (at) => this.#readKnock(at, text),
          ),
        closed: (why) =>
          arrive(
            0,
            (at) => this.#drop(at, undefined, why),
            () => this.succession.stopKnocking(),
          ),
      },
      () => view.settings.link,
    );
    return link;
  }

  /** @param {string} token */
  #hello(token) {
    const { name, password, joinData: data, spectate } = this.#options;
    const { welcome } = this.#view;
    const room = welcome?.spectator ? welcome.room : this.#options.room;
    const ticket = this.succession.heir?.ticket; // the host's invitation may lead to the heir by now
    const members = Object.entries({ version: VERSION, name, room, password, token, data, spectate, ticket });
    const hello = { ...Object.fromEntries(members.filter(([, value]) => value)), received: this.messages.received };
    return JSON.stringify({ hello });
  }

  /**
   * Takes the heir's answer.
   * @type {(now: number, text: string) => void}
   */
  #readKnock(now, text) {
    const { succession } = this;
    /** @type {ReturnType<typeof parseMessage>} */
    let answer = {};
    try {
      answer = parseMessage(text);
    } catch {} // it counts as no answer
    const { welcome, bye } = answer;
    if (welcome) {
      this.#hangUp();
      [this.#link, succession.knock] = [succession.knock, null];
      this.#welcomed(now, welcome);
    } else if (!bye || this.#isTemporary(bye) || (bye.code === "shutdown" && !succession.hostGone)) {
      succession.stopKnocking();
    } else {
      this.#end(bye.code === "handover" ? LEFT_BEHIND : bye);
    }
  }

  /** @type {(now: number, bytes: Uint8Array) => void} */
  #receiveDatagram(now, bytes) {
    if (this.#view.datagram(now, bytes, this.#link?.transport?.() ?? this.transport)) this.#heard(now);
  }

  /** @type {(now: number, text: string) => void} */
  #receive(now, text) {
    try {
      this.#read(now, text);
    } catch (cause) {
      const how = cause instanceof Error ? cause.message : cause;
      this.#drop(now, { code: "protocol", text: `the host broke the protocol: ${how}` });
    }
  }

  /**
   * It throws if the host has broken the protocol.
   * @type {(now: number, text: string) => void}
   */
  #read(now, text) {
    const seated = this.#state === "seated";
    if (seated && isChunk(text)) {
      this.#heard(now);
      this.messages.read(text, (item) => this.#view.message(now, item));
      return;
    }
    const { bye, welcome, flow, succession } = parseMessage(text);
    if (bye) this.#drop(now, bye);
    else if (welcome && seated) throw new Error("its welcome makes no sense");
    else if (welcome) this.#welcomed(now, welcome);
    else if (!seated) throw new Error("a message came before the welcome");
    else if (flow) this.#view.feed?.setFlow(flow);
    else if (succession)
      [this.succession.heir, this.#toHeir] = [succession.heir.key ? succession.heir : null, undefined];
  }

  /** @type {(now: number, welcome: Welcome) => void} */
  #welcomed(now, welcome) {
    const heir = this.succession.welcomed(welcome);
    if (heir) {
      this.#dialer = this.#wayTo(heir);
      this.#host = heir.address.startsWith(":") ? this.#host : heir;
      this.messages.secret = heir.ticket;
      if (welcome.resumed) this.messages.commands.handedOver(welcome.taken);
    }
    this.#state = "seated";
    this.#heard(now);
    this.#view.welcomed(now, welcome);
    this.messages.welcomed(now, welcome);
    this.#flush(now);
  }

  /**
   * Gives up the link. Another follows, unless the refusal is final or a newcomer has found no host.
   * @type {(now: number, refusal?: Refusal, why?: string) => void}
   */
  #drop(now, refusal, why = "no answer from the host: check that it is running") {
    if (this.#state === "seated") {
      // If the page was frozen, the wait for the seat starts only now.
      this.#giveUp = { at: Math.max(this.#heardAt, now - SILENCE) + SEAT_WAITS, why: LOST };
    }
    this.#hangUp();
    this.#retryAt = Math.max(now, this.#dialledAt + RETRY_AFTER);
    if (refusal?.code === "handover") this.#leaveHost(now);
    else if (refusal && !this.#isTemporary(refusal)) this.#end(refusal);
    else if (this.#giveUp.at < Infinity) return;
    else if (refusal) this.#giveUp = { at: now + SEAT_WAITS, why: refusal };
    else this.#end({ code: "no-answer", text: why });
  }

  /**
   * Reports whether a refusal means "try again". To a newcomer "busy" may mean too many wrong passwords, which the
   * player should hear at once.
   * @param {Refusal} refusal
   */
  #isTemporary({ code }) {
    return code === "timeout" || (["busy", "standby"].includes(code) && !!this.messages.secret);
  }

  /**
   * Stops dialling a host that has gone for good.
   * @param {number} now
   */
  #leaveHost(now) {
    if (!this.succession.heir) return this.#end(HOST_LEFT);
    this.succession.hostGone = true;
    this.#giveUp = { at: now + FOLLOW_WITHIN, why: HEIR_GONE };
  }

  #hangUp() {
    this.#link?.close();
    this.#link = null;
    this.#state = "waiting";
    this.messages.hungUp();
    this.#view.feed = null;
  }

  /**
   * Ends it for good. An earlier reason stands.
   * @param {Refusal} reason
   */
  #end(reason) {
    this.error ??= reason;
    this.#hangUp();
    this.succession.stopKnocking();
    this.#state = "ended";
    this.messages.commands.end(this.error.text);
  }
}
