// netcode.Client, whose methods have the same contracts, with no socket, timer or clock of its own.
// Callers see ms. Inside, times are whole ns, so that comparisons fall as in Go.

import { Monitor } from "./monitor.js";
import { Controls, Stream } from "./stream.js";
import { AutoDelay, CARRY_ON, Clock, DRAWINGS } from "./timeline.js";
import { byteLength, MS, parseMessage, SECOND, tickTime, VERSION } from "./wire.js";

// Past these the oldest event goes, but the last of each type goes last.
const MAX_EVENTS = 1000;
const MAX_BYTES = 4 << 20;

/** Holds events until the render time reaches them. */
class Events {
  /** @type {(Payload & {size: number, overdue: boolean})[]} */
  #waiting = [];
  #bytes = 0;

  /** @type {(event: Payload, size: number) => void} */
  add(event, size) {
    const waiting = this.#waiting;
    waiting.push({ ...event, size, overdue: false });
    this.#bytes += size;
    while (waiting.length > MAX_EVENTS || this.#bytes > MAX_BYTES) {
      const latest = new Map(waiting.map((w) => [w.type, w]));
      const followed = waiting.findIndex((w) => latest.get(w.type) !== w);
      this.#bytes -= waiting.splice(Math.max(followed, 0), 1)[0].size;
    }
  }

  expedite() {
    for (const event of this.#waiting) event.overdue = true;
  }

  /** @type {(into: Frame["events"], render: number, epoch: number) => void} */
  due(into, render, epoch) {
    while (this.#waiting.length) {
      const event = this.#waiting[0];
      const time = tickTime(event.tick);
      const early = (event.epoch - epoch) << 24 > 0 && render - time < SECOND;
      if (!event.overdue && (time > render || early)) return;
      into.push({ time: time / MS, type: event.type, value: event.value });
      this.#bytes -= event.size;
      this.#waiting.shift();
    }
  }
}

const ANSWER_WITHIN = 4500 * MS;
const SILENCE = 2 * SECOND; // beyond two snapshots, before a link is given up
const RETRY_AFTER = 500 * MS;
const SEAT_WAITS = 40 * SECOND;
const MAX_DELAY = 1000; // ms
const IDLE_STEP = 100 * MS;
const MAX_COMMAND = 4096;
const COMMAND_BURST = 60;
const COMMAND_EVERY = 50 * MS;
const LINK_LIMITS = { lag: 5000, jitter: 5000, loss: 1, burst: 1000, duplicate: 1, reorder: 1 };

export class Client {
  /** @type {Readonly<Settings>} */
  settings = {
    delay: 75,
    autoDelay: false,
    predict: true,
    drawing: "interpolated",
    link: { lag: 0, jitter: 0, loss: 0, burst: 0, duplicate: 0, reorder: 0 },
  };
  /**
   * Why it has ended: the code of a bye, or "no-answer", "lost" or "closed".
   * @type {Refusal | null}
   */
  error = null;
  /** Resumes the seat, also in another Client. */
  token = "";
  /** @type {Welcome | null} */
  welcome = null;

  #options;
  /** @type {Connection | null} */
  #connection = null;
  /** @type {Stream | null} */
  #stream = null;
  #steppedAt = 0;
  #retryAt = 0;
  #lostAt = 0;
  /** @type {string[]} */
  #commands = [];
  #allowanceFullAt = 0;

  #clock = new Clock();
  #auto = new AutoDelay();
  #controls = new Controls();
  #events = new Events();
  #monitor = new Monitor();
  #dropNext = false;

  /** @type {Picture | null} */
  #picture = null;
  #render = 0;
  #drawnAt = NaN;
  /** @type {Entity[]} */
  #pool = [];
  /** @type {Frame} */
  #frame = {
    state: "connecting",
    time: 0,
    starved: false,
    setup: null,
    entities: [],
    events: [],
    player: 0,
    own: 0,
    predicted: false,
  };

  /** @param {ClientOptions} options */
  constructor(options) {
    this.#options = options;
    this.token = options.token ?? "";
    this.tune(options.settings ?? {});
  }

  /** @param {Tuning} changes */
  tune(changes) {
    const next = { ...this.settings, ...changes, link: { ...this.settings.link, ...changes.link } };
    /** @type {(name: string, value: number, most: number) => void} */
    const check = (name, value, most) => {
      if (!(value >= 0 && value <= most)) throw new RangeError(`${name} must be from 0 to ${most}, not ${value}`);
    };
    check("delay", next.delay, MAX_DELAY);
    for (const [name, most] of Object.entries(LINK_LIMITS)) {
      check(name, next.link[/** @type {keyof Conditions} */ (name)], most);
    }
    if (!DRAWINGS.includes(next.drawing)) throw new RangeError(`drawing must be one of ${DRAWINGS.join(", ")}`);
    this.settings = { ...next, delay: next.delay || 75 };
  }

