// The timeline: a mark for each snapshot, the buffer, the render time and the bad frames. Lengths are in CSS px.

import { clamp } from "../../scene/math.js";
import { byId } from "../dom.js";
import { Align, Pen } from "../pen.js";
import { theme } from "../theme.js";
import { millis } from "./format.js";
import { FATES } from "./marks.js";

/**
 * @import {Stats} from "../../net/index.js"
 * @typedef {(time: number) => number} Axis gives the x of a server time
 */

/** How far back the timeline reaches, in ms. */
const SPAN = 3800;
/** The ages that the scale names, in ms. */
const TICKS = [250, 500, 1000, 2000, 3000];
/** The room to the right of now, for snapshots that are early. */
const RIGHT_MARGIN = 30;

// The rows, from the top.
const LABELS_Y = 7;
const BAND_TOP = 14;
const BAND_HEIGHT = 26;
const MARKS_Y = BAND_TOP + BAND_HEIGHT / 2;
const SCALE_Y = 47;
const LEGEND_Y = 62;
const MARK_RADIUS = 4;

const pen = new Pen(byId("timeline"));

/**
 * The axis is logarithmic in age, so that the buffer is wide and a fault stays in view.
 * @type {(stats: Stats) => Axis}
 */
function axisOf({ now, rate }) {
  const linearPart = Math.max(80, 3000 / (rate || 1)); // ms: at least three snapshots
  const nowX = pen.canvas.clientWidth - RIGHT_MARGIN;
  return (time) => {
    const age = (now - time) / linearPart;
    return nowX * (1 - (age > 0 ? Math.log1p(age) : age) / Math.log1p(SPAN / linearPart));
  };
}

/** @param {Stats} stats */
export function drawTimeline(stats) {
  const { width } = pen.begin();
  const xOf = axisOf(stats);
  const cursorX = clamp(xOf(stats.renderTime), 0, width);
  pen.ink(theme.backdrop, 0.7).roundBox(0, BAND_TOP, width, BAND_HEIGHT, 3);
  drawBuffer(stats, xOf(stats.now), cursorX);
  drawBadFrames(stats, xOf, pen.ink(theme.text).text("drawing", cursorX - 5, LABELS_Y, Align.right).left);
  drawSnapshots(stats, xOf);
  drawScale(stats, xOf, cursorX);
  drawLegend(width);
}

/** @type {(stats: Stats, nowX: number, cursorX: number) => void} */
function drawBuffer({ delay }, nowX, cursorX) {
  const lineHeight = BAND_TOP + BAND_HEIGHT - 2;
  pen.ink(theme.accent, 0.16).box(cursorX, BAND_TOP, nowX - cursorX, BAND_HEIGHT);
  pen.ink(theme.accent).box(nowX, 2, 1, lineHeight);
  pen.text("now", nowX + 5, LABELS_Y);
  if (nowX - cursorX > 44) pen.text(millis(delay), (cursorX + nowX) / 2, LABELS_Y, Align.center);
  pen.ink(theme.text).box(cursorX - 1, 2, 2, lineHeight);
}

/**
 * Labels go from right to left, each where the last has left room.
 * @type {(stats: Stats, xOf: Axis, freeUpTo: number) => void}
 */
function drawBadFrames({ badFrames }, xOf, freeUpTo) {
  for (const { from, to, cause } of [...badFrames].reverse()) {
    const [left, right] = [xOf(from), xOf(to)];
    pen.ink(theme.bad, 0.45).box(left - 1, BAND_TOP, right - left + 2, BAND_HEIGHT);
    if (left < freeUpTo && right > 20) {
      freeUpTo = pen.ink(theme.bad).text(cause, Math.min(right + 10, freeUpTo - 5), LABELS_Y, Align.right).left;
    }
  }
}

/** @type {(stats: Stats, xOf: Axis) => void} */
function drawSnapshots({ timeline, rate, from, to }, xOf) {
  for (const { seq, time, fate } of timeline) {
    const x = xOf(time);
    const { mark, color } = FATES[fate];
    const radius = clamp(0.4 * (x - xOf(time - 1000 / rate)), 1, MARK_RADIUS);
    if (fate === "on time") {
      pen.ink(color, seq < from ? 0.6 : 1).mark(mark, x, MARKS_Y, radius);
    } else {
      // Where a fault would be hidden in the crowd it steps out of the row: up if it came, and down if not.
      const step = 2.6 * (MARK_RADIUS - radius) * (fate === "late" || fate === "reordered" ? -1 : 1);
      pen.ink(color).mark(mark, x, MARKS_Y + step, Math.min(radius + 2, MARK_RADIUS + 1));
    }
    if (seq === from || seq === to) pen.ink(theme.text).ring(x, MARKS_Y, 6.5, 1.25);
  }
}

/**
 * Numbers the two snapshots in use, and then names as many ages as fit to their left.
 * @type {(stats: Stats, xOf: Axis, cursorX: number) => void}
 */
function drawScale({ now, from, to }, xOf, cursorX) {
  const starved = to < 0;
  pen.ink(starved ? theme.bad : theme.text).text(starved ? "starved" : `#${to}`, cursorX + 4, SCALE_Y);
  let freeUpTo = pen.ink(theme.text).text(`#${from}`, cursorX - 4, SCALE_Y, Align.right).left;
  for (const age of TICKS) {
    const x = xOf(now - age);
    const label = age < 1000 ? `${age} ms` : `${age / 1000} s`;
    if (x + 24 < freeUpTo) freeUpTo = pen.ink(theme.muted).text(label, x, SCALE_Y, Align.center).left;
  }
}

/**
 * On a narrow screen it takes two rows, for which the style sheet makes the canvas taller.
 * @param {number} width
 */
function drawLegend(width) {
  const longestEntry = 76;
  const badFrames = { mark: /** @type {const} */ ("square"), color: `${theme.bad}80` };
  let [x, y] = [MARK_RADIUS, LEGEND_Y];
  for (const [name, { mark, color }] of Object.entries({ ...FATES, "bad frames": badFrames })) {
    if (x + longestEntry > width) [x, y] = [MARK_RADIUS, y + 13];
    pen.ink(color).mark(mark, x, y, MARK_RADIUS);
    x = pen.ink(theme.muted).text(name, x + 7, y).right + 10;
  }
}

/**
 * Describes the bad frames at x, or else the nearest snapshot.
 * @type {(stats: Stats, x: number | undefined) => string}
 */
export function describeTimeline(stats, x) {
  if (x === undefined || stats.timeline.length === 0) return "Point at a mark to ask about it.";
  const xOf = axisOf(stats);
  const run = stats.badFrames.find(({ from, to }) => x >= xOf(from) - 2 && x <= xOf(to) + 2);
  if (run) {
    const cure = run.cure ? ` Delay needed: ${millis(run.cure)}.` : "";
    return `Bad frames: ${run.frames}. Cause: ${run.cause}.${cure}`;
  }
  /** @param {{time: number}} snapshot */
  const distance = ({ time }) => Math.abs(xOf(time) - x);
  const { seq, fate, bytes, lateness } = stats.timeline.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  return `Snapshot #${seq}: ${fate}, ${bytes} bytes, ${millis(lateness)} behind schedule.`;
}
