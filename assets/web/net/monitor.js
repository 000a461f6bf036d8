// Keeps what netcode.Stats is made of, by the rules of netcode's monitor, marks, causes and watch.
// It takes times in ns, and keeps them in ms.

import { DRAWINGS } from "./timeline.js";
import { MS, SECOND, TICK } from "./wire.js";

/**
 * @typedef {ReturnType<Monitor["stats"]>} Stats
 * @typedef {import("./stream.js").Picture} Picture
 * @typedef {import("./buffer.js").Buffer} Buffer
 * @typedef {{from: number, to: number, frames: number, cause: string, cure: number}} Run
 * @typedef {{x: number, y: number, jump: boolean, life: number, at: number, seq: number}} Point
 */

export const MAX_DELAY = SECOND;
const [MARKS, RUNS, STEP, STRAGGLERS] = [240, 32, 50, 500];
/** @type {Record<string, string>} */
const CAUSES = {
  none: "",
  loss: "starved because snapshots were lost.",
  jitter: "starved because snapshots came late (jitter).",
  stall: "starved because the host stalled.",
  hitch: "came late because this machine hitched. The network is not to blame.",
  sparse: "starved because snapshots are sent too rarely.",
};

/** Follows one entity. */
class Watch {
  id = 0;
  epoch = 0;
  /** @type {Point[][]} */
  trails = [];

  /** @type {(fields: Buffer["fields"], row: ArrayLike<number>) => {x: number, y: number}} */
  place(fields, row) {
    const [x, y] = ["X", "Y"].map((name) => fields.findIndex((f) => f.name === name)).map((i) => row[i] / fields[i]?.scale);
    return { x, y };
  }

  /** @type {(picture: Picture | null, x: number, y: number) => void} */
  pick(picture, x, y) {
    let nearest = Infinity;
    Object.assign(this, { id: 0, epoch: picture?.epoch, trails: [[], [], []] });
    for (const { slot, values } of picture?.view.shown ?? []) {
      const at = this.place(picture?.view.fields ?? [], values);
      const far = Math.hypot(at.x - x, at.y - y);
      if (far < nearest) [nearest, this.id] = [far, slot + 1];
    }
  }

  /** @type {(picture: Picture, buffer: Buffer) => void} */
  follow({ epoch, view, moment }, buffer) {
    if (epoch !== this.epoch || !view.find(this.id)) this.id = 0;
    if (!this.id) return;
    const row = new Float64Array(buffer.fields.length);
    for (const [way, trail] of this.trails.entries()) {
      const life = buffer.sample(row, this.id - 1, moment, DRAWINGS[way]);
      if (life) trail.push({ ...this.place(buffer.fields, row), jump: life !== trail.at(-1)?.life, life, at: moment.now, seq: 0 });
      while (Math.abs(moment.now - trail[0]?.at) > 1.5 * SECOND) trail.shift();
    }
  }

  /** @param {Buffer} [buffer] */
  report(buffer) {
    const dots = [];
    for (let age = 59; this.id && buffer?.newest && age >= 0; age--) {
      const s = buffer.history.at(buffer.newest.seq - age);
      const at = s?.epoch === this.epoch ? s.find(this.id - 1) : -1;
      if (s?.rows[at]) dots.push({ seq: s.seq, ...this.place(buffer.fields, s.rows.subarray(at + 1)) });
    }
    return { id: this.id, dots, trails: this.trails.map((trail) => [...trail]) };
  }
}

export class Monitor {
  watch = new Watch();
  totals = { frames: 0, clockJumps: 0, reconnects: 0, snapshots: 0, late: 0, packets: 0, dropped: 0, duplicates: 0, bytesIn: 0, bytesOut: 0 };
  #rate = 0;
  #newest = 0;
  #roundTrip = 0;
  #usual = 0;
  /** @type {{seq: number, time: number, fate: string, bytes: number, lateness: number, missing: number, stalled?: boolean}[]} */
  #marks = [];
  /** @type {{step: number, margin: number, roundTrip: number, tickCost: number, correction: number, totals: Monitor["totals"]}[]} */
  #samples = [];
  /** Still starving. @type {Run | undefined} */
  #open;
  /** Stragglers may yet change their cause. @type {(Run & {after: number, until: number, due: number})[]} */
  #suspects = [];
  /** @type {Run[]} */
  #runs = [];

