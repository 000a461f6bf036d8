// One plain line on how the last seconds went, and why.

import { MAX_REWIND, MS, SECOND } from "../wire/wire.js";
import { STRAGGLER_WAIT } from "./causes.js";
import { sumTrouble } from "./trouble.js";

/**
 * @import {Cause, Causes} from "./causes.js"
 * @import {Marks} from "./marks.js"
 */

/** The usual time between frames from which motion does not look smooth. */
const CHOPPY_OVER = SECOND / 24;
/** The usual time between frames from which a page, having one thread, acks so late that the host may see a queue. */
const SWAMPED_OVER = SECOND / 8;
/** About how many ticks an input waits, at both ends together. */
const INPUT_WAIT = 2;

/** @type {Record<Cause, string>} */
const EXPLANATIONS = {
  loss: "starved because snapshots were lost.",
  jitter: "starved because snapshots came late (jitter).",
  stall: "starved because the host stalled.",
  hitch: "came late because this machine hitched. The network is not to blame.",
  sparse: "starved because snapshots are sent too rarely.",
  narrow: "starved because the line was too narrow.",
};
const TCP_EXPLANATION =
  "starved because snapshots came late. On a WebSocket, TCP holds them up while it resends a lost packet.";

/** @param {number} count */
const countFrames = (count) => `${count} ${count === 1 ? "frame" : "frames"}`;

/**
 * Returns the verdict, the cause of most bad frames, and a delay in ms that would have saved them, or 0 if the chosen
 * one does.
 * @param {Causes} causes
 * @param {Marks} marks
 * @param {object} state
 * @param {boolean} state.drawn
 * @param {number} state.render
 * @param {number} state.quiet The time without a snapshot.
 * @param {number} state.delay
 * @param {number} state.extraDelay
 * @param {string} state.drawing
 * @param {string} state.transport
 * @param {number} state.roundTrip
 * @param {number} state.bandwidth
 */
export function judge(causes, marks, state) {
  const { drawn, render, quiet, delay, extraDelay, drawing, transport, roundTrip, bandwidth } = state;
  const trouble = sumTrouble(causes, render, delay - extraDelay, causes.roughness.at(marks.newestTime));
  const { cause } = trouble;
  // The other ways to draw have no delay, and on a narrow line it rises by itself.
  const cure = drawing === "interpolated" && !bandwidth ? trouble.cure / MS : 0;

  const frameRate = Math.max(Math.round(SECOND / causes.usualFrameTime), 1);
  let verdict = "Smooth: every frame lay between two snapshots.";
  if (!drawn) {
    verdict = "Waiting for the first snapshots.";
  } else if (causes.open && quiet > delay + STRAGGLER_WAIT + SECOND / marks.rate) {
    verdict = `Nothing has come from the host for ${(quiet / SECOND).toFixed(1)} s.`;
  } else if (drawing === "newest") {
    verdict = "Drawing the newest snapshot as it is: each late or lost one shows as a stutter.";
  } else if (drawing === "extrapolated") {
    verdict = "Drawing a guess of the present: each turn overshoots until a snapshot corrects it.";
  } else if (bandwidth && cause !== "stall" && causes.usualFrameTime > SWAMPED_OVER) {
    verdict = `The host sends less: your line is narrow, or this machine, at ${frameRate} frames a second, is too busy.`;
  } else if (bandwidth && cause !== "stall") {
    const kbits = Math.max(Math.round(Number(bandwidth.toPrecision(bandwidth < 10000 ? 1 : 2)) / 1000), 1);
    verdict = `Your line carries about ${kbits} kbit/s, so the host sends less.`;
  } else if (extraDelay && (cause === "none" || cause === "hitch")) {
    verdict = "The host is sending fewer snapshots, to see whether the line is full.";
  } else if (cause !== "none") {
    const byTcp = transport === "websocket" && (cause === "loss" || cause === "jitter");
    verdict = `${countFrames(trouble.frames)} ${byTcp ? TCP_EXPLANATION : EXPLANATIONS[cause]}`;
    const beyondReach = cure * MS + roundTrip + INPUT_WAIT * marks.tick > MAX_REWIND;
    const warning = beyondReach ? ", but aim would miss: that is beyond lag compensation" : "";
    if (cure) verdict += ` A delay of ${cure} ms would have hidden it${warning}.`;
  } else if (causes.open || causes.suspects.length) {
    verdict = "Frames have just starved; the cause will show in a moment.";
  } else if (trouble.cured) {
    verdict = `The delay now covers what starved ${countFrames(trouble.cured)}.`;
  } else if (
    marks
      .timeline()
      .slice(-marks.rate)
      .some((mark) => mark.fate === "withheld")
  ) {
    verdict = "The host is sending less than all, to spare the link: some entities are guessed.";
  } else if (causes.usualFrameTime > CHOPPY_OVER) {
    verdict = `The network keeps up, but this machine draws only ${frameRate} frames a second.`;
  }
  if (extraDelay && drawing === "interpolated") {
    verdict += ` The delay is raised from ${Math.round((delay - extraDelay) / MS)} to ${Math.round(delay / MS)} ms.`;
  }
  return { verdict, cause, cure };
}
