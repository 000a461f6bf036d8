// Draws a pitch, its markings and its goals. See game/internal/stage/pitch.go. Places are in px from the centre spot.

import { TURN } from "../../scene/math.js";
import { POST_RADIUS } from "../../scene/pitch.js";
import { Kind, Stance, teamOf } from "../../scene/shape.js";
import { teamColor, theme } from "../theme.js";
import { pen } from "./view.js";

/**
 * @import {Manifest, Pitch} from "../../scene/messages.js"
 * @import {Still} from "./replay.js"
 */

/** The number of mown stripes. It is even, so that the halfway line parts two. */
const STRIPES = 12;
/** The width of a marking. */
const CHALK = 2;
/** A net's meshes. */
const ACROSS = 16;
const DEEP = 4;
/** How far to either side of the ball the net gives. */
const SPREAD = 26;
/** For how many ms a net shakes after a goal. */
const SHAKING = 1200;

/** @type {(still: Still, pitch: Pitch) => void} */
export function drawPitch(still, pitch) {
  /** @type {Manifest} */
  const { width, height } = still.setup;
  const [line, side, post] = [pitch.length / 2, pitch.width / 2, pitch.mouth / 2];
  pen.ink(theme.verge).box(0, 0, width + 1, height + 1);
  pen.context.save();
  pen.context.translate(width / 2, height / 2);
  pen.ink(theme.turf).box(-line, -side, pitch.length, pitch.width);
  pen.ink(theme.mown);
  for (let i = 0; i < STRIPES; i += 2) pen.box(line * ((2 * i) / STRIPES - 1), -side, pitch.length / STRIPES, 2 * side);

  pen.ink(theme.chalk).context.lineWidth = CHALK;
  pen.context.strokeRect(-line, -side, pitch.length, pitch.width);
  pen.line(0, -side, 0, side, CHALK);
  pen.ring(0, 0, Math.abs(pitch.circle), CHALK);
  pen.disc(0, 0, 3);
  for (const team of [1, 2]) {
    // The left end is the right one in a mirror.
    const end = team === 1 ? -1 : 1;
    const box = 0.3 * line;
    pen.context.save();
    pen.context.scale(end, 1);
    pen.ink(theme.chalk).context.lineWidth = CHALK;
    pen.context.strokeRect(line - box, -1.7 * post, box, 3.4 * post);
    arc(line - box + 0.6 * post * Math.cos(1), 0, 0.6 * post, TURN / 2 - 1, 2);
    arc(line, -side, 12, TURN / 4, TURN / 4);
    arc(line, side, 12, TURN / 2, TURN / 4);
    pen.disc(line - 0.7 * box, 0, 2);
    pen.ink(teamColor(team), 0.2).box(line, -post, pitch.net, pitch.mouth);
    drawNet(still, pitch, end);
    for (const y of [-post, post]) {
      pen.ink("#ffffff").disc(line, y, POST_RADIUS);
      pen.ink(teamColor(team)).disc(line, y, POST_RADIUS - 2);
    }
    pen.context.restore();
  }
  const barred = still.entities.find((shape) => shape.Stance & Stance.barred);
  if (barred) pen.ink(teamColor(3 - teamOf(barred))).ring(0, 0, Math.abs(pitch.circle), 2 * CHALK);
  pen.context.restore();
}

/** @type {(x: number, y: number, radius: number, from: number, span: number) => void} */
function arc(x, y, radius, from, span) {
  pen.context.beginPath();
  pen.context.arc(x, y, Math.abs(radius), from, from + span);
  pen.context.stroke();
}

/**
 * Draws the right-hand net for the goal at one end, -1 or 1. It stretches around a ball, and shakes after a goal.
 * @type {(still: Still, pitch: Pitch, end: number) => void}
 */
function drawNet({ setup: { width, height }, entities, effects, time }, { length, mouth, net }, end) {
  const ball = entities.find((shape) => shape.Kind === Kind.ball);
  const stretch = ball ? Math.max(0, end * (ball.X - width / 2) + ball.Size - length / 2 - net) : 0;
  const ballY = ball ? ball.Y - height / 2 : 0;
  const cheer = effects.find((e) => e.kind === "cheer" && end * (e.x - width / 2) > 0 && time - e.born < SHAKING);
  const age = cheer ? time - cheer.born : SHAKING;
  const shake = 5 * (1 - age / SHAKING) ** 2;

  /** @type {(row: number, column: number) => [number, number]} */
  const knot = (row, column) => {
    const along = (column / ACROSS) * 2 - 1;
    const y = (along * mouth) / 2;
    const wave = (1 - along ** 2) * Math.sin(0.022 * age - Math.abs(y - ballY) / 14);
    const bulge = stretch * Math.exp(-(((y - ballY) / SPREAD) ** 2)) + shake * wave;
    return [length / 2 + (row / DEEP) * (net + bulge), y];
  };
  const [mesh, edge] = [new Path2D(), new Path2D()];
  /** @type {(path: Path2D, from: [number, number], to: [number, number]) => void} */
  const thread = (path, from, to) => {
    path.moveTo(...from);
    path.lineTo(...to);
  };
  for (let column = 0; column <= ACROSS; column++) {
    thread(column % ACROSS ? mesh : edge, knot(0, column), knot(DEEP, column));
    for (let row = 1; row <= DEEP && column < ACROSS; row++) {
      thread(row < DEEP ? mesh : edge, knot(row, column), knot(row, column + 1));
    }
  }
  pen.ink("#ffffff", 0.3).context.lineWidth = 0.7;
  pen.context.stroke(mesh);
  pen.ink("#ffffff", 0.85).context.lineWidth = 1.6;
  pen.context.stroke(edge);
}
