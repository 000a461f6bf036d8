// The client as a state machine. It has no socket, timer or clock of its own, so tests can give it exactly what
// the Go client was given, and expect the same of it.

import { Monitor } from "../diagnose/monitor.js";
import { report } from "../diagnose/totals.js";
import { Effects } from "../predict/effects.js";
import { RequestError } from "../stream/commands.js";
import { AutoDelay } from "../timeline/autodelay.js";
import { CARRY_ON, Clock } from "../timeline/clock.js";
import { MS, SECOND, tickTime } from "../wire/wire.js";
import { Controls } from "./controls.js";
import { EventQueue } from "./events.js";
import { Feed } from "./feed.js";
import { Session } from "./session.js";
import { DEFAULT_SETTINGS, MAX_DELAY, tuned } from "./settings.js";

/**
 * @import {Dialer} from "../link/link.js"
 * @import {Move, Predict, Step} from "../predict/forecaster.js"
 * @import {Entity} from "../schema/struct.js"
 * @import {Json, Refusal, Welcome} from "../wire/message.js"
 * @import {Input} from "./controls.js"
 * @import {GameEvent} from "./events.js"
 * @import {Shown} from "./session.js"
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
 * @property {string} [token] An earlier client's token, to get its seat back, as after a reload.
 * @property {Move} [move] With it, the own avatar is predicted.
 * @property {Step} [step] With it, so are its spawns and what predict picks.
 * @property {Predict} [predict]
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
 * @property {Entity[]} entities In the order of the host's Room.All.
 * @property {GameEvent[]} events Those that the render time has reached since the last frame.
 * @property {number} eventsDropped How many are missing before those: the host and the client each keep 4 MB of them.
 * @property {number} player The own player's number.
 * @property {number} own The id of the own avatar, or 0.
 * @property {boolean} predicted The own avatar is drawn ahead of the others.
 * @property {number[]} ahead The ids of the entities that are drawn wholly or partly as they are predicted.
 */

/** How often to step while there are no inputs to send. */
const IDLE_STEP = 100 * MS;
/** The time without a frame after which there is taken to be no screen. */
const NOT_DRAWING = SECOND;

export class Machine {
  /** Change them with tune. */
  settings = DEFAULT_SETTINGS;
  /**
   * The host's latest welcome, with the player's name and room.
   * @type {Welcome | null}
   */
  welcome = null;

  #options;
  #session;
  /**
   * Null between connections.
   * @type {Feed | null}
   */
  #feed = null;
  #clock = new Clock();
  #autoDelay = new AutoDelay();
  #controls = new Controls();
  #events = new EventQueue();
  #effects = new Effects();
  #monitor = new Monitor();
  #dropNext = false;
  /** If not, the delay is the default for the host's tick rate. */
  #delayChosen = false;
  /** @type {Refusal | null} */
  #gameError = null;

