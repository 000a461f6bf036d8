// Turns what a host has sent into frames, and the player's controls into inputs. It knows no connection: a session
// gives it each message and datagram.

import { Monitor } from "../diagnose/monitor.js";
import { Effects } from "../predict/effects.js";
import { KIND } from "../stream/receiver.js";
import { Tables } from "../tables/tables.js";
import { sceneOf } from "../tiles/replica.js";
import { AutoDelay } from "../timeline/autodelay.js";
import { CARRY_ON, Clock } from "../timeline/clock.js";
import { MS, SECOND, tickTime } from "../wire/wire.js";
import { Controls } from "./controls.js";
import { EventQueue } from "./events.js";
import { Feed } from "./feed.js";
import { DEFAULT_SETTINGS, MAX_DELAY, tuned } from "./settings.js";

/**
 * @import {Game} from "../predict/forecaster.js"
 * @import {Entity} from "../schema/struct.js"
 * @import {Item} from "../stream/receiver.js"
 * @import {Table} from "../tables/tables.js"
 * @import {Scene} from "../tiles/replica.js"
 * @import {Json, Welcome} from "../wire/message.js"
 * @import {Input} from "./controls.js"
 * @import {GameEvent} from "./events.js"
 * @import {Picture} from "./feed.js"
 * @import {Tuning} from "./settings.js"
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
 * @property {(type: string) => Table} table Returns the rows of the type with that name.
 */

/** The time without a frame after which there is taken to be no screen. */
const NOT_DRAWING = SECOND;

export class View {
  /** Change them with tune. */
  settings = DEFAULT_SETTINGS;
  /**
   * The latest.
   * @type {Welcome | null}
   */
  welcome = null;
  /**
   * Null between connections.
   * @type {Feed | null}
   */
  feed = null;
  controls = new Controls();
  events = new EventQueue();
  effects = new Effects();
  monitor = new Monitor();
  /** Makes the view ignore the next snapshot, as if it were lost. */
  dropNext = false;

