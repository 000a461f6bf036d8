// One plain line on how the last seconds went, and why.

import { MS, SECOND } from "../wire/wire.js";
import { STRAGGLER_WAIT } from "./causes.js";

/**
 * @import {Cause, Causes} from "./causes.js"
 * @import {Marks} from "./marks.js"
 */

/** How many whole seconds of render time the verdict covers. */
const VERDICT_SECONDS = 5;

/**
 * In the order that breaks a tie.
 * @type {Record<Cause, string>}
 */
const EXPLANATIONS = {
  loss: "starved because snapshots were lost.",
  jitter: "starved because snapshots came late (jitter).",
  stall: "starved because the host stalled.",
  hitch: "came late because this machine hitched. The network is not to blame.",
  sparse: "starved because snapshots are sent too rarely.",
};

/**
 * Returns the verdict, the cause that spoiled most frames, and the delay in ms that would have saved all that a
 * delay can, or 0 if the one in force does.
 * @param {Causes} causes
 * @param {Marks} marks
 * @param {{drawn: boolean, render: number, quiet: number, delay: number}} state quiet is the time without a snapshot.
 */
export function judge(causes, marks, { drawn, render, quiet, delay }) {
  const since = (Math.trunc(render / SECOND) - VERDICT_SECONDS + 1) * SECOND;
  const recent = causes.runs.filter((run) => run.to >= since && run.to < since + VERDICT_SECONDS * SECOND);
  const cure = Math.max(0, ...recent.map((run) => (run.cure > delay ? run.cure / MS : 0)));
  /** @type {Cause | "none"} */
  let cause = "none";
  let frames = 0;
  for (const candidate of /** @type {Cause[]} */ (Object.keys(EXPLANATIONS))) {
    const spoiled = recent.reduce((sum, run) => sum + (run.cause === candidate ? run.frames : 0), 0);
    if (spoiled > frames) [cause, frames] = [candidate, spoiled];
  }

  let verdict = "Smooth: every frame lay between two snapshots.";
  if (!drawn) {
    verdict = "Waiting for the first snapshots.";
  } else if (causes.open && quiet > delay + STRAGGLER_WAIT + SECOND / marks.rate) {
    verdict = `Nothing has come from the host for ${(quiet / SECOND).toFixed(1)} s.`;
  } else if (cause !== "none") {
    verdict = `${frames} ${frames === 1 ? "frame" : "frames"} ${EXPLANATIONS[cause]}`;
    if (cure) verdict += ` A delay of ${cure} ms would have hidden it.`;
  } else if (causes.open || causes.suspects.length) {
    verdict = "Frames have just starved; the cause will show in a moment.";
  } else if (
    marks
      .timeline()
      .slice(-marks.rate)
      .some((mark) => mark.fate === "withheld")
  ) {
    verdict = "The host is sending less than all, to spare the link: some entities are guessed.";
  }
  return { verdict, cause, cure };
}
