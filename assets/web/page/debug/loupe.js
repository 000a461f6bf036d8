// The close-up in the world's corner. At the full rate the two snapshots in use are a pixel apart, so it magnifies them.

import { clamp } from "../../scene/math.js";
import { Align } from "../pen.js";
import { pen } from "../stage/view.js";
import { theme } from "../theme.js";

/**
 * @import {Point} from "../../scene/shape.js"
 * @typedef {Point & {seq: number}} Dot where a snapshot has the watched entity
 */

// In CSS px.
const BOX = { x: 4, y: 4, width: 132, height: 80 };
const CENTRE = { x: 70, y: 50 };
/** How far apart the two snapshots are drawn. */
const SEPARATION = 44;
const MAX_ZOOM = 100;

/** @type {(from: Dot, to: Dot, drawn: Point) => void} */
export function drawLoupe(from, to, drawn) {
  const zoom = Math.min(SEPARATION / Math.hypot(to.x - from.x, to.y - from.y), MAX_ZOOM);
  const [start, end, between] = [from, to, drawn].map(({ x, y }) => ({
    x: CENTRE.x + zoom * (x - (from.x + to.x) / 2),
    y: CENTRE.y + zoom * (y - (from.y + to.y) / 2),
  }));
  pen.ink(theme.panel, 0.9).roundBox(BOX.x, BOX.y, BOX.width, BOX.height, 8);
  pen.ink(theme.muted).text("close up", BOX.x + 6, BOX.y + 10);
  pen.line(start.x, start.y, end.x, end.y, 1.5);
  drawDot(start, from.seq, theme.text, start.x < end.x);
  drawDot(end, to.seq, theme.accent, start.x >= end.x);
  const inset = 5;
  const x = clamp(between.x, BOX.x + inset, BOX.x + BOX.width - inset);
  const y = clamp(between.y, BOX.y + inset, BOX.y + BOX.height - inset);
  pen.ink(theme.good).disc(x, y, 4.5);
}

/** @type {(place: Point, seq: number, color: string, labelOnLeft: boolean) => void} */
function drawDot({ x, y }, seq, color, labelOnLeft) {
  pen.ink(color).disc(x, y, 3);
  if (labelOnLeft) pen.text(`#${seq}`, x - 7, y, Align.right);
  else pen.text(`#${seq}`, x + 7, y);
}