  /** @param {number} rate */
  welcomed(rate) {
    this.#conclude(Infinity);
    if (this.#open) this.#note(this.#open);
    this.#open = undefined;
    this.#rate = rate;
    this.#marks = [];
    this.watch.id = 0;
  }

  /** @type {(now: number, arrival: import("./stream.js").Arrival, delay: number) => void} */
  arrived(now, arrival, delay) {
    const { seq, skipped } = arrival.part;
    const [{ part, passed, stalled }, marks, time, lateness] = [arrival, this.#marks, arrival.time / MS, arrival.lateness / MS];
    const after = marks.at(-1)?.seq ?? seq - 1;
    if (seq > after) {
      const [gap, steps] = [time - this.#newest, seq - after];
      if (this.#open) {
        const cure = 5 * Math.floor((arrival.needed ?? 0) / MS / 5 + 1);
        const stall = (stalled && part.late / MS > lateness / 2) || gap > (1000 * steps) / this.#rate + (2 * TICK) / MS;
        let cause = skipped || gap > delay / MS ? "sparse" : "jitter";
        if (steps - 1 > skipped) cause = lateness > gap ? "jitter" : "loss";
        const verdict = { cause: stall ? "stall" : cause, cure: cure > delay / MS && cure <= 1000 ? cure : 0 };
        this.#suspects.push({ ...this.#open, ...verdict, after, until: seq, due: now + (cause === "loss" ? STRAGGLERS * MS : 0) });
        this.#open = undefined;
      }
      for (let before = Math.min(steps, MARKS) - 1; before >= 0; before--) {
        const fate = before && before <= skipped ? "withheld" : "dropped";
        marks.push({ seq: seq - before, time: time - (gap / steps) * before, fate, bytes: 0, lateness: 0, missing: 0 });
      }
      marks.splice(0, marks.length - MARKS);
      this.#newest = time;
    }
    const mark = marks[seq - marks[0].seq];
    if (mark && !mark.bytes) {
      const fate = passed ? "late" : part.thinned ? "withheld" : seq < after ? "reordered" : "on time";
      Object.assign(mark, { time, lateness, stalled, fate, missing: part.parts });
      this.totals.snapshots++;
      this.totals.late += +passed;
    }
    if (mark) Object.assign(mark, { bytes: mark.bytes + part.bytes, missing: mark.missing - 1 });
    this.#roundTrip = part.roundTrip / MS;
    const sample = this.#sample(now);
    sample.tickCost = Math.max(sample.tickCost, part.tickCost / MS);
  }

  /** @type {(inputs: number, error: number) => void} */
  judged(_, error) {
    const sample = this.#samples.at(-1);
    if (sample) sample.correction = Math.max(sample.correction, error);
  }

  /** @type {(now: number, picture: Picture, live: boolean, starved: boolean, buffer?: Buffer) => void} */
  drew(now, picture, live, starved, buffer) {
    const [to, elapsed, sample] = [picture.moment.render / MS, picture.moment.elapsed / MS, this.#sample(now)];
    sample.margin = Math.min(sample.margin, this.#newest - to);
    this.totals.frames++;
    this.#usual ||= Math.min(elapsed, 1000);
    const limit = Math.max(50, 2.5 * this.#usual);
    if (live) this.#usual += (Math.min(elapsed, limit) - this.#usual) / 8;
    if (live && elapsed > limit) {
      this.#note({ from: to - elapsed, to, frames: 1, cause: "hitch", cure: 0 });
    } else if (starved) {
      this.#open = { from: this.#open?.from ?? to, to, frames: (this.#open?.frames ?? 0) + 1, cause: "loss", cure: 0 };
    }
    this.#conclude(now);
    if (live && buffer && this.watch.id) this.watch.follow(picture, buffer);
  }

  /** @param {number} now @param {import("./timeline.js").Clock} clock @param {number} delay @param {boolean} drawn @param {Buffer} [buffer] */
  stats(now, clock, delay, drawn, buffer) {
    this.#sample(now);
    const [renderTime, quiet, closed] = [clock.render / MS, clock.now(now) / MS - this.#newest, this.#samples.slice(0, -1)];
    /** @type {(total: keyof Monitor["totals"], i?: number) => number} */
    const perSecond = (total, i = closed.length - 1) => {
      const steps = Math.min(i, 1000 / STEP);
      return steps > 0 ? ((closed[i].totals[total] - closed[i - steps].totals[total]) * 1000) / STEP / steps : 0;
    };
    let margin = 0;
    const history = closed.map((s, i) => {
      if (s.margin < Infinity) margin = s.margin;
      return { ...s, margin, bytesIn: perSecond("bytesIn", i) };
    });
    const timeline = this.#marks.map((m, i, all) => ({ ...m, fate: m.missing > 0 && all[i + 1] ? "dropped" : m.fate }));
    const ahead = timeline.filter((m) => m.bytes && m.time > renderTime);

    const recent = [...this.#runs.filter((run) => Math.abs(renderTime - run.to) < 5000), ...this.#suspects];
    const counts = Object.keys(CAUSES).map((c) => recent.reduce((sum, run) => sum + (run.cause === c ? run.frames : 0), 0));
    const frames = Math.max(...counts);
    const cause = Object.keys(CAUSES)[counts.indexOf(frames)];
    const cure = Math.max(0, ...recent.map((run) => (run.cure > delay / MS ? run.cure : 0)));
    let verdict = `${frames} frame${frames > 1 ? "s" : ""} ${CAUSES[cause]}${cure ? ` A delay of ${cure} ms would have hidden it.` : ""}`;
    if (!frames) verdict = "Smooth: every frame lay between two snapshots.";
    if (this.#open && (!frames || quiet > delay / MS + STRAGGLERS)) verdict = `Nothing has come from the host for ${(quiet / 1000).toFixed(1)} s.`;
    return {
      renderTime,
      now: clock.now(now) / MS,
      delay: delay / MS,
      rate: this.#rate,
      buffered: ahead.length,
      from: timeline.findLast((m) => m.bytes && m.time <= renderTime)?.seq ?? -1,
      to: ahead[0]?.seq ?? -1,
      roundTrip: this.#roundTrip,
      jitter: clock.jitter / MS,
      bytesIn: perSecond("bytesIn"),
      bytesOut: perSecond("bytesOut"),
      frameRate: perSecond("frames"),
      timeline,
      history: history.slice(-200),
      badFrames: this.#runs.slice(-RUNS),
      verdict: drawn ? verdict : "Waiting for the first snapshots.",
      cause,
      cure,
      watched: this.watch.report(buffer),
      totals: { ...this.totals },
    };
  }

  /** Closes the steps before now, and returns the one that is open. @param {number} now */
  #sample(now) {
    const [samples, step] = [this.#samples, Math.floor(now / MS / STEP)];
    for (let next = Math.max((samples.at(-1)?.step ?? step - 1) + 1, step - MARKS); next <= step; next++) {
      samples.push({ step: next, margin: Infinity, roundTrip: this.#roundTrip, tickCost: 0, correction: 0, totals: { ...this.totals } });
      if (samples.length > MARKS) samples.shift();
    }
    return samples[samples.length - 1];
  }

  /** @param {number} now */
  #conclude(now) {
    while (this.#suspects[0]?.due <= now) {
      const [run] = this.#suspects.splice(0, 1);
      const straggler = this.#marks.find((m) => m.bytes && m.seq > run.after && m.seq < run.until);
      if (straggler && run.cause === "loss") run.cause = straggler.stalled ? "stall" : "jitter";
      this.#note(run);
    }
  }

  /** @param {Run} run */
  #note(run) {
    this.#runs.splice(this.#runs.findLastIndex((other) => other.to <= run.to) + 1, 0, run);
    if (this.#runs.length > MARKS) this.#runs.shift();
  }
}
