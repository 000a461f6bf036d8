// Turns keys, the mouse and fingers into a scene's input.

import { $, clamp } from "./paint.js";
import { toWorld } from "./stage.js";

const FULL_TILT = 8;
/** The stick's travel and its dead zone, in CSS px. */
const [REACH, DEAD] = [40, 5];

/** A press is in both, and stays in tapped until it is read, so that none is too short. @type {Set<string>[]} */
const [held, tapped] = [new Set(), new Set()];
/** The mouse, or the first finger, which sets the stick's centre. @type {PointerEvent | undefined} */
let pointer;
/** @type {{x: number, y: number} | undefined} */
let stick;

const down = (/** @type {string[]} */ ...names) => +names.some((name) => held.has(name) || tapped.has(name));
const hold = (/** @type {string} */ name) => held.add(name) && tapped.add(name);

/** Whether the keys belong to a field or a menu. */
const typing = () => !!document.querySelector("input:focus, dialog[open]");

function release() {
  held.clear();
  tapped.clear();
  pointer = stick = undefined;
}
window.onblur = release;
addEventListener("visibilitychange", release);
// A finger that holds still is not asking for a menu.
document.oncontextmenu = (event) => (stick ? event.preventDefault() : release());

addEventListener("keydown", (event) => {
  if (event.metaKey || event.ctrlKey)
    release(); // a shortcut swallows the keyups
  else if (!typing()) hold(event.code);
});
addEventListener("keyup", (event) => held.delete(event.code));

document.body.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
// The whole page is the stick's pad, so that a thumb need not cover the world.
$("game").onpointerdown = (event) => {
  const target = /** @type {Element} */ (event.target);
  const touch = event.pointerType !== "mouse";
  document.body.classList.toggle("touch", touch);
  if (event.button || target.closest(touch ? "button, input, .overlay" : "#game > :not(#arena)")) return;
  /** @type {HTMLElement} */ (document.activeElement).blur();
  if (touch && (held.has("Press") || target.id === "dash")) {
    tapped.add("Space");
  } else {
    pointer = event;
    stick = touch ? { x: event.x, y: event.y } : undefined;
    hold("Press");
  }
};
addEventListener("pointermove", (event) => {
  if (held.has("Press") ? event.pointerId === pointer?.pointerId : event.pointerType === "mouse") pointer = event;
});
document.onpointerup = document.onpointercancel = (event) => {
  if (event.pointerId === pointer?.pointerId) held.delete("Press");
};
document.documentElement.onmouseleave = () => {
  if (!held.has("Press")) pointer = undefined;
};

/** Returns the input for this frame. @type {(manifest: Told) => Values} */
export function readControls({ control, width, height, movement }) {
  const Press = down("Press");
  if (typing() || (stick && !Press)) pointer = stick = undefined;
  const steering = control === "steer" && !typing();
  let input = {};
  if (steering) {
    let x = down("ArrowRight", "KeyD") - down("ArrowLeft", "KeyA");
    let y = down("ArrowDown", "KeyS") - down("ArrowUp", "KeyW");
    if (stick && pointer) {
      const [dx, dy] = [pointer.x - stick.x, pointer.y - stick.y];
      const far = Math.max(Math.hypot(dx, dy), DEAD);
      // The centre follows a finger that goes beyond it, so that turning back is quick.
      const slip = Math.max(1 - REACH / far, 0);
      stick = { x: stick.x + dx * slip, y: stick.y + dy * slip };
      [x, y] = [dx, dy].map((way) => (way / far) * Math.min((far - DEAD) / (REACH - DEAD), 1));
      $("stick").style.translate = `${stick.x}px ${stick.y}px`;
      $("knob").style.translate = `${x * REACH}px ${y * REACH}px`;
    }
    input = { SteerX: Math.round(x * FULL_TILT), SteerY: Math.round(y * FULL_TILT), Dash: down("Space") };
  } else if (control === "point" && pointer) {
    const [x, y] = toWorld(pointer);
    const [PointX, PointY] = [clamp(x, 0, width), clamp(y, 0, height)];
    // Only a press that has been in the world may be dragged beyond it.
    if (PointX === x && PointY === y && Press && held.has("Press")) held.add("Drag");
    if (!Press) held.delete("Drag");
    if ((PointX === x && PointY === y) || held.has("Drag")) input = { Pointing: 1, PointX, PointY, Press };
  }
  $("stick").hidden = !(steering && stick);
  $("dash").hidden = !(steering && movement.dash_speed);
  tapped.clear();
  return input;
}