  /**
   * Does what is due, and returns the ms until it should be called again. Each
   * arrival also calls it, which keeps the seat while a hidden tab's timers sleep.
   */
  step() {
    const now = this.#now();
    if (!this.error) this.#keepConnected(now);
    return (this.#stream ? Math.max(this.#stream.report(now) - now, 0) : IDLE_STEP) / MS;
  }

  /** @param {Record<string, number | boolean>} input */
  setInput(input) {
    const now = this.#now();
    this.#stream?.makeInputs(now);
    this.#controls.set(now, input, Math.trunc(this.#render / MS), this.#picture?.epoch ?? 0);
  }

  /**
   * Sends a command, or keeps it until there is a seat. It throws past a limit.
   * @param {string} type
   * @param {object} value
   */
  send(type, value) {
    const seen = Math.trunc(this.#render / MS) || undefined;
    const text = JSON.stringify({ command: { type, value, epoch: this.#picture?.epoch ?? 0, seen } });
    const now = this.#now();
    const fullAt = Math.max(this.#allowanceFullAt, now) + COMMAND_EVERY;
    if (this.error) throw new Error(this.error.text);
    if (byteLength(text) > MAX_COMMAND) throw new Error(`a command takes at most ${MAX_COMMAND} bytes`);
    if (this.#commands.length === COMMAND_BURST) throw new Error("too many commands are waiting for the connection");
    if (fullAt - now > COMMAND_BURST * COMMAND_EVERY) throw new Error("too many commands: the limit is 20 a second");
    this.#allowanceFullAt = fullAt;
    this.#commands.push(text);
    this.#flush();
  }

  frame() {
    const now = this.#now();
    const frame = this.#frame;
    frame.events.length = 0;
    frame.starved = !!this.#picture;
    const live = this.#draw(now);
    const picture = this.#picture;
    if (this.error) {
      this.#events.expedite(); // last words, such as why the game ended
      this.#events.due(frame.events, 0, 0);
    } else if (picture) {
      this.#monitor.drew(now, picture, frame.starved, live ? this.#stream?.buffer : undefined);
    }
    frame.state = this.error ? "ended" : live ? "playing" : picture ? "reconnecting" : "connecting";
    frame.time = this.#render / MS;
    frame.setup = picture?.setup ?? null;
    frame.own = picture?.own ?? 0;
    frame.predicted = picture?.predicted ?? false;
    frame.player = this.welcome?.player ?? 0;
    if (picture) picture.view.toEntities(frame.entities, this.#pool);
    else frame.entities.length = 0;
    return frame;
  }

  stats() {
    return this.#monitor.stats(this.#now(), this.#clock, this.#delay(), this.#stream?.buffer);
  }

  dropNext() {
    this.#dropNext = true;
  }

  /** @type {(x: number, y: number) => void} */
  watch(x, y) {
    this.unwatch();
    if (this.#picture) this.#monitor.pick(this.#picture, x, y);
  }

  unwatch() {
    this.#monitor.watch = null;
  }

  close() {
    this.#say('{"bye":{"code":"quit","text":""}}');
    this.error ??= { code: "closed", text: "the client is closed" };
    this.#hangUp();
  }

  #now() {
    return Math.round(this.#options.now() * MS);
  }

  #delay() {
    const { autoDelay, delay } = this.settings;
    return autoDelay && this.#stream ? this.#auto.delay(this.#stream.interval) : Math.round(delay * MS);
  }

  /** Moves the picture on, and reports whether it is live. @param {number} now */
  #draw(now) {
    const elapsed = now - this.#drawnAt || 0;
    this.#drawnAt = now;
    const stream = this.#stream;
    const newest = stream?.buffer.newest?.time;
    if (!stream || newest === undefined) return false;
    const jumped = this.#clock.advance(now, this.#delay(), newest);
    const moment = { render: this.#clock.render, now: this.#clock.now(now), elapsed, jumped };
    this.#frame.starved = false;
    if (!stream.buffer.seek(moment)) return false;
    this.#render = moment.render;
    this.#frame.starved = moment.render > newest;
    const picture = stream.draw(now, moment, this.#picture);
    if (picture) {
      this.#picture = picture;
      this.#events.due(this.#frame.events, moment.render, picture.epoch);
    } else if (this.#picture) {
      this.#picture.moment = moment; // the old scene stays until the new one's set-up comes
    }
    return !!this.#picture;
  }

  /** @param {number} now */
  #keepConnected(now) {
    const connection = this.#connection;
    const stream = this.#stream;
    // After the page was frozen, timers run before the arrivals that have waited.
    if (stream && !stream.spared && now - this.#steppedAt > SILENCE) {
      stream.heard = Math.max(stream.heard, now - SILENCE / 2);
      stream.spared = true;
    }
    this.#steppedAt = now;
    if (stream) {
      if (now - stream.heard > SILENCE + 2 * stream.interval) this.#drop(now);
    } else if (this.welcome && now - this.#lostAt > SEAT_WAITS) {
      this.error = { code: "lost", text: "the connection to the host was lost" };
      this.#hangUp();
    } else if (connection) {
      if (now - connection.opened >= ANSWER_WITHIN) this.#drop(now);
    } else if (now >= this.#retryAt) {
      this.#dial(now);
    }
  }

  /** @param {number} opened */
  #dial(opened) {
    /** @type {Connection} */
    const connection = { opened };
    /** @param {(now: number) => void} work */
    const arrive = (work) => {
      if (this.#connection !== connection) return;
      work(this.#now());
      this.step();
    };
    const { open, name, room, password } = this.#options;
    this.#connection = connection;
    connection.link = open(
      {
        datagram: (bytes) => arrive((now) => this.#datagram(now, bytes)),
        message: (text) => arrive((now) => this.#message(now, text)),
        closed: () => arrive((now) => this.#drop(now)),
      },
      () => this.settings.link,
    );
    const hello = { version: VERSION, name, room, password, token: this.token };
    this.#say(JSON.stringify({ hello }, (_, value) => value || undefined));
  }

  /** @type {(now: number, bytes: Uint8Array) => void} */
  #datagram(now, bytes) {
    this.#monitor.totals.bytesIn += bytes.length;
    const part = this.#stream?.parse(bytes);
    if (!this.#stream || !part) return;
    if (this.#dropNext && this.#stream.ignore(part)) this.#dropNext = false;
    const arrival = this.#stream.receive(now, part, this.#clock);
    if (!arrival) return;
    if (arrival.needed) this.#auto.observe(now, arrival.needed);
    this.#monitor.arrived(now, part, arrival, this.#delay());
  }

  /** @type {(now: number, text: string) => void} */
  #message(now, text) {
    const size = byteLength(text);
    this.#monitor.totals.bytesIn += size;
    const { fault, bye, welcome, scene, event } = parseMessage(text, size);
    const stream = this.#stream;
    /** @param {string} why */
    const broken = (why) => this.#drop(now, { code: "protocol", text: `the host broke the protocol: ${why}` });
    if (fault) broken(fault);
    else if (bye) this.#drop(now, bye);
    else if (welcome && stream) broken("its welcome makes no sense");
    else if (welcome) this.#welcomed(now, welcome);
    else if (!stream) broken("a message came before the welcome");
    else if (scene) stream.addScene(scene);
    else if (event) this.#events.add(event, size);
  }

  /** @type {(now: number, welcome: Welcome) => void} */
  #welcomed(now, welcome) {
    if (this.welcome) this.#monitor.totals.reconnects++;
    this.#clock.forget();
    if (tickTime(welcome.tick) + CARRY_ON < this.#clock.render && !welcome.resumed) {
      this.#clock = new Clock(); // the host was restarted
      this.#events = new Events();
    }
    if (JSON.stringify(this.welcome?.entity) !== JSON.stringify(welcome.entity)) {
      this.#picture = null;
      this.#render = 0;
      this.#pool = [];
    }
    this.#events.expedite();
    this.welcome = welcome;
    this.token = welcome.token;
    this.#controls.bind(welcome.input);
    this.#stream = new Stream(now, welcome, {
      controls: this.#controls,
      monitor: this.#monitor,
      move: this.#options.move,
      settings: () => this.settings,
      send: (bytes) => {
        this.#monitor.totals.bytesOut += bytes.length;
        this.#connection?.link?.sendDatagram(bytes);
      },
    });
    this.#monitor.welcomed(welcome);
    this.#flush();
  }

  /** @type {(now: number, refusal?: Refusal) => void} */
  #drop(now, refusal) {
    if (refusal && !(this.welcome && ["timeout", "busy"].includes(refusal.code))) this.error = refusal;
    else if (!this.welcome)
      this.error = { code: "no-answer", text: "no answer from the host: check that it is running" };
    if (this.#stream) this.#lostAt = Math.max(this.#stream.heard, now - SILENCE);
    this.#retryAt = Math.max(now, (this.#connection?.opened ?? 0) + RETRY_AFTER);
    this.#hangUp();
  }

  #hangUp() {
    this.#connection?.link?.close();
    this.#connection = this.#stream = null;
  }

  #flush() {
    if (this.#stream) for (const command of this.#commands.splice(0)) this.#say(command);
  }

  /** @param {string} text */
  #say(text) {
    if (!this.#connection?.link) return;
    this.#monitor.totals.bytesOut += byteLength(text);
    this.#connection.link.sendMessage(text);
  }
}
