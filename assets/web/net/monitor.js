// What netcode.Stats is made of: see monitor.go, marks.go, causes.go and watch.go.

import { DRAWINGS } from "./timeline.js";
import { MS, SECOND, TICK, tickTime } from "./wire.js";

const KEPT = 240; // marks, samples and runs
const SAMPLE_RATE = 20;
const STRAGGLERS = 500 * MS;
/** @type {Record<string, string>} */
const CAUSES = {
  none: "",
  loss: "starved because snapshots were lost.",
  jitter: "starved because snapshots came late (jitter).",
  stall: "starved because the host stalled.",
  hitch: "came late because this machine hitched. The network is not to blame.",
  sparse: "starved because snapshots are sent too rarely.",
};

/** @type {(fields: Field[], row: ArrayLike<number>) => {x: number, y: number}} */
function place(fields, row) {
  const [x, y] = ["X", "Y"].map((name) => fields.findIndex((field) => field.name === name));
  return { x: row[x] / fields[x]?.scale, y: row[y] / fields[y]?.scale };
}

export class Monitor {
  totals = { frames: 0, reconnects: 0, snapshots: 0, late: 0, dropped: 0, bytesIn: 0, bytesOut: 0 };
  /** @type {Watch | null} */
  watch = null;
  #rate = 0;
  #newest = 0;
  #roundTrip = 0;
  #usual = 0;
  #outage = "";
  /** @type {Fate[]} */
  #marks = [];
  /** @type {Step[]} */
  #samples = [];
  /** Still starving. @type {Run | null} */
  #open = null;
  /** @type {Suspect[]} */
  #suspects = [];
  /** @type {Run[]} */
  #runs = [];