  /**
   * The last one drawn. It stays on screen between connections.
   * @type {Picture | null}
   */
  #picture = null;
  #render = 0;
  /** The last frame came from a live connection. */
  #live = false;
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
    ahead: [],
  };

  /** @param {JoinOptions & {dial: Dialer, now: () => number}} options now is a monotonic clock, in ms. */
  constructor(options) {
    if (options.predict && !options.step) throw new TypeError("predict is set, but there is no step to predict with");
    this.#options = options;
    this.tune(options.settings ?? {});
    this.#session = new Session(options, {
      events: this.#events,
      counts: this.#monitor.counts,
      now: () => this.#now(),
      conditions: () => this.settings.link,
      isDrawing: (now) => this.#isDrawing(now),
      datagram: (now, bytes) => this.#receiveDatagram(now, bytes),
      message: (now, message, size) => this.#receiveMessage(now, message, size),
      arrived: () => this.step(), // which keeps the seat while a hidden tab's timers sleep
      hungUp: () => {
        this.#feed = null;
      },
    });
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
   * Changes settings. It throws a RangeError, and changes nothing, if one is out of range.
   * @param {Tuning} changes
   */
  tune(changes) {
    this.settings = tuned(this.settings, changes, this.welcome?.tickRate);
    this.#monitor.traffic.turn(this.settings.countTraffic);
    if ("delay" in changes) this.#delayChosen = !!changes.delay;
  }

  /** Does what is due, and returns the ms until it should be called again. */
  step() {
    const now = this.#now();
    if (this.#gameError) this.#session.quit(this.#gameError);
    this.#session.step(now);
    if (!this.#feed) return IDLE_STEP / MS;
    for (const packet of this.#feed.inputPackets(now)) this.#session.sendDatagram(packet);
    return Math.max(this.#feed.inputs.nextPacketAt() - now, 0) / MS;
  }

  /**
   * Gives the controls as they are now. Call it in each frame: after 200 ms without a call they count as released.
   * Once the host has told its fields, it throws a RangeError for a name that is not among them.
   * @param {Input} input
   */
  setInput(input) {
    const now = this.#now();
    this.#feed?.makeInputs(now);
    this.#controls.set(now, input, Math.trunc(this.#render / MS), this.#epochSeen(now));
  }

  /**
   * Sends a command to the rules: once and in order, however often the link breaks. It throws if the client has ended,
   * if the host's game has no such command, or past 4096 bytes or 20 commands a second.
   * @param {string} type The name of its Go type.
   * @param {object} value
   */
  send(type, value) {
    this.#session.send(this.#now(), this.#command(type, value));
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
        this.#session.send(this.#now(), this.#command(type, value), request);
      } catch (cause) {
        throw cause instanceof RequestError ? cause : new RequestError("not-run", `the request did not run: ${cause}`);
      }
      cancel = () => this.#session.messages.commands.cancel(request, `${signal?.reason}`);
      signal?.addEventListener("abort", cancel);
    }).finally(() => signal?.removeEventListener("abort", cancel));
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
    frame.loading = this.#session.messages.loading;
    frame.own = picture?.own ?? 0;
    frame.predicted = picture?.predicted ?? false;
    frame.ahead = picture?.ahead ?? [];
    frame.player = this.welcome?.player ?? 0;
    if (picture) picture.view.toEntities(frame.entities);
    else frame.entities.length = 0;
    return frame;
  }

  /** Returns all that the client knows of its link and its picture, as a value that the caller owns. */
  stats() {
    const delay = this.#delay();
    const state = {
      delay,
      extraDelay: delay - this.#delay(0),
      drawing: this.settings.drawing,
      transport: this.#session.transport,
    };
    return {
      ...this.#monitor.stats(this.#now(), this.#clock, state, this.#feed?.buffer),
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
    this.#session.quit({ code: "closed", text: "the client is closed" });
  }

  #now() {
    return Math.round(this.#options.now() * MS);
  }

  /** @type {(type: string, value: object) => {type: string, value: object, epoch: number, seen?: number}} */
  #command(type, value) {
    return { type, value, epoch: this.#epochSeen(this.#now()), seen: Math.trunc(this.#render / MS) || undefined };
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

  /** @param {number} stretch What is added while the host holds snapshots back. */
  #delay(stretch = this.#feed?.stretch ?? 0) {
    const { autoDelay, delay } = this.settings;
    const feed = this.#feed;
    if (autoDelay && feed) return this.#autoDelay.delay(feed.interval + stretch);
    return Math.min(Math.round(delay * MS) + stretch, MAX_DELAY * MS);
  }

  /**
   * Moves the picture on, and reports whether it comes from a live connection.
   * @param {number} now
   */
  #draw(now) {
    const elapsed = now - (this.#drawnAt ?? now);
    this.#drawnAt = now;
    this.#live = false;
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
    this.#live = true;
    const picture = feed.draw(now, moment, this.#picture);
    if (picture) {
      this.#picture = picture;
      this.#events.deliver(this.#frame, moment.render, picture.epoch);
      for (const event of this.#effects.waiting.splice(0))
        this.#frame.events.push({ time: moment.render / MS, ...event });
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
    this.#session.heard(now);
    if (arrival.needed) this.#autoDelay.observe(now, arrival.needed);
    this.#monitor.arrived(now, part, arrival, this.#delay(), this.#session.transport);
  }

  /** @type {(now: number, message: Shown, size: number) => void} */
  #receiveMessage(now, { welcome, scene, event, flow }, size) {
    const feed = this.#feed;
    const payload = scene ?? event;
    if (payload) this.#monitor.traffic.heard(now, payload.type, size);
    if (welcome) this.#welcomed(now, welcome);
    else if (flow) feed?.setFlow(flow);
    else if (scene) feed?.addSetup(scene);
    else if (event && feed && !feed.prediction?.wasPredicted(event))
      this.#events.add(event, size, feed.welcome.tickRate);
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
    if (!this.#delayChosen) this.tune({ delay: 0 });
    this.#controls.bind(welcome.input);
    if (!welcome.resumed) this.#effects = new Effects();
    const { move, step, predict } = this.#options;
    /** @type {(name: string, cause: unknown) => void} */
    const failed = (name, cause) => {
      this.#gameError = { code: "protocol", text: `${name} failed on what the host sent: ${cause}` }; // see step
    };
    this.#feed = new Feed(now, welcome, {
      controls: this.#controls,
      monitor: this.#monitor,
      game: (move || step) && { move, step, predict, failed },
      effects: this.#effects,
      delay: () => this.#delay(),
      screen: (at) =>
        this.#live && this.#isDrawing(at) ? { render: this.#render, drawnAt: this.#drawnAt ?? 0 } : undefined,
      settings: () => this.settings,
    });
    this.#monitor.welcomed(welcome);
  }
}
