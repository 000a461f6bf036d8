// Takes what happens to a client, and makes its statistics.

import { MS, SECOND } from "../wire/wire.js";
import { Causes } from "./causes.js";
import { Graphs } from "./graphs.js";
import { Marks } from "./marks.js";
import { Counts } from "./totals.js";
import { Traffic } from "./traffic.js";
import { judge } from "./verdict.js";
import { Watch } from "./watch.js";

/**
 * @import {Arrival, Picture} from "../client/feed.js"
 * @import {Buffer} from "../timeline/buffer.js"
 * @import {Clock} from "../timeline/clock.js"
 * @import {Drawer} from "../timeline/draw.js"
 * @import {Welcome} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 */

/**
 * As netcode.Stats, with times in ms, and with fates and causes as words.
 * @typedef {ReturnType<Monitor["stats"]>} Stats
 */

const RUNS_SHOWN = 32;

export class Monitor {
  counts = new Counts();
  watch = new Watch();
  traffic = new Traffic(this.counts);
  #marks = new Marks();
  #causes = new Causes(this.#marks, this.counts);
  #graphs = new Graphs(this.counts);

  /** @param {Welcome} welcome */
  welcomed(welcome) {
    this.#causes.welcomed(welcome);
    this.#marks.restart(welcome.rate);
    this.#marks.tick = Math.trunc(SECOND / welcome.tickRate);
    this.traffic.fields = welcome.entity;
    this.watch.stop();
    this.throttled(0, false);
  }

  /**
   * Takes the host's word on what it holds back: its estimate of a narrow line in bits a second, or 0 for a wide one,
   * and whether the delay is raised.
   * @type {(bandwidth: number, raised: boolean) => void}
   */
  throttled(bandwidth, raised) {
    this.#graphs.bandwidth = bandwidth;
    this.#causes.narrow = bandwidth > 0;
    this.#causes.throttled = raised;
  }

  /** @type {(now: number, part: Part, arrival: Arrival, delay: number, transport: string) => void} */
  arrived(now, part, arrival, delay, transport) {
    this.#causes.arrived(now, part, arrival, delay);
    this.#marks.add(part, arrival, this.counts, transport);
    this.traffic.addPart(now);
    this.#graphs.roundTrip = part.roundTrip / MS;
    const step = this.#graphs.advance(now);
    step.tickCost = Math.max(step.tickCost, part.tickCost / MS);
  }

  /**
   * Takes the error of the prediction after that many more inputs, in the entity's own units.
   * @type {(inputs: number, error: number) => void}
   */
  reconciled(inputs, error) {
    this.counts.predictions += inputs;
    if (error > 0) this.counts.corrections++;
    const step = this.#graphs.current();
    if (step) step.correction = Math.max(step.correction, error);
  }

  /**
   * Takes a frame. It has a drawer if it comes from a live connection.
   * @type {(now: number, picture: Picture, starved: boolean, drawer?: Drawer) => void}
   */
  drew(now, picture, starved, drawer) {
    const step = this.#graphs.advance(now);
    step.margin = Math.min(step.margin, (this.#marks.newestTime - picture.moment.render) / MS);
    this.counts.frames++;
    this.#causes.drewAt = now;
    if (starved) this.counts.starvedFrames++;
    this.#causes.drew(picture.moment, starved, !!drawer);
    this.#causes.conclude(now);
    if (drawer) this.watch.follow(picture, drawer);
  }

  /**
   * @param {number} now
   * @param {Clock} clock
   * @param {{delay: number, extraDelay: number, drawing: string, transport: string}} state
   * @param {Buffer} [buffer]
   */
  stats(now, clock, { delay, extraDelay, drawing, transport }, buffer) {
    const graphs = this.#graphs;
    const marks = this.#marks;
    const { render } = clock;
    graphs.advance(now);
    const arrived = marks.list.filter((mark) => mark.bytes);
    const ahead = arrived.filter((mark) => mark.time > render);
    const quiet = clock.now(now) - marks.newestTime;
    const drawn = this.counts.frames > 0;
    const { bandwidth } = graphs;
    const state = {
      drawn,
      render,
      quiet,
      delay,
      extraDelay,
      drawing,
      transport,
      bandwidth,
      roundTrip: graphs.roundTrip * MS,
    };
    return {
      /** What carries the snapshots: "webrtc" or "websocket". */
      transport,
      renderTime: render / MS,
      /** The server time of a snapshot that arrives this instant. The render time aims at this less the delay. */
      now: clock.now(now) / MS,
      /** In force: the chosen or automatic one, plus extraDelay. */
      delay: delay / MS,
      /** Added while the host holds snapshots back. */
      extraDelay: extraDelay / MS,
      /** Snapshots a second. */
      rate: marks.rate,
      /** Snapshots that are ahead of the render time. */
      buffered: ahead.length,
      /** The seq of the snapshot before the render time. */
      from: arrived.findLast((mark) => mark.time <= render)?.seq ?? -1,
      /** The seq of the one after it, or -1 when starved. */
      to: ahead[0]?.seq ?? -1,
      roundTrip: graphs.roundTrip,
      jitter: clock.jitter / MS,
      /** What the host finds the line to carry in bits a second, while that is too little. Otherwise 0. */
      bandwidth,
      /** In the last second, like bytesOut and frameRate. */
      bytesIn: graphs.perSecond("bytesIn"),
      bytesOut: graphs.perSecond("bytesOut"),
      frameRate: graphs.perSecond("frames"),
      timeline: marks.timeline(),
      history: graphs.history(),
      badFrames: this.#causes.runs
        .slice(-RUNS_SHOWN)
        .map((run) => ({ ...run, from: run.from / MS, to: run.to / MS, cure: run.cure / MS })),
      ...judge(this.#causes, marks, state),
      /** Where the bytes went in the last 5 to 10 seconds, the largest use first, if settings.countTraffic is set. */
      traffic: this.traffic.report(now),
      watched: this.watch.report(buffer),
      totals: { ...this.counts },
    };
  }
}