  /** @param {Welcome} welcome */
  welcomed({ rate, seq, tick, resumed }) {
    this.#conclude(Infinity);
    const made = ((seq - (this.#marks.at(-1)?.seq ?? 0)) * SECOND) / rate;
    this.#outage = resumed && made < (tickTime(tick) - this.#newest) / 2 ? "stall" : "loss";
    this.watch = null;
    this.#rate = rate;
    this.#marks = [];
  }

  /** @type {(now: number, part: Part, arrival: Arrival, delay: number) => void} */
  arrived(now, part, { time, lateness, passed, stalled, needed }, delay) {
    const { seq, skipped } = part;
    const marks = this.#marks;
    const after = marks.at(-1)?.seq ?? seq - 1;
    const gap = time - this.#newest;
    const steps = seq - after;
    if (steps > 0 && this.#open) {
      let cause = skipped || gap > delay ? "sparse" : "jitter";
      let due = now;
      if (!marks.length) {
        cause = this.#outage;
      } else if ((stalled && part.late > lateness / 2) || gap > steps * Math.trunc(SECOND / this.#rate) + 2 * TICK) {
        cause = "stall";
      } else if (steps - 1 > skipped) {
        cause = lateness > gap ? "jitter" : "loss";
        due += STRAGGLERS;
      }
      let cure = 5 * MS * Math.trunc(needed / MS / 5 + 1);
      if (cure <= delay || cure > SECOND) cure = 0;
      const to = Math.max(this.#open.to, time - delay);
      this.#suspects.push({ ...this.#open, to, cause, cure, after, until: seq, due });
      this.#open = null;
    }
    for (let age = Math.min(steps, KEPT) - 1; age >= 0; age--) {
      const fate = age && age <= skipped ? "withheld" : "dropped";
      marks.push({ seq: seq - age, time: time - (gap / steps) * age, fate, bytes: 0, lateness: 0, missing: 0 });
      if (marks.length > KEPT) marks.shift();
      this.#newest = time;
    }
    const mark = marks[seq - marks[0].seq];
    if (mark) {
      if (!mark.bytes) {
        const fate = passed ? "late" : part.thinned ? "withheld" : steps < 0 ? "reordered" : "on time";
        Object.assign(mark, { time, lateness, stalled, fate, missing: part.parts });
        this.totals.snapshots++;
        this.totals.late += +passed;
      }
      mark.bytes += part.bytes;
      mark.missing--;
    }
    this.#roundTrip = part.roundTrip;
    const sample = this.#sample(now);
    sample.tickCost = Math.max(sample.tickCost, part.tickCost / MS);
  }

  /** @param {number} by */
  corrected(by) {
    const sample = this.#samples.at(-1);
    if (sample) sample.correction = Math.max(sample.correction, by);
  }

  /** @type {(now: number, picture: Picture, starved: boolean, live?: Snapshots) => void} */
  drew(now, { moment, epoch, view }, starved, live) {
    const { render: to, elapsed } = moment;
    const sample = this.#sample(now);
    sample.margin = Math.min(sample.margin, (this.#newest - to) / MS);
    this.totals.frames++;
    this.#usual ||= Math.min(elapsed, SECOND);
    const limit = Math.max(50 * MS, 2.5 * this.#usual);
    if (live) this.#usual += (Math.min(elapsed, limit) - this.#usual) / 8;
    if (live && elapsed > limit) {
      this.#note({ from: to - elapsed, to, frames: 1, cause: "hitch", cure: 0 });
    } else if (starved) {
      this.#open ??= { from: to, to, frames: 0, cause: "loss", cure: 0 };
      this.#open.to = to;
      this.#open.frames++;
    }
    this.#conclude(now);

    const { watch } = this;
    if (!watch || !live || !elapsed) return;
    if (epoch !== watch.epoch || !view.find(watch.id)) this.watch = null;
    const row = new Float64Array(live.fields.length);
    for (const [way, trail] of watch.trails.entries()) {
      const life = live.sample(row, watch.id - 1, moment, DRAWINGS[way]);
      if (life) trail.push({ ...place(live.fields, row), jump: life !== trail.at(-1)?.life, life, at: moment.now });
      while (Math.abs(moment.now - trail[0]?.at) > 1.5 * SECOND) trail.shift();
    }
  }

  /** @type {(picture: Picture, x: number, y: number) => void} */
  pick({ epoch, view }, x, y) {
    let nearest = Infinity;
    for (const { slot, values } of view.shown) {
      const at = place(view.fields, values);
      const distance = Math.hypot(at.x - x, at.y - y);
      if (distance < nearest) [nearest, this.watch] = [distance, { id: slot + 1, epoch, trails: [[], [], []] }];
    }
  }

  /** @param {number} now @param {RenderClock} clock @param {number} delay @param {Snapshots} [buffer] */
  stats(now, clock, delay, buffer) {
    this.#sample(now);
    const closed = this.#samples.slice(0, -1);
    /** @type {(total: keyof Totals, i?: number) => number} */
    const perSecond = (total, i = closed.length - 1) => {
      const steps = Math.min(i, SAMPLE_RATE);
      return steps > 0 ? Math.trunc(((closed[i][total] - closed[i - steps][total]) * SAMPLE_RATE) / steps) : 0;
    };
    let margin = Infinity;
    const history = closed.flatMap((sample, i) => {
      if (i < closed.length - 10 * SAMPLE_RATE) return [];
      if (sample.margin < Infinity) margin = sample.margin;
      return margin < Infinity ? { ...sample, margin, bytesIn: perSecond("bytesIn", i) } : [];
    });
    const marks = this.#marks;
    const timeline = marks.map((mark, i) => ({
      ...mark,
      time: mark.time / MS,
      lateness: mark.lateness / MS,
      fate: mark.missing > 0 && marks[i + 1] ? "dropped" : mark.fate,
    }));
    const ahead = marks.filter((mark) => mark.bytes && mark.time > clock.render);
    const { id = 0, epoch = 0, trails = [[], [], []] } = this.watch ?? {};
    const dots = [];
    for (let age = 59; id && buffer?.newest && age >= 0; age--) {
      const s = buffer.history.at(buffer.newest.seq - age);
      const at = s?.epoch === epoch ? s.find(id - 1) : -1;
      if (s?.rows[at]) dots.push({ seq: s.seq, ...place(buffer.fields, s.rows.subarray(at + 1)) });
    }
    return {
      renderTime: clock.render / MS,
      now: clock.now(now) / MS,
      delay: delay / MS,
      rate: this.#rate,
      buffered: ahead.length,
      from: marks.findLast((mark) => mark.bytes && mark.time <= clock.render)?.seq ?? -1,
      to: ahead[0]?.seq ?? -1,
      roundTrip: this.#roundTrip / MS,
      jitter: clock.jitter / MS,
      bytesIn: perSecond("bytesIn"),
      bytesOut: perSecond("bytesOut"),
      frameRate: perSecond("frames"),
      timeline,
      history,
      badFrames: this.#runs
        .slice(-32)
        .map((run) => ({ ...run, from: run.from / MS, to: run.to / MS, cure: run.cure / MS })),
      ...this.#verdict(clock.render, clock.now(now) - this.#newest, delay, timeline),
      watched: { id, dots, trails: trails.map((trail) => [...trail]) },
      totals: { ...this.totals },
    };
  }

  /** @param {number} render @param {number} quiet @param {number} delay @param {Fate[]} timeline */
  #verdict(render, quiet, delay, timeline) {
    const since = (Math.trunc(render / SECOND) - 4) * SECOND;
    const recent = this.#runs.filter((run) => run.to >= since && run.to < since + 5 * SECOND);
    const cure = Math.max(0, ...recent.map((run) => (run.cure > delay ? run.cure / MS : 0)));
    let [cause, frames] = ["none", 0];
    for (const name in CAUSES) {
      const count = recent.reduce((sum, run) => sum + (run.cause === name ? run.frames : 0), 0);
      if (count > frames) [cause, frames] = [name, count];
    }
    let verdict = `${frames} frame${frames > 1 ? "s" : ""} ${CAUSES[cause]}`;
    if (cure) verdict += ` A delay of ${cure} ms would have hidden it.`;
    if (!frames) {
      verdict = timeline.slice(-this.#rate).some((mark) => mark.fate === "withheld")
        ? "The host is sending less than all, to spare the link: some entities are guessed."
        : "Smooth: every frame lay between two snapshots.";
      if (this.#open || this.#suspects.length) verdict = "Frames have just starved; the cause will show in a moment.";
    }
    if (this.#open && quiet > delay + STRAGGLERS + SECOND / this.#rate) {
      verdict = `Nothing has come from the host for ${(quiet / SECOND).toFixed(1)} s.`;
    }
    return { verdict: this.totals.frames ? verdict : "Waiting for the first snapshots.", cause, cure };
  }

  /** @param {number} now */
  #sample(now) {
    const samples = this.#samples;
    const last = Math.trunc(now / (SECOND / SAMPLE_RATE));
    for (let step = Math.max((samples.at(-1)?.step ?? last - 1) + 1, last - KEPT); step <= last; step++) {
      const figures = { ...this.totals, roundTrip: this.#roundTrip / MS };
      Object.assign(samples.at(-1) ?? {}, figures);
      if (samples.push({ ...figures, step, margin: Infinity, tickCost: 0, correction: 0 }) > KEPT) samples.shift();
    }
    return samples[samples.length - 1];
  }

  /** @param {number} now */
  #conclude(now) {
    while (this.#suspects[0]?.due <= now) {
      const [run] = this.#suspects.splice(0, 1);
      const straggler = this.#marks.find((mark) => mark.bytes && mark.seq > run.after && mark.seq < run.until);
      if (straggler && run.cause === "loss") run.cause = straggler.stalled ? "stall" : "jitter";
      this.#note(run);
    }
  }

  /** @param {Run} run */
  #note(run) {
    this.#runs.splice(this.#runs.findLastIndex((other) => other.to <= run.to) + 1, 0, run);
    if (this.#runs.length > KEPT) this.#runs.shift();
  }
}
