// The client as a state machine. It has no socket, timer or clock of its own, so tests can give it exactly what
// the Go client was given, and expect the same of it.

import { Monitor } from "../diagnose/monitor.js";
import { report } from "../diagnose/totals.js";
import { AutoDelay } from "../timeline/autodelay.js";
import { CARRY_ON, Clock } from "../timeline/clock.js";
import { parseMessage } from "../wire/message.js";
import { MS, SECOND, tickTime, VERSION } from "../wire/wire.js";
import { CommandQueue } from "./commands.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { EventQueue, MAX_EVENT_BYTES } from "./events.js";
import { Feed } from "./feed.js";
import { DEFAULT_SETTINGS, MAX_DELAY, tuned } from "./settings.js";

/**
 * @import {Dialer} from "../link/link.js"
 * @import {Entity} from "../timeline/view.js"
 * @import {Json, Refusal, Welcome} from "../wire/message.js"
 * @import {Input} from "./controls.js"
 * @import {GameEvent} from "./events.js"
 * @import {Move} from "./predict.js"
 * @import {Tuning} from "./settings.js"
 * @import {Picture} from "./feed.js"
 */

/**
 * @typedef {object} JoinOptions
 * @property {string} [name] The player's name. The host may change it.
 * @property {string} [room] The room to enter. Without one the host picks.
 * @property {string} [password]
 * @property {string} [joinData] For the host's admission hook, such as a login token. Use wss to keep it secret.
 * @property {boolean} [spectate] Asks to watch, without a seat.
 * @property {string} [token] The token of a seat to resume, as after a reload.
 * @property {Move} [move] With it, the own avatar is predicted.
 * @property {Tuning} [settings]
 */

/**
 * What to draw. It and all in it are reused by the next frame.
 * @typedef {object} Frame
 * @property {"connecting" | "playing" | "reconnecting" | "ended"} state
 * @property {number} time The render time: the server time that the entities show, in ms.
 * @property {boolean} starved No snapshot lies ahead, so the entities are guessed or stand still.
 * @property {Json} setup What the rules set the scene up with, or null.
 * @property {number} loading The share of the next scene's set-up that has arrived, or 0 unless a big one is under way.
 * @property {Entity[]} entities By ascending id.
 * @property {GameEvent[]} events Those that the render time has reached since the last frame.
 * @property {number} eventsDropped How many are missing before those. While no frames are drawn, 4 MB of them wait.
 * @property {number} player The own player's number.
 * @property {number} own The id of the own avatar, or 0.
 * @property {boolean} predicted The own avatar is drawn ahead of the others.
 */

/** How often to step while there are no inputs to send. */
const IDLE_STEP = 100 * MS;
/** The time without a frame after which there is taken to be no screen. */
const NOT_DRAWING = SECOND;

export class Machine {
  /** Change them with tune. */
  settings = DEFAULT_SETTINGS;
  /** Resumes the seat, also in another client. It is a secret. */
  token = "";
  /**
   * The host's latest welcome, with the player's name and room.
   * @type {Welcome | null}
   */
  welcome = null;

  #options;
  #connection;
  /**
   * Null between connections.
   * @type {Feed | null}
   */
  #feed = null;
  #clock = new Clock();
  #autoDelay = new AutoDelay();
  #controls = new Controls();
  #commands = new CommandQueue();
  #events = new EventQueue();
  #monitor = new Monitor();
  #dropNext = false;
  /** If not, the delay is the default for the host's tick rate. */
  #delayChosen = false;
  /** @type {Refusal | null} */
  #moveError = null;

