// One entity's way from snapshots to the screen.

import { FIELDS, GENERATION } from "../snapshot/history.js";
import { slotOf } from "../snapshot/id.js";
import { DRAWINGS } from "../timeline/draw.js";
import { SECOND } from "../wire/wire.js";

/**
 * @import {Picture} from "../client/feed.js"
 * @import {Buffer} from "../timeline/buffer.js"
 * @import {Drawer} from "../timeline/draw.js"
 * @import {Field} from "../wire/message.js"
 */

/**
 * Where a drawing put the entity in one frame. jump says that it teleported there.
 * @typedef {{x: number, y: number, jump: boolean, generation: number, time: number}} TrailPoint
 */

const TRAIL_SPAN = 1.5 * SECOND;
const DOTS_SHOWN = 60;

/**
 * Returns the indexes of the fields X and Y, with -1 for one that is missing.
 * @param {Field[]} fields
 */
export const placeFields = (fields) => ["X", "Y"].map((name) => fields.findIndex((field) => field.name === name));

/**
 * Returns the place of an entity.
 * @type {(fields: Field[], values: ArrayLike<number>) => {x: number, y: number}}
 */
function place(fields, values) {
  const [x, y] = placeFields(fields);
  return { x: values[x] / fields[x]?.scale, y: values[y] / fields[y]?.scale };
}

export class Watch {
  /** 0 while none is watched. */
  #id = 0;
  #epoch = 0;
  /**
   * One for each drawing.
   * @type {TrailPoint[][]}
   */
  #trails = DRAWINGS.map(() => []);

  stop() {
    this.#id = 0;
    this.#trails = DRAWINGS.map(() => []);
  }

  /**
   * Watches the entity nearest to a place, other than the entity except.
   * @type {(picture: Picture | null, x: number, y: number, except: number) => void}
   */
  pick(picture, x, y, except) {
    this.stop();
    if (!picture) return;
    this.#epoch = picture.epoch;
    let nearest = Infinity;
    for (const { slot, values } of picture.view.shown) {
      const at = place(picture.view.fields, values);
      const distance = Math.hypot(at.x - x, at.y - y);
      if (distance < nearest && slot + 1 !== except) [nearest, this.#id] = [distance, picture.view.idAt(slot)];
    }
  }

  /**
   * Adds a frame to the trails.
   * @type {(picture: Picture, drawer: Drawer) => void}
   */
  follow({ moment, epoch, view }, drawer) {
    if (!this.#id || !moment.elapsed) return;
    if (epoch !== this.#epoch || view.idAt(slotOf(this.#id)) !== this.#id) return this.stop();
    const values = new Float64Array(view.fields.length);
    for (const [index, trail] of this.#trails.entries()) {
      const generation = drawer.sample(values, slotOf(this.#id), moment, DRAWINGS[index]);
      const jump = generation !== trail.at(-1)?.generation;
      if (generation) trail.push({ ...place(view.fields, values), jump, generation, time: moment.now });
      while (Math.abs(moment.now - trail[0]?.time) > TRAIL_SPAN) trail.shift();
    }
  }

  /**
   * Returns the entity's id, its place in the recent snapshots that brought it, and its trails, all oldest first.
   * @param {Buffer} [buffer]
   */
  report(buffer) {
    const dots = [];
    for (let age = DOTS_SHOWN - 1; this.#id && buffer?.newest && age >= 0; age--) {
      const snapshot = buffer.history.at(buffer.newest.seq - age);
      const start = snapshot?.epoch === this.#epoch ? snapshot.find(slotOf(this.#id)) : -1;
      if (!snapshot || start < 0 || !snapshot.rows[start + GENERATION]) continue;
      dots.push({ seq: snapshot.seq, ...place(buffer.fields, snapshot.rows.subarray(start + FIELDS)) });
    }
    return { id: this.#id, dots, trails: this.#trails.map((trail) => [...trail]) };
  }
}
