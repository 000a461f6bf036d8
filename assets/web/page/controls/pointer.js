// Pointing and pressing in the world, with the mouse or a finger.

import { clamp } from "../../scene/math.js";
import { Kind } from "../../scene/shape.js";
import { scale, toWorld } from "../stage/view.js";

/**
 * @import {Frame} from "../../net/index.js"
 * @import {Manifest} from "../../scene/messages.js"
 * @import {Input, Point, Shape} from "../../scene/shape.js"
 */

/**
 * @typedef {object} Press
 * @property {number} id the pointer's
 * @property {boolean} touch
 * @property {Point} place in the window
 * @property {number} notBefore the time from which it counts, ms
 * @property {boolean} lifted it has ended, and is kept until it has been read, so that no tap is too short
 * @property {boolean} [entered] it has been in the world, and so may be dragged beyond it
 * @property {Point} [nudge] what moves a finger onto the body that it meant, in world px
 */

/** A finger that lands within this many CSS px of a body's edge means that body. */
const FINGER_SLACK = 16;
/**
 * A finger that takes over from another waits this many ms. The host must see the first press end, and counts no more
 * than ten presses a second.
 */
const HANDOVER = 120;

export class Pointer {
  /** Where the mouse is, in the window. @type {Point | undefined} */
  #hover;
  /** @type {Press | undefined} */
  #press;

  /** @param {PointerEvent} event */
  down({ pointerId: id, pointerType, x, y, target }) {
    const touch = pointerType !== "mouse";
    const earlier = this.#press?.lifted ? undefined : this.#press;
    // Of several fingers the one that holds a body counts, or else the last to land in the world.
    if (earlier && (earlier.nudge || /** @type {Element} */ (target).id !== "world")) return;
    const notBefore = earlier?.entered ? performance.now() + HANDOVER : 0;
    this.#press = { id, touch, place: { x, y }, notBefore, lifted: false };
    this.#hover = touch ? undefined : { x, y };
  }

  /** @param {PointerEvent} event */
  move({ pointerId: id, pointerType, x, y }) {
    if (pointerType === "mouse") this.#hover = { x, y };
    if (this.#press?.id === id && !this.#press.lifted) this.#press.place = { x, y };
  }

  /** @param {PointerEvent} event */
  up({ pointerId: id }) {
    if (this.#press?.id === id) this.#press.lifted = true;
  }

  /** The mouse has left the window. */
  leave() {
    this.#hover = undefined;
  }

  release() {
    this.#hover = this.#press = undefined;
  }

  /**
   * Call it once a frame.
   * @type {(frame: Frame, manifest: Manifest) => Input}
   */
  read({ entities }, { width, height }) {
    const press = this.#press && performance.now() >= this.#press.notBefore ? this.#press : undefined;
    if (press?.lifted) this.#press = undefined;
    const place = press?.place ?? this.#hover;
    if (!place) return {};

    const { x, y } = toWorld(place);
    const inside = x >= 0 && x <= width && y >= 0 && y <= height;
    if (press && inside && !press.entered) {
      press.entered = true;
      if (press.touch) press.nudge = ontoBody(entities, { x, y }, FINGER_SLACK / scale);
    }
    if (!inside && !press?.entered) return {};
    return {
      Pointing: 1,
      PointX: clamp(x + (press?.nudge?.x ?? 0), 0, width),
      PointY: clamp(y + (press?.nudge?.y ?? 0), 0, height),
      Press: press ? 1 : 0,
    };
  }
}

/**
 * Returns the step from a place to just inside the nearest ball or box, or nothing if none is within the slack.
 * @type {(shapes: Shape[], place: Point, slack: number) => Point | undefined}
 */
function ontoBody(shapes, { x, y }, slack) {
  /** @param {Shape} body */
  const gap = (body) => Math.hypot(body.X - x, body.Y - y) - body.Size;
  const [body] = shapes
    .filter((shape) => (shape.Kind === Kind.ball || shape.Kind === Kind.box) && gap(shape) <= slack)
    .sort((a, b) => gap(a) - gap(b));
  if (!body) return undefined;
  const depth = body.Size / 4; // enough for a body that is moving
  const share = Math.max(gap(body) + depth, 0) / (gap(body) + body.Size || 1);
  return { x: (body.X - x) * share, y: (body.Y - y) * share };
}