  /**
   * The last one drawn. It stays on screen between connections.
   * @type {Picture | null}
   */
  #picture = null;
  #render = 0;
  /** @type {number | null} */
  #drawnAt = null;
  /** @type {Frame} */
  #frame = {
    state: "connecting",
    time: 0,
    starved: false,
    setup: null,
    loading: 0,
    entities: [],
    events: [],
    eventsDropped: 0,
    player: 0,
    own: 0,
    predicted: false,
  };

  /** @param {JoinOptions & {dial: Dialer, now: () => number}} options now is a monotonic clock, in ms. */
  constructor(options) {
    const { name, room, password, joinData: data, spectate } = options;
    this.#options = options;
    this.token = options.token ?? "";
    this.tune(options.settings ?? {});
    this.#connection = new Connection(
      options.dial,
      {
        now: () => this.#now(),
        conditions: () => this.settings.link,
        hello: () => ({
          version: VERSION,
          name,
          room,
          password,
          token: this.token,
          data,
          spectate,
        }),
        datagram: (now, bytes) => this.#receiveDatagram(now, bytes),
        message: (now, text, size) => this.#receiveMessage(now, text, size),
        arrived: () => this.step(), // which keeps the seat while a hidden tab's timers sleep
        hungUp: () => {
          this.#feed = null;
        },
      },
      this.#monitor.counts,
    );
  }

  /** Why the client has ended, or null. The code is the host's, or "no-answer", "lost", "protocol" or "closed". */
  get error() {
    return this.#connection.error;
  }

  /**
   * The client's latest place on its host. If resumed is false after a reconnection, the player has joined anew.
   * @returns {{room: string, name: string, resumed: boolean, spectator: boolean}}
   */
  get seat() {
    const { room = "", name = "", resumed = false, spectator = false } = this.welcome ?? {};
    return { room, name, resumed, spectator };
  }

  /**
   * Changes settings. It throws a RangeError, and changes nothing, if one is out of range.
   * @param {Tuning} changes
   */
  tune(changes) {
    this.settings = tuned(this.settings, changes, this.welcome?.tickRate);
    if ("delay" in changes) this.#delayChosen = !!changes.delay;
  }

  /** Does what is due, and returns the ms until it should be called again. */
  step() {
    const now = this.#now();
    if (this.#moveError) this.#quit(this.#moveError);
    this.#connection.step(now);
    if (!this.#feed) return IDLE_STEP / MS;
    for (const packet of this.#feed.inputPackets(now)) this.#connection.sendDatagram(packet);
    return Math.max(this.#feed.inputs.nextPacketAt() - now, 0) / MS;
  }

  /**
   * Gives the controls as they are now. Call it in each frame: after 200 ms without a call they count as released.
   * @param {Input} input
   */
  setInput(input) {
    const now = this.#now();
    this.#feed?.makeInputs(now);
    this.#controls.set(now, input, Math.trunc(this.#render / MS), this.#epochSeen(now));
  }

  /**
   * Sends a command to the rules, reliably, or keeps it until there is a seat. It throws if the client has ended,
   * or past 4096 bytes or 20 commands a second.
   * @param {string} type The name of its Go type.
   * @param {object} value
   */
  send(type, value) {
    if (this.error) throw new Error(this.error.text);
    const seen = Math.trunc(this.#render / MS) || undefined;
    const command = { type, value, epoch: this.#epochSeen(this.#now()), seen };
    this.#commands.add(this.#now(), JSON.stringify({ command }));
    this.#sendCommands();
  }

  /** Returns what to draw now. Call it once for each picture: it hands out each event once. */
  frame() {
    const now = this.#now();
    const frame = this.#frame;
    frame.events.length = frame.eventsDropped = 0;
    frame.starved = !!this.#picture;
    const live = this.#draw(now);
    const picture = this.#picture;
    if (this.error) {
      this.#events.expedite(); // last words, such as why the game ended
      this.#events.deliver(frame, 0, 0);
    } else if (picture) {
      this.#monitor.drew(now, picture, frame.starved, live ? this.#feed?.drawer : undefined);
    }
    frame.state = this.error ? "ended" : live ? "playing" : picture ? "reconnecting" : "connecting";
    frame.time = this.#render / MS;
    frame.setup = picture?.setup ?? null;
    frame.loading = this.#feed?.pieces.progress() ?? 0;
    frame.own = picture?.own ?? 0;
    frame.predicted = picture?.predicted ?? false;
    frame.player = this.welcome?.player ?? 0;
    if (picture) picture.view.toEntities(frame.entities);
    else frame.entities.length = 0;
    return frame;
  }

  /** Returns all that the client knows of its link and its picture, as a value that the caller owns. */
  stats() {
    const state = { delay: this.#delay(), drawing: this.settings.drawing, transport: this.#connection.transport };
    return {
      ...this.#monitor.stats(this.#now(), this.#clock, state, this.#feed?.buffer),
      /** "direct", or "relay" through a hub. */
      path: this.#connection.path,
    };
  }

  /** Returns the counts since the client was made, under the names that a Go client's totals have in JSON. */
  totals() {
    return report(this.stats());
  }

  /** Treats the next snapshot as lost, to show what that does. */
  dropNext() {
    this.#dropNext = true;
  }

  /**
   * Follows the entity nearest to a place, in stats().watched. It passes over the player's own pointer.
   * @type {(x: number, y: number) => void}
   */
  watch(x, y) {
    this.#monitor.watch.pick(this.#picture, x, y, this.#feed?.pointer() ?? 0);
  }

  unwatch() {
    this.#monitor.watch.stop();
  }

  /** Gives up the seat, and ends the client. */
  close() {
    this.#quit({ code: "closed", text: "the client is closed" });
  }

  #now() {
    return Math.round(this.#options.now() * MS);
  }

  /** @param {number} now */
  #isDrawing(now) {
    return this.#drawnAt !== null && now - this.#drawnAt < NOT_DRAWING;
  }

  /**
   * Returns the epoch that input and commands are meant for: the one on screen or, without frames, the host's latest.
   * @param {number} now
   */
  #epochSeen(now) {
    return this.#feed && !this.#isDrawing(now) ? this.#feed.epoch : (this.#picture?.epoch ?? 0);
  }

  #delay() {
    const { autoDelay, delay } = this.settings;
    const feed = this.#feed;
    if (autoDelay && feed) return this.#autoDelay.delay(feed.interval + feed.stretch);
    return Math.min(Math.round(delay * MS) + (feed?.stretch ?? 0), MAX_DELAY * MS);
  }

  /**
   * Moves the picture on, and reports whether it comes from a live connection.
   * @param {number} now
   */
  #draw(now) {
    const elapsed = now - (this.#drawnAt ?? now);
    this.#drawnAt = now;
    const feed = this.#feed;
    const newest = feed?.buffer.newest;
    if (!feed || !newest) return false;
    const jumped = this.#clock.advance(now, this.#delay(), newest.time);
    if (jumped) this.#monitor.counts.clockJumps++;
    const moment = { render: this.#clock.render, now: this.#clock.now(now), elapsed, jumped };
    this.#frame.starved = false;
    if (!feed.drawer.seek(moment)) return false;
    this.#render = moment.render;
    this.#frame.starved = moment.render > newest.time;
    const picture = feed.draw(now, moment, this.#picture);
    if (picture) {
      this.#picture = picture;
      this.#events.deliver(this.#frame, moment.render, picture.epoch);
    } else if (this.#picture) {
      this.#picture.moment = moment; // the old scene stays until the new one's set-up comes
    }
    return !!this.#picture;
  }

  /** @type {(now: number, bytes: Uint8Array) => void} */
  #receiveDatagram(now, bytes) {
    const feed = this.#feed;
    const part = feed?.parse(bytes);
    if (!feed || !part) return;
    if (this.#dropNext && feed.drop(part)) this.#dropNext = false;
    const arrival = feed.receive(now, part, this.#clock);
    if (!arrival) return;
    this.#connection.heard(now);
    if (arrival.needed) this.#autoDelay.observe(now, arrival.needed);
    this.#monitor.arrived(now, part, arrival, this.#delay(), this.#connection.transport);
  }

  /** @type {(now: number, text: string, size: number) => void} */
  #receiveMessage(now, text, size) {
    const feed = this.#feed;
    const isPiece = feed && text.startsWith("+");
    if (isPiece) this.#connection.heard(now);
    const whole = isPiece ? feed.pieces.add(text, size) : { text, size };
    if (whole.text === undefined && !whole.violation) return;
    size = whole.size ?? 0;
    const {
      violation = whole.violation,
      bye,
      welcome,
      scene,
      event,
      flow,
    } = whole.violation ? {} : parseMessage(whole.text ?? "", size);
    /** @param {string} how */
    const broken = (how) =>
      this.#connection.drop(now, { code: "protocol", text: `the host broke the protocol: ${how}` });
    if (violation) broken(violation);
    else if (bye) this.#connection.drop(now, bye);
    else if (welcome && feed) broken("its welcome makes no sense");
    else if (welcome) this.#welcomed(now, welcome);
    else if (!feed) broken("a message came before the welcome");
    else if (flow) feed.setFlow(flow);
    else if (scene) feed.addSetup(scene);
    else if (event) this.#events.add(event, size, feed.welcome.tickRate);
    if (this.#events.full && this.#isDrawing(now)) broken(`it sent over ${MAX_EVENT_BYTES >> 20} MB of events at once`);
    else while (this.#events.full) this.#events.shed();
  }

  /** @type {(now: number, welcome: Welcome) => void} */
  #welcomed(now, welcome) {
    this.#clock.forget();
    const hostRestarted = tickTime(welcome.tick, welcome.tickRate) + CARRY_ON < this.#clock.render && !welcome.resumed;
    if (hostRestarted) this.#clock = new Clock();
    if (JSON.stringify(this.welcome?.entity) !== JSON.stringify(welcome.entity)) {
      this.#picture = null; // its entities have other fields
      this.#render = 0;
    }
    this.#events.expedite();
    this.welcome = welcome;
    this.token = welcome.token;
    if (!this.#delayChosen) this.tune({ delay: 0 });
    this.#controls.bind(welcome.input);
    this.#feed = new Feed(now, welcome, {
      controls: this.#controls,
      monitor: this.#monitor,
      move: this.#options.move && ((...args) => this.#move(...args)),
      settings: () => this.settings,
    });
    this.#connection.welcomed(now, this.#feed.interval);
    this.#monitor.welcomed(welcome);
    this.#sendCommands();
  }

  /**
   * Calls the game's move. A set-up from a broken host can make it throw, which ends the client in its next step.
   * @param {Parameters<Move>} args
   */
  #move(...args) {
    try {
      this.#options.move?.(...args);
    } catch (cause) {
      this.#moveError = { code: "protocol", text: `move failed on what the host sent: ${cause}` };
    }
  }

  /** @param {Refusal} reason */
  #quit(reason) {
    this.#connection.sendMessage(JSON.stringify({ bye: { code: "quit", text: "" } }));
    this.#connection.end(reason);
  }

  #sendCommands() {
    if (this.#feed) for (const command of this.#commands.take()) this.#connection.sendMessage(command);
  }
}
