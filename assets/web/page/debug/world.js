// What the overlay draws over the world: the watched entity's snapshots, and where each way of drawing puts it.

import { Align, TAG_HEIGHT } from "../pen.js";
import { pen, scale } from "../stage/view.js";
import { theme } from "../theme.js";
import { drawLoupe } from "./loupe.js";
import { DRAWINGS } from "./marks.js";

/**
 * @import {Drawing, Stats} from "../../net/index.js"
 * @typedef {typeof DRAWINGS[number]} Style
 */

/** From a trail's head to its label, in CSS px. */
const LABEL_OFFSET = 32;

/**
 * @param {Stats} stats
 * @param {Drawing} [only] the one way of drawing to show, with the close-up. Without it all three leave trails.
 */
export function drawWatched({ watched, from, rate, buffered }, only) {
  if (!watched.id) return;
  const dots = watched.dots.slice(-Math.max(2 * rate, 4 + buffered));
  const trails = DRAWINGS.map((style, i) => ({
    style,
    points: watched.trails[i].map(({ x, y, jump }) => ({ x: x * scale, y: y * scale, jump })),
  })).filter(({ style, points }) => points.length > 0 && (!only || only === style.drawing));

  if (!only) for (const { style, points } of [...trails].reverse()) drawTrail(style, points);
  for (const [i, { seq, x, y }] of dots.entries()) {
    pen.ink(seq > from ? theme.accent : theme.text, 0.3 + (0.7 * i) / dots.length);
    pen.disc(x * scale, y * scale, rate > 30 ? 1.5 : 3);
  }
  drawHeads(trails.map(({ style, points }) => ({ ...points[points.length - 1], style })));

  const next = dots.findIndex((dot) => dot.seq > from);
  const drawn = watched.trails[0].at(-1);
  if (only && next > 0 && drawn) drawLoupe(dots[next - 1], dots[next], drawn);
}

/** @type {(style: Style, points: {x: number, y: number, jump: boolean}[]) => void} */
function drawTrail({ drawing, mark, color }, points) {
  for (let i = 1; i < points.length; i++) {
    const { x, y, jump } = points[i];
    pen.ink(color, 0.35 + (0.65 * i) / points.length);
    // The newest snapshot hops from place to place, so no line joins its marks.
    if (drawing === "newest") pen.mark(mark, x, y, 4);
    else if (!jump) pen.line(points[i - 1].x, points[i - 1].y, x, y, 2);
  }
}

/**
 * Marks and labels the end of each trail. A label moves down until it is clear of the one above.
 * @param {{x: number, y: number, style: Style}[]} heads
 */
function drawHeads(heads) {
  let labelY = -TAG_HEIGHT / 2;
  for (const { x, y, style } of heads.sort((a, b) => a.y - b.y)) {
    labelY = Math.max(y, labelY + TAG_HEIGHT + 2);
    pen.ink(theme.backdrop).mark(style.mark, x, y, 6.5);
    pen.ink(style.color).mark(style.mark, x, y, 4.5);
    pen.line(x, y, x + LABEL_OFFSET, labelY, 1);
    pen.tag(style.label, style.color, x + LABEL_OFFSET, labelY, Align.left);
  }
}
