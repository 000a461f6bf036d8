// Turns keys, a gamepad, the mouse and fingers into a scene's input. See game/internal/controls.

import { FULL_TILT } from "../../scene/shape.js";
import { byId, fill } from "../dom.js";
import { usesTouch } from "./device.js";
import { readGamepad } from "./gamepad.js";
import { readKeys, releaseKeys, typing } from "./keys.js";
import { Pointer } from "./pointer.js";
import { Stick } from "./stick.js";

/**
 * @import {Frame} from "../../net/index.js"
 * @import {Manifest} from "../../scene/messages.js"
 * @import {Input} from "../../scene/shape.js"
 */

// Both hear every pointer. The one that the scene has no use for is released in each frame.
const stick = new Stick();
const pointer = new Pointer();

byId("game").addEventListener("pointerdown", (event) => {
  // The whole page is the stick's pad, so that a thumb need not cover the world. The mouse has only the arena.
  const target = /** @type {Element} */ (event.target);
  const ours =
    event.pointerType === "mouse"
      ? target.closest("#arena")
      : !target.closest("button, input, .overlay, #chat:focus-within");
  if (event.button !== 0 || !ours) return;
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  stick.down(event);
  pointer.down(event);
});
addEventListener("pointermove", (event) => {
  stick.move(event);
  pointer.move(event);
});
for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
  addEventListener(type, (event) => {
    stick.up(event);
    pointer.up(event);
  });
}
document.documentElement.addEventListener("mouseleave", () => pointer.leave());

/** Lets go of everything, for when the page will not hear of the release. */
function releaseAll() {
  releaseKeys();
  stick.release();
  pointer.release();
}
addEventListener("blur", releaseAll);
document.addEventListener("visibilitychange", releaseAll);
byId("game").addEventListener("contextmenu", (event) => {
  // A finger that holds still is not asking for a menu, except to paste.
  if (usesTouch() && !typing()) event.preventDefault();
  else releaseAll();
});

/**
 * Returns the input for this frame. Call it once a frame.
 * @type {(frame: Frame, watching: boolean) => Input}
 */
export function readControls(frame, watching) {
  /** @type {Manifest} */
  const manifest = frame.setup;
  const control = watching || typing() ? undefined : manifest.control;
  const keys = readKeys();
  const pad = readGamepad();
  const label = manifest.button ?? (manifest.movement?.dash_speed ? "Dash" : "");
  byId("dash").hidden = watching || manifest.control !== "steer" || !label;
  fill("dash", label, () => [label]);
  byId("game").classList.toggle("can-dash", !byId("dash").hidden);
  if (control !== "steer") stick.release();
  if (control !== "point") pointer.release();

  if (control === "point") return pointer.read(frame, manifest);
  if (control !== "steer") return {};
  const { tilt = pad.tilt ?? keys, dash } = stick.read();
  byId("dash").classList.toggle("held", dash);
  return {
    SteerX: Math.round(tilt.x * FULL_TILT),
    SteerY: Math.round(tilt.y * FULL_TILT),
    Dash: Number(dash || keys.dash || pad.dash),
  };
}
