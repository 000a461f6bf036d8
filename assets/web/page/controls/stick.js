// Steering by touch. A stick appears under the first finger, and any other finger holds the button. Lengths are in CSS px.

import { byId } from "../dom.js";

/** @import {Point} from "../../scene/shape.js" */

/** How far the finger goes for full tilt. */
const TRAVEL = 40;
const DEAD_ZONE = 5;

export class Stick {
  /** Where each finger that is down landed, by its pointer id. @type {Map<number, Point>} */
  #landings = new Map();
  /** The finger that steers. @type {{id: number, centre: Point, tip: Point, moved: boolean} | undefined} */
  #thumb;
  /** The fingers that hold the button. @type {Set<number>} */
  #pressing = new Set();
  /** It has been pressed since the last reading, so that no tap is too short. */
  #tapped = false;

  /** @param {PointerEvent} event */
  down({ pointerId: id, pointerType, x, y, target }) {
    if (pointerType === "mouse") return;
    const onDashButton = target === byId("dash");
    if (!onDashButton) this.#landings.set(id, { x, y });
    if (this.#thumb || onDashButton) {
      this.#pressing.add(id);
      this.#tapped = true;
    } else {
      this.#thumb = { id, centre: { x, y }, tip: { x, y }, moved: false };
    }
  }

  /** @param {PointerEvent} event */
  move({ pointerId: id, x, y }) {
    const landing = this.#landings.get(id);
    if (!landing) return;
    const moved = Math.hypot(x - landing.x, y - landing.y) > DEAD_ZONE;
    // A finger that drags takes the stick from one that only rests on the screen.
    if (moved && !this.#thumb?.moved) this.#thumb = { id, centre: landing, tip: landing, moved };
    if (this.#thumb?.id !== id) return;
    this.#thumb.tip = { x, y };
    this.#pressing.delete(id);
  }

  /** @param {PointerEvent} event */
  up({ pointerId: id }) {
    this.#landings.delete(id);
    this.#pressing.delete(id);
    if (this.#thumb?.id === id) this.#thumb = undefined;
  }

  release() {
    this.#landings.clear();
    this.#thumb = undefined;
    this.#pressing.clear();
    this.#tapped = false;
    byId("stick").hidden = true;
  }

  /** Draws the stick, and returns its tilt, no longer than 1, and whether the button is down. Call it once a frame. */
  read() {
    const dash = this.#tapped || this.#pressing.size > 0;
    this.#tapped = false;
    byId("stick").hidden = !this.#thumb;
    if (!this.#thumb) return { dash };

    const { centre, tip } = this.#thumb;
    const [dx, dy] = [tip.x - centre.x, tip.y - centre.y];
    const distance = Math.max(Math.hypot(dx, dy), DEAD_ZONE);
    // The centre follows a finger that goes beyond full tilt, so that turning back is quick.
    const slip = Math.max(1 - TRAVEL / distance, 0);
    this.#thumb.centre = { x: centre.x + dx * slip, y: centre.y + dy * slip };
    const strength = Math.min((distance - DEAD_ZONE) / (TRAVEL - DEAD_ZONE), 1);
    const tilt = { x: (dx / distance) * strength, y: (dy / distance) * strength };
    byId("stick").style.translate = `${this.#thumb.centre.x}px ${this.#thumb.centre.y}px`;
    byId("knob").style.translate = `${tilt.x * TRAVEL}px ${tilt.y * TRAVEL}px`;
    return { tilt, dash };
  }
}
