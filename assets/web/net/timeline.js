// The moment to show, and the world at that moment: see netcode/internal/timeline.

import { ANGLE_STEPS, clamp, History, MS, SECOND, turn, WINDOW } from "./wire.js";

/** @type {Drawing[]} */
export const DRAWINGS = ["interpolated", "extrapolated", "newest"];

export const CARRY_ON = 50 * MS;
const FAR_OFF = 250 * MS;
const MAX_SLEW = 0.1;
const SLEW_TIME = 250 * MS;
const MEMORY = Math.trunc(SECOND / 3);
const PATIENCE = 500 * MS;
const HEADROOM = 18 * MS;
const MAX_AUTO_DELAY = 300 * MS;

/** Keeps the render time, by the arrival of snapshots. */
export class Clock {
  render = 0;
  jitter = 0;
  #offset = 0;
  #samples = 0;
  #doubting = false;
  #doubtAt = 0;
  #running = false;
  #waiting = false;
  #lastNow = 0;

  /** @param {number} now */
  now(now) {
    return now + this.#offset;
  }

  /** @type {(now: number, sent: number, interval: number) => number} */
  observe(now, sent, interval) {
    const late = this.now(now) - sent;
    const far = Math.abs(late) > FAR_OFF + 4 * this.jitter;
    if (far && !this.#doubting) this.#doubtAt = now;
    this.#doubting = far;
    if (!this.#samples || (far && now - this.#doubtAt >= PATIENCE)) {
      this.#offset = sent - now;
      this.#samples = 1;
      this.#doubting = false;
      return 0;
    }
    if (far) return late;
    const limit = this.#samples < 8 ? FAR_OFF : 4 * this.jitter + 10 * MS;
    const bounded = clamp(late, -limit, limit);
    const weight = Math.max(1 / ++this.#samples, Math.min(interval / MEMORY, 0.25));
    this.#offset -= Math.trunc(bounded * weight);
    this.jitter += Math.trunc((Math.abs(bounded) - this.jitter) * weight);
    return late;
  }

  /**
   * Moves the render time on, never backwards, and reports whether it jumped.
   * @type {(now: number, delay: number, newest: number) => boolean}
   */
  advance(now, delay, newest) {
    const target = this.now(now) - delay;
    const elapsed = now - this.#lastNow;
    this.#lastNow = now;
    if (!this.#running) {
      this.#running = true;
      this.render = Math.min(target, newest + CARRY_ON);
      return false;
    }
    let next = this.render + elapsed;
    const gap = target - next;
    const most = Math.trunc(elapsed * MAX_SLEW);
    this.#waiting = gap < -FAR_OFF || (this.#waiting && target < this.render);
    if (this.#waiting) next = this.render;
    else if (gap > FAR_OFF) next = target;
    else next += clamp(Math.trunc(gap * Math.min(elapsed / SLEW_TIME, 1)), -most, most);
    const step = Math.max(Math.min(next, newest + CARRY_ON) - this.render, 0);
    this.render += step;
    return gap > FAR_OFF && step > elapsed + CARRY_ON;
  }

  forget() {
    this.#samples = this.jitter = 0;
  }
}

/** Finds the least delay that the link has borne in the last seconds. */
export class AutoDelay {
  #worst = new Float64Array(8);
  #second = 0;

  /** @type {(now: number, needed: number) => void} */
  observe(now, needed) {
    const second = Math.trunc(now / SECOND);
    const worst = this.#worst;
    this.#second = Math.max(this.#second, second - worst.length);
    while (this.#second < second) worst[++this.#second % worst.length] = 0;
    worst[second % worst.length] = Math.max(worst[second % worst.length], needed);
  }

  /** @param {number} interval between snapshots */
  delay(interval) {
    return clamp(Math.max(...this.#worst), interval, MAX_AUTO_DELAY) + HEADROOM;
  }
}

const MAX_EXTRAPOLATION = 500 * MS;
const FADE_TIME = 120 * MS;
const [HOLD, LINEAR, ANGLE] = [0, 1, 2];

/** @param {number} steps */
const aroundOnce = (steps) => steps - ANGLE_STEPS * Math.floor(steps / ANGLE_STEPS);

/** How the fields of an entity blend. */
class Blends {
  /** @param {Field[]} fields */
  constructor(fields) {
    this.kinds = Uint8Array.from(fields, (field) => ["hold", "linear", "angle"].indexOf(field.blend));
  }

  /**
   * Sets out to the row at a[from], moved along the way to that at b[to].
   * @type {(out: Float64Array, a: Int32Array, from: number, b: Int32Array, to: number, along: number) => void}
   */
  mix(out, a, from, b, to, along) {
    const { kinds } = this;
    for (let i = 0; i < kinds.length; i++) {
      const value = a[from + 1 + i];
      if (kinds[i] === HOLD) out[i] = value;
      else if (kinds[i] === LINEAR) out[i] = value + (b[to + 1 + i] - value) * along;
      else out[i] = aroundOnce(value + turn(b[to + 1 + i] - value) * along);
    }
  }

  /** @type {(i: number, from: number, to: number) => number} */
  gap(i, from, to) {
    if (this.kinds[i] === ANGLE) return aroundOnce(to - from + ANGLE_STEPS / 2) - ANGLE_STEPS / 2;
    return this.kinds[i] === LINEAR ? to - from : 0;
  }

  /** @type {(values: Float64Array, offset: Float64Array, elapsed: number) => boolean} */
  fade(values, offset, elapsed) {
    const keep = Math.max(1 - elapsed / FADE_TIME, 0);
    let left = false;
    for (let i = 0; i < offset.length; i++) {
      offset[i] *= keep;
      left ||= Math.abs(offset[i]) > 0.1;
      values[i] += offset[i];
      if (this.kinds[i] === ANGLE) values[i] = aroundOnce(values[i]);
    }
    if (!left) offset.fill(0);
    return left;
  }
}

/** A copy of a slot's row in one snapshot. With a seq of -1 there is none. */
class Sample {
  seq = -1;
  time = 0;

  /** @param {number} width */
  constructor(width) {
    this.row = new Int32Array(width);
  }

  /** @type {(s: Rows, at: number) => void} */
  take(s, at) {
    this.seq = s.seq;
    this.time = s.time;
    for (let i = 0; i < s.width; i++) this.row[i] = s.rows[at + i];
  }
}

/** One slot's past, which outlives the history, and how it was last drawn. */
class Track {
  life = 0;
  guessed = false;
  fading = false;

  /** @param {number} slot @param {number} fields */
  constructor(slot, fields) {
    this.slot = slot;
    this.last = new Sample(1 + fields);
    this.before = new Sample(1 + fields);
    this.values = new Float64Array(fields);
    // To take back a wrong guess.
    this.drawn = new Float64Array(fields);
    this.offset = new Float64Array(fields);
  }
}

/** The entities of a frame. */
export class View {
  /** @type {Field[]} */
  fields = [];
  /** By ascending slot. @type {{slot: number, values: Float64Array}[]} */
  shown = [];

  /** @param {number} id */
  find(id) {
    return this.shown.find((entity) => entity.slot === id - 1)?.values;
  }

  /** @type {(entities: Entity[], pool: Entity[]) => void} */
  toEntities(entities, pool) {
    const { fields, shown } = this;
    while (pool.length < shown.length) {
      pool.push(Object.fromEntries([...fields.map((field) => [field.name, 0]), ["id", 0]]));
    }
    for (let n = 0; n < shown.length; n++) {
      const entity = pool[n];
      const { slot, values } = shown[n];
      for (let i = 0; i < fields.length; i++) entity[fields[i].name] = values[i] / fields[i].scale;
      entity.id = slot + 1;
      entities[n] = entity;
    }
    entities.length = shown.length;
  }
}

/** A client's snapshots. Each entity has its own two samples. */
export class Buffer {
  /** @type {Rows | null} */
  newest = null;
  /** The latest snapshot that the render time has reached. */
  passed = { seq: -1, epoch: 0 };
  /** @type {Rows[]} */
  #ahead = [];
  /** @type {Track[]} */
  #tracks = [];
  #drawnAt = 0;
  #spare;

  /** @param {Field[]} fields */
  constructor(fields) {
    this.fields = fields;
    this.blends = new Blends(fields);
    this.history = new History(fields);
    this.#spare = new Track(0, fields.length);
  }

  /** @param {Part} part */
  open({ seq, tick, epoch }) {
    const { newest } = this;
    const s = this.history.ring[seq % WINDOW];
    if (s.seq !== seq) {
      const later = !newest || seq > newest.seq;
      if (newest && (seq <= newest.seq - WINDOW || later !== tick > newest.tick)) return null;
      this.#enter(s); // if no frames are being drawn
      s.begin(seq, tick, epoch);
      if (later) this.newest = s;
    }
    s.unsettled = true;
    return s;
  }

  /** Moves on to a moment, and reports whether there is a world by then. @param {Moment} moment */
  seek(moment) {
    // Where the last frame guessed, start from what it drew and fade the difference.
    const anchor = moment.jumped ? moment.render : this.#drawnAt;
    this.#settle(anchor);
    for (const track of this.#tracks) {
      if (!track.guessed) continue;
      const { offset, drawn } = track;
      track.fading = this.#interpolate(offset, track, anchor) === track.life;
      track.guessed = false;
      for (let i = 0; i < offset.length; i++) offset[i] = this.blends.gap(i, offset[i], drawn[i]);
    }
    this.#settle(moment.render);
    this.#drawnAt = moment.render;
    return this.passed.seq >= 0;
  }

  /** @type {(view: View, moment: Moment, way: Drawing) => void} */
  draw(view, moment, way) {
    let count = 0;
    for (const track of this.#tracks) {
      const { values, slot } = track;
      const life = this.sample(values, slot, moment, way);
      if (way === "interpolated") {
        track.fading &&= life === track.life && this.blends.fade(values, track.offset, moment.elapsed);
        track.life = life;
        track.guessed = life !== 0 && !this.#next(slot);
        if (track.guessed) track.drawn.set(values);
      }
      if (life) view.shown[count++] = track;
    }
    view.shown.length = count;
    view.fields = this.fields;
  }

  /** @type {(out: Float64Array, slot: number, moment: Moment, way: Drawing) => number} */
  sample(out, slot, moment, way) {
    const track = this.#tracks[slot];
    if (!track) return 0;
    if (way === "interpolated") return this.#interpolate(out, track, moment.render);
    let { last, before } = track;
    for (const s of this.#ahead) {
      if (s.find(slot) < 0) continue;
      before = last;
      last = last === this.#spare.last ? this.#spare.before : this.#spare.last;
      last.take(s, s.find(slot));
    }
    this.#extrapolate(out, before, last, way === "newest" ? 0 : Math.min(moment.now - last.time, MAX_EXTRAPOLATION));
    return last.row[0];
  }

  /** The first snapshot ahead that tells of a slot. @param {number} slot */
  #next(slot) {
    for (const s of this.#ahead) if (s.find(slot) >= 0) return s;
    return null;
  }

  /** @type {(out: Float64Array, track: Track, time: number) => number} */
  #interpolate(out, { slot, last, before }, time) {
    const life = last.row[0];
    if (!life) return 0;
    const next = this.#next(slot);
    if (next) {
      // One that jumps or goes waits until that snapshot's time.
      const at = next.find(slot);
      const moves = next.rows[at] === life && next.time > last.time;
      const along = moves ? Math.max((time - last.time) / (next.time - last.time), 0) : 0;
      this.blends.mix(out, last.row, 0, next.rows, at, along);
    } else {
      this.#extrapolate(out, before, last, Math.min(time - last.time, CARRY_ON));
    }
    return life;
  }

  /** @type {(out: Float64Array, before: Sample, last: Sample, by: number) => void} */
  #extrapolate(out, before, last, by) {
    const moves = by > 0 && before.row[0] === last.row[0] && last.time > before.time;
    this.blends.mix(out, last.row, 0, before.row, 0, moves ? -by / (last.time - before.time) : 0);
  }

  /** @param {number} time */
  #settle(time) {
    const newest = this.newest?.seq ?? -1;
    this.#ahead.length = 0;
    for (let seq = newest - WINDOW + 1; seq <= newest; seq++) {
      const s = this.history.at(seq);
      if (!s) continue;
      if (s.time <= time) this.#enter(s);
      else if (this.passed.seq < 0 || s.epoch === this.passed.epoch) this.#ahead.push(s);
    }
  }

  /** @param {Rows} s */
  #enter(s) {
    if (!s.unsettled) return;
    s.unsettled = false;
    const tracks = this.#tracks;
    if (s.seq > this.passed.seq) {
      if (s.epoch !== this.passed.epoch) tracks.length = 0; // a new scene has no past
      this.passed = { seq: s.seq, epoch: s.epoch };
    }
    if (s.epoch !== this.passed.epoch) return;
    for (let slot = 0; slot < s.slots; slot++) {
      tracks[slot] ??= new Track(slot, this.fields.length);
      const track = tracks[slot];
      const { last, before } = track;
      if (s.find(slot) < 0 || s.seq <= last.seq) continue;
      before.take(s, s.find(slot));
      track.last = before;
      track.before = last;
    }
  }
}