  #tables = new Tables();
  /**
   * The latest that has come.
   * @type {Scene | undefined}
   */
  #scene;
  #clock = new Clock();
  #autoDelay = new AutoDelay();
  /** If not, the delay is the default for the host's tick rate. */
  #delayChosen = false;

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
    table: this.#tables.of,
  };

  /** @param {Game | undefined} game Its functions, if it predicts. */
  constructor(game) {
    this.game = game;
  }

  /** @param {Tuning} changes */
  tune(changes) {
    this.settings = tuned(this.settings, changes, this.welcome?.tickRate);
    this.monitor.traffic.turn(this.settings.countTraffic);
    if ("delay" in changes) this.#delayChosen = !!changes.delay;
  }

  /**
   * Starts a new feed of snapshots.
   * @type {(now: number, welcome: Welcome) => void}
   */
  welcomed(now, welcome) {
    if (this.welcome) this.monitor.counts.reconnects++;
    this.#clock.forget();
    const hostRestarted = tickTime(welcome.tick, welcome.tickRate) + CARRY_ON < this.#clock.render && !welcome.resumed;
    if (hostRestarted || (this.welcome && welcome.term !== this.welcome.term)) this.#clock = new Clock();
    if (JSON.stringify(this.welcome?.entity) !== JSON.stringify(welcome.entity)) {
      this.#picture = null; // its entities have other fields
      this.#render = 0;
    }
    this.events.expedite();
    this.welcome = welcome;
    if (!this.#delayChosen) this.tune({ delay: 0 });
    this.controls.bind(welcome.input);
    this.#tables.connect();
    if (!welcome.resumed) [this.effects, this.#scene] = [new Effects(), undefined];
    this.feed = new Feed(now, welcome, this);
    this.monitor.welcomed(welcome);
  }

  /**
   * Takes a scene, an event or a value of state. It throws if the host has broken the protocol.
   * @type {(now: number, item: Item) => void}
   */
  message(now, item) {
    const { feed } = this;
    const { kind, type, key = "", value, epoch, tick, size } = item;
    if (!feed) return;
    if (kind !== KIND.synced) this.monitor.traffic.heard(now, kind === KIND.chunk ? "Grid" : type, size);
    if (kind === KIND.scene) {
      this.#scene = sceneOf(epoch, value, this.#scene);
      feed.addScene(this.#scene);
    } else if (kind === KIND.row || kind === KIND.synced) {
      this.#tables.add({ type, key, value, epoch, time: tickTime(tick, feed.welcome.tickRate) });
    } else if (kind === KIND.chunk) {
      feed.scene(epoch)?.grid?.receive({ index: item.number, cells: value ?? "", patch: !!item.patch, epoch, tick });
    } else if (!feed.prediction?.wasPredicted(item)) {
      this.events.add(item, size, feed.welcome.tickRate);
    }
  }

  /**
   * Takes one part of a snapshot, and reports whether it was of use.
   * @type {(now: number, bytes: Uint8Array, transport: string) => boolean}
   */
  datagram(now, bytes, transport) {
    const { feed } = this;
    const part = feed?.parse(bytes);
    if (!feed || !part) return false;
    if (this.dropNext && feed.drop(part)) this.dropNext = false;
    const arrival = feed.receive(now, part, this.#clock);
    if (!arrival) return false;
    if (arrival.needed) this.#autoDelay.observe(now, arrival.needed);
    this.monitor.arrived(now, part, arrival, this.delay(), transport);
    return true;
  }

  /** @type {(now: number, input: Input) => void} */
  setInput(now, input) {
    this.feed?.makeInputs(now);
    const { epoch, seen } = this.aim(now);
    this.controls.set(now, input, seen, epoch);
  }

  /**
   * Returns what an input or a command is meant for: the render time in ms, and the epoch on screen or, without
   * frames, the host's latest.
   * @param {number} now
   */
  aim(now) {
    const epoch = this.feed && !this.isDrawing(now) ? this.feed.epoch : (this.#picture?.epoch ?? 0);
    return { epoch, seen: Math.trunc(this.#render / MS) };
  }

  /** @param {number} now */
  isDrawing(now) {
    return this.#drawnAt !== null && now - this.#drawnAt < NOT_DRAWING;
  }

  /**
   * Returns the render time of the last frame and when that was drawn, if it is live and recent.
   * @param {number} now
   */
  screen(now) {
    return this.#live && this.isDrawing(now) ? { render: this.#render, drawnAt: this.#drawnAt ?? 0 } : undefined;
  }

  /**
   * Returns the delay in force.
   * @param {number} stretch What is added while the host holds snapshots back.
   */
  delay(stretch = this.feed?.stretch ?? 0) {
    const { autoDelay, delay } = this.settings;
    if (autoDelay && this.feed) return this.#autoDelay.delay(this.feed.interval + stretch);
    return Math.min(Math.round(delay * MS) + stretch, MAX_DELAY * MS);
  }

  /**
   * Moves the picture on to now. ended says that nothing more will come.
   * @type {(now: number, ended: boolean) => Frame}
   */
  frame(now, ended) {
    const frame = this.#frame;
    frame.events.length = frame.eventsDropped = 0;
    frame.starved = !!this.#picture;
    this.#tables.beginFrame();
    const live = this.#draw(now);
    const picture = this.#picture;
    if (ended) {
      this.events.expedite(); // the final events may say why the game ended
      this.events.deliver(frame, 0, 0);
    } else if (picture) {
      this.monitor.drew(now, picture, frame.starved, live ? this.feed?.drawer : undefined);
    }
    frame.state = ended ? "ended" : live ? "playing" : picture ? "reconnecting" : "connecting";
    frame.time = this.#render / MS;
    frame.setup = picture?.setup ?? null;
    frame.own = picture?.own ?? 0;
    frame.predicted = picture?.predicted ?? false;
    frame.ahead = picture?.ahead ?? [];
    frame.player = this.welcome?.player ?? 0;
    if (picture) picture.view.toEntities(frame.entities);
    else frame.entities.length = 0;
    return frame;
  }

  /**
   * @param {number} now
   * @param {string} transport
   */
  stats(now, transport) {
    const delay = this.delay();
    const state = { delay, extraDelay: delay - this.delay(0), drawing: this.settings.drawing, transport };
    return this.monitor.stats(now, this.#clock, state, this.feed?.buffer);
  }

  /** @type {(x: number, y: number) => void} */
  watch(x, y) {
    this.monitor.watch.pick(this.#picture, x, y, this.feed?.pointer() ?? 0);
  }

  /**
   * Draws a new picture if it can, and reports whether the picture comes from a live connection.
   * @param {number} now
   */
  #draw(now) {
    const elapsed = now - (this.#drawnAt ?? now);
    this.#drawnAt = now;
    this.#live = false;
    const { feed } = this;
    const newest = feed?.buffer.newest;
    if (!feed || !newest) return false;
    const jumped = this.#clock.advance(now, this.delay(), newest.time);
    if (jumped) this.monitor.counts.clockJumps++;
    const moment = { render: this.#clock.render, now: this.#clock.now(now), elapsed, jumped };
    this.#frame.starved = false;
    if (!feed.drawer.seek(moment)) return false;
    this.#render = moment.render;
    this.#frame.starved = moment.render > newest.time;
    this.#live = true;
    const picture = feed.draw(now, moment, this.#picture);
    if (picture) {
      this.#picture = picture;
      this.#tables.advance(moment.render, picture.epoch);
      this.events.deliver(this.#frame, moment.render, picture.epoch);
      const time = moment.render / MS;
      for (const event of this.effects.waiting.splice(0)) this.#frame.events.push({ time, ...event });
    } else if (this.#picture) {
      this.#picture.moment = moment; // the old scene stays until the new one's set-up comes
    }
    return !!this.#picture;
  }
}
