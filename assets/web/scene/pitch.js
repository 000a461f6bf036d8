// Moves the players and the ball by one tick, with the same bits as scenes/scene/pitch.go, which gives the reasons for
// the numbers. The arithmetic is in integers, and divisions cut towards zero as Go's do.

import { clamp } from "./math.js";
import { resize, SUBPIXELS, subpixels } from "./move.js";
import { FULL_TILT, Kind, Stance, teamOf } from "./shape.js";

/**
 * @import {Effect, Manifest, Pitch} from "./messages.js"
 * @import {Shape} from "./shape.js"
 */

/**
 * Something round, in FINE steps from the centre spot. One with a lightness of 0 does not move.
 * @typedef {{x: number, y: number, vx: number, vy: number, radius: number, lightness: number}} Round
 * @typedef {Round & {shape: Shape, ball: boolean, inNet: boolean}} Body
 */

/** The number of advance's steps in a px. */
export const FINE = 256;
const PER_SUBPIXEL = FINE / SUBPIXELS;

/** A Stance holds its flags, and above them each axis of the stick's tilt. */
export const FLAG_BITS = 6;
export const TILT_BITS = 5;

// In px.
export const POST_RADIUS = 6;
export const KICK_REACH = 6;
const NET_GIVE = 12;
// In FINE steps a tick.
const KICK_SPEED = 1520;
const THRUST = 34;
const ARMED_THRUST = 24;
const TOP_SPEED = 12 * FINE;
const CLANG_SPEED = 400;
// In 256ths.
const BALL_DRAG = 253;
const PLAYER_DRAG = 244;
const WALL_BOUNCE = 150;
const BODY_BOUNCE = 70;
const NET_SPRING = 20;
const NET_DRAG = 205;

/** @type {(dividend: number, divisor: number) => number} */
const divide = (dividend, divisor) => Math.trunc(dividend / divisor) || 0;
/** @param {number} value */
const sign = (value) => (value < 0 ? -1 : 1);
/** @type {(body: Body, flags: number) => boolean} */
const has = (body, flags) => (body.shape.Stance & flags) !== 0;
/** @type {(x: number, y: number, radius: number) => Round} */
const fixed = (x, y, radius) => ({ x, y, vx: 0, vy: 0, radius: radius * FINE, lightness: 0 });

/** @type {(manifest: Manifest, pitch: Pitch, shapes: Shape[], emit: (about: Shape, effect: Effect) => void) => void} */
export function advance(manifest, pitch, shapes, emit) {
  const bodies = shapes.map((shape) => bodyOf(manifest, pitch, shape));
  /** @type {(about: Body, kind: string, at: Round, strength: number) => void} */
  const tell = ({ shape }, kind, at, strength) => {
    const x = divide(at.x, FINE) + divide(manifest.width, 2);
    const y = divide(at.y, FINE) + divide(manifest.height, 2);
    emit(shape, { kind, x, y, player: shape.Owner, strength });
  };
  for (const body of bodies) {
    for (const ball of bodies) if (kick(body, ball)) tell(body, "thump", ball, 1);
  }
  for (const body of bodies) move(body);
  for (const [i, body] of bodies.entries()) {
    for (const earlier of bodies.slice(0, i)) meet(earlier, body);
  }
  for (const body of bodies) {
    const post = fixed((sign(body.x) * pitch.length * FINE) / 2, (sign(body.y) * pitch.mouth * FINE) / 2, POST_RADIUS);
    const speed = collide(post, body, WALL_BOUNCE) ?? 0;
    if (speed >= CLANG_SPEED && body.ball) tell(body, "clang", post, Math.min(divide(10 * speed, KICK_SPEED), 10) / 10);
    if (body.ball) contain(pitch, body);
    else confine(manifest, pitch, body);
    store(manifest, body);
  }
}

/** @type {(manifest: Manifest, pitch: Pitch, shape: Shape) => Body} */
function bodyOf({ width, height }, pitch, shape) {
  const x = subpixels(shape.X) * PER_SUBPIXEL - (width * FINE) / 2;
  const y = subpixels(shape.Y) * PER_SUBPIXEL - (height * FINE) / 2;
  const ball = shape.Kind === Kind.ball;
  const inNet = ball && Math.abs(x) > (pitch.length * FINE) / 2;
  const { SpeedX: vx, SpeedY: vy } = shape;
  return { x, y, vx, vy, radius: shape.Size * FINE, lightness: ball ? 2 : 1, shape, ball, inNet };
}

/** @type {(manifest: Manifest, body: Body) => void} */
function store({ width, height }, { x, y, vx, vy, shape }) {
  /** @param {number} value */
  const round = (value) => divide(value + (sign(value) * PER_SUBPIXEL) / 2, PER_SUBPIXEL);
  shape.X = round(x) / SUBPIXELS + width / 2;
  shape.Y = round(y) / SUBPIXELS + height / 2;
  shape.SpeedX = clamp(vx, -TOP_SPEED, TOP_SPEED);
  shape.SpeedY = clamp(vy, -TOP_SPEED, TOP_SPEED);
}

/**
 * Sends a ball straight away from a body, if that is armed and near enough.
 * @type {(body: Body, ball: Body) => boolean}
 */
function kick(body, ball) {
  if (!ball.ball || !has(body, Stance.armed) || has(body, Stance.frozen) || has(ball, Stance.frozen)) return false;
  const [dx, dy, distance] = between(body, ball);
  if (distance > body.radius + ball.radius + KICK_REACH * FINE) return false;
  ball.vx += divide(dx * KICK_SPEED, distance);
  ball.vy += divide(dy * KICK_SPEED, distance);
  body.shape.Stance = (body.shape.Stance & ~Stance.armed) | Stance.spent;
  ball.shape.Owner = body.shape.Owner;
  return true;
}

