// The motion of each workload, with the counts and speeds of the Go side's. Lengths are in px, times in seconds.

/**
 * @typedef {object} Body
 * @property {number} x
 * @property {number} y
 * @property {number} vx
 * @property {number} vy
 * @property {number} radius
 * @property {number} inset How near its centre comes to a wall.
 */

/**
 * @typedef {object} World
 * @property {Body[]} bodies
 * @property {() => Body} addAvatar
 * @property {(seconds: number) => void} step
 * @property {number} [sight] A player is sent only the bodies within this distance of its avatar.
 */

const WIDTH = 700;
const HEIGHT = 450;
const AVATAR_SPEED = 240;

/** @type {(low: number, high: number) => number} */
const between = (low, high) => low + Math.random() * (high - low);

/** @type {(width: number, height: number, speed: number, radius?: number) => Body} */
function randomBody(width, height, speed, radius = Math.floor(between(8, 14))) {
  const heading = between(0, 2 * Math.PI);
  const [vx, vy] = [speed * Math.cos(heading), speed * Math.sin(heading)];
  return { x: between(radius, width - radius), y: between(radius, height - radius), vx, vy, radius, inset: radius };
}

/** @type {(body: Body, seconds: number, width: number, height: number) => void} */
function moveBetweenWalls(body, seconds, width, height) {
  body.x += body.vx * seconds;
  body.y += body.vy * seconds;
  if (body.x < body.inset) body.vx = Math.abs(body.vx);
  if (body.x > width - body.inset) body.vx = -Math.abs(body.vx);
  if (body.y < body.inset) body.vy = Math.abs(body.vy);
  if (body.y > height - body.inset) body.vy = -Math.abs(body.vy);
  body.x = Math.min(Math.max(body.x, 0), width); // an avatar can be steered into a wall
  body.y = Math.min(Math.max(body.y, 0), height);
}

/**
 * Bounces two bodies of equal mass, if they overlap and approach.
 * @type {(a: Body, b: Body) => void}
 */
function collide(a, b) {
  const dx = b.x - a.x;
  const dy = b.y - a.y;
  const squared = dx * dx + dy * dy;
  if (squared >= (a.radius + b.radius) ** 2) return;
  const approach = ((a.vx - b.vx) * dx + (a.vy - b.vy) * dy) / squared;
  if (!(approach > 0)) return;
  a.vx -= approach * dx;
  a.vy -= approach * dy;
  b.vx += approach * dx;
  b.vy += approach * dy;
}

/** @type {(bodies: Body[], body: Body) => Body} */
function add(bodies, body) {
  bodies.push(body);
  return body;
}

/**
 * Sets an avatar's speed by a stick whose full tilt is 8.
 * @type {(avatar: Body, x: number, y: number) => void}
 */
export function steer(avatar, x, y) {
  avatar.vx = (x * AVATAR_SPEED) / 8;
  avatar.vy = (y * AVATAR_SPEED) / 8;
}

/** 300 circles cross the screen. Avatars stand still until they are steered. @returns {World} */
function hello() {
  const bodies = Array.from({ length: 300 }, () => ({ ...randomBody(WIDTH, HEIGHT, 0), vx: between(60, 180) }));
  return {
    bodies,
    addAvatar: () => add(bodies, randomBody(WIDTH, HEIGHT, 0, 20)),
    step(seconds) {
      bodies.forEach((body, i) => {
        if (i < 300) body.x = (body.x + body.vx * seconds) % WIDTH;
        else moveBetweenWalls(body, seconds, WIDTH, HEIGHT);
      });
    },
  };
}

/** 100 discs and the avatars bounce off the walls and each other. @returns {World} */
function circle() {
  const bodies = Array.from({ length: 100 }, () => randomBody(WIDTH, HEIGHT, between(15, 60)));
  return {
    bodies,
    addAvatar: () => add(bodies, randomBody(WIDTH, HEIGHT, AVATAR_SPEED, 16)),
    step(seconds) {
      for (let i = 0; i < bodies.length; i++) {
        moveBetweenWalls(bodies[i], seconds, WIDTH, HEIGHT);
        for (let j = 0; j < i; j++) collide(bodies[i], bodies[j]);
      }
    },
  };
}

/** 2,000 discs drift in a square, of which a player sees about a fifth. @returns {World} */
function big() {
  const [side, sight] = [2378, 600];
  /** @type {(inset: number) => Body} */
  const drifter = (inset) => ({ ...randomBody(side, side, between(60, 180), inset), radius: 8, inset });
  const bodies = Array.from({ length: 2000 }, () => drifter(0));
  return {
    bodies,
    sight,
    addAvatar: () => add(bodies, drifter(sight)),
    step(seconds) {
      for (const body of bodies) moveBetweenWalls(body, seconds, side, side);
    },
  };
}

/** @type {Record<string, () => World>} */
export const worlds = { hello, circle, big };
