// A slider that a scrolling finger leaves alone.
//
// A browser's own jumps to wherever a finger lands. So the style sheet keeps pointers off the input, and its track takes
// them: a tap or a sideways drag moves the slider, and the browser cancels a pointer that starts to scroll.

import { clamp } from "../../scene/math.js";
import { inputById } from "../dom.js";

/** The input's range. */
const STEPS = 100;
/** A finger drags once it has gone this many CSS px sideways. */
const DRAG_AFTER = 10;
/** The knob's centre stops this many CSS px short of each end. */
const KNOB_RADIUS = 8;

/** Its scale is quadratic, since the small values matter most. */
export class Slider {
  #input;
  #most;
  /** @type {{id: number, startX: number, dragging: boolean} | undefined} */
  #press;

  /**
   * @param {string} id of a range input, which lies in a track that is followed by an output
   * @param {number} most the value at its right end
   * @param {(value: number) => void} onChange
   */
  constructor(id, most, onChange) {
    this.#input = inputById(id);
    this.#most = most;
    this.#input.oninput = () => onChange(most * (this.#input.valueAsNumber / STEPS) ** 2);

    const track = /** @type {HTMLElement} */ (this.#input.parentElement);
    track.onpointerdown = (event) => {
      if (event.button !== 0) return;
      this.#press = { id: event.pointerId, startX: event.x, dragging: event.pointerType === "mouse" };
      track.setPointerCapture(event.pointerId);
      this.#follow(event);
    };
    track.onpointermove = track.onpointerup = (event) => this.#follow(event);
    track.onlostpointercapture = () => {
      this.#press = undefined;
    };
  }

  /** @param {PointerEvent} event */
  #follow({ pointerId, type, x }) {
    const press = this.#press;
    if (press?.id !== pointerId) return;
    press.dragging ||= type === "pointerup" || Math.abs(x - press.startX) > DRAG_AFTER;
    if (!press.dragging) return;
    const { left, width } = this.#input.getBoundingClientRect();
    this.#input.valueAsNumber = STEPS * clamp((x - left - KNOB_RADIUS) / (width - 2 * KNOB_RADIUS), 0, 1);
    this.#input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @type {(value: number, label: string) => void} */
  show(value, label) {
    // The value is rounded, so writing it back would undo a small step by the player.
    const inUse = this.#press?.dragging || this.#input.matches(":focus");
    if (!inUse) this.#input.valueAsNumber = STEPS * Math.sqrt(value / this.#most);
    this.#input.parentElement?.nextElementSibling?.replaceChildren(label);
  }
}