/** @param {Body} body */
function move(body) {
  if (has(body, Stance.frozen)) return;
  const player = body.shape.Kind === Kind.avatar;
  if (player) {
    const push = has(body, Stance.armed) ? ARMED_THRUST : THRUST;
    // Each axis goes to the top of 32 bits, so that the shift down keeps its sign.
    const [x, y] = [1, 2].map((n) => (body.shape.Stance << (32 - FLAG_BITS - n * TILT_BITS)) >> (32 - TILT_BITS));
    const [ax, ay] =
      x * x + y * y > FULL_TILT ** 2 ? resize(x, y, push) : [divide(x * push, FULL_TILT), divide(y * push, FULL_TILT)];
    body.vx += ax;
    body.vy += ay;
  }
  const drag = player ? PLAYER_DRAG : BALL_DRAG;
  body.x += body.vx;
  body.y += body.vy;
  body.vx = divide(body.vx * drag, 256);
  body.vy = divide(body.vy * drag, 256);
}

/**
 * Collides two shapes. A ball's Owner is whoever touched it last.
 * @type {(a: Body, b: Body) => void}
 */
function meet(a, b) {
  if ((has(a, Stance.frozen) && has(b, Stance.frozen)) || collide(a, b, BODY_BOUNCE) === undefined) return;
  if (a.ball) a.shape.Owner = b.shape.Owner;
  else if (b.ball) b.shape.Owner = a.shape.Owner;
}

/**
 * Parts two that overlap, and returns the speed at which they were closing. If they do not, it returns nothing.
 * @type {(a: Round, b: Round, bounce: number) => number | undefined}
 */
function collide(a, b, bounce) {
  const [dx, dy, distance] = between(a, b);
  const depth = a.radius + b.radius - distance;
  if (depth <= 0) return undefined;
  const closing = Math.max(0, divide((a.vx - b.vx) * dx + (a.vy - b.vy) * dy, distance));
  const impulse = divide(closing * (256 + bounce), 256);
  const whole = distance * (a.lightness + b.lightness);
  /** @type {(round: Round, share: number) => void} */
  const shove = (round, share) => {
    round.x += divide(dx * depth * share, whole);
    round.y += divide(dy * depth * share, whole);
    round.vx += divide(dx * impulse * share, whole);
    round.vy += divide(dy * impulse * share, whole);
  };
  shove(a, -a.lightness);
  shove(b, b.lightness);
  return closing;
}

/**
 * Returns the way from a to b and its length, which is at least 1.
 * @type {(a: Round, b: Round) => [number, number, number]}
 */
function between(a, b) {
  const dy = b.y - a.y;
  const dx = b.x - a.x || (dy ? 0 : 1);
  return [dx, dy, Math.trunc(Math.sqrt(dx * dx + dy * dy))];
}

/**
 * Keeps a ball within the lines or, once it has gone in, the net.
 * @type {(pitch: Pitch, ball: Body) => void}
 */
function contain({ length, width, mouth, net }, ball) {
  const line = (length * FINE) / 2;
  const post = (mouth * FINE) / 2;
  if (!ball.inNet) {
    [ball.y, ball.vy] = rebound(ball.y, ball.vy, (width * FINE) / 2 - ball.radius, WALL_BOUNCE);
    if (Math.abs(ball.y) > post) [ball.x, ball.vx] = rebound(ball.x, ball.vx, line - ball.radius, WALL_BOUNCE);
    return;
  }
  const back = line + net * FINE - ball.radius;
  const stretch = Math.abs(ball.x) - back;
  if (stretch > 0 && !has(ball, Stance.frozen)) {
    ball.vx = divide((ball.vx - divide(sign(ball.x) * stretch * NET_SPRING, 256)) * NET_DRAG, 256);
    ball.vy = divide(ball.vy * NET_DRAG, 256);
  }
  [ball.x, ball.vx] = rebound(ball.x, ball.vx, back + NET_GIVE * FINE, 0);
  [ball.y, ball.vy] = rebound(ball.y, ball.vy, post - ball.radius, BODY_BOUNCE);
}

/**
 * Keeps a player in the world, and in place at a kick-off.
 * @type {(manifest: Manifest, pitch: Pitch, body: Body) => void}
 */
function confine({ width, height }, pitch, body) {
  [body.x, body.vx] = rebound(body.x, body.vx, (width * FINE) / 2 - body.radius, 0);
  [body.y, body.vy] = rebound(body.y, body.vy, (height * FINE) / 2 - body.radius, 0);
  const circle = fixed(0, 0, pitch.circle);
  if (has(body, Stance.barred)) collide(circle, body, 0);
  const [dx, dy, distance] = between(circle, body);
  const over = teamOf(body.shape) === 2 ? -body.x : body.x;
  const outside = distance - circle.radius;
  if (!has(body, Stance.halved) || over <= 0 || outside <= 0) return;
  if (over < outside) {
    body.x = 0;
    body.vx = 0;
  } else {
    body.x -= divide(dx * outside, distance);
    body.y -= divide(dy * outside, distance);
  }
}

/**
 * Holds a place within a limit on either side of zero, and turns back a share of the speed.
 * @type {(at: number, speed: number, limit: number, bounce: number) => [number, number]}
 */
function rebound(at, speed, limit, bounce) {
  if (Math.abs(at) <= limit) return [at, speed];
  return [sign(at) * limit, sign(speed) === sign(at) ? divide(-speed * bounce, 256) : speed];
}
