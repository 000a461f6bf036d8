// Fits the world into the arena, and converts between the two.

import { byId } from "../dom.js";
import { Pen } from "../pen.js";

/**
 * @import {Manifest} from "../../scene/messages.js"
 * @import {Point} from "../../scene/shape.js"
 */

/** Draws on the world's canvas. */
export const pen = new Pen(byId("world"));

/** CSS px to a world px. */
export let scale = 1;

/**
 * Gives the canvas the largest size that fits, clears it, and returns that size.
 * @param {Manifest} manifest
 */
export function fitWorld(manifest) {
  const arena = byId("arena");
  const [width, height] = [manifest.width, manifest.height].map((side) => Math.max(side || 0, 1));
  byId("game").style.setProperty("--world-shape", `${width / height}`);
  scale = Math.min((arena.clientWidth || 1) / width, (arena.clientHeight || 1) / height);
  const size = pen.begin(Math.round(width * scale), Math.round(height * scale));
  pen.canvas.style.width = `${size.width}px`;
  pen.canvas.style.height = `${size.height}px`;
  return size;
}

/**
 * Returns the place in the world under a place in the window, such as a pointer event's.
 * @type {(place: Point) => Point}
 */
export function toWorld({ x, y }) {
  const corner = pen.canvas.getBoundingClientRect();
  return { x: (x - corner.x) / scale, y: (y - corner.y) / scale };
}
