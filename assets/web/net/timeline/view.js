// A world at one moment. Values are in their fields' steps, unrounded.

import { blankEntity, storeFields } from "../schema/struct.js";
import { idOf, inSlot, placeOf } from "../snapshot/id.js";

/**
 * @import {Entity} from "../schema/struct.js"
 * @import {Field} from "../wire/message.js"
 */

/**
 * One entity of a view. Whoever puts it there owns it, and may reuse it for the next frame.
 * @typedef {{slot: number, generation: number, values: Float64Array}} Shown
 */

/** The entities of a frame. */
export class View {
  /** @type {Field[]} */
  fields = [];
  /**
   * By ascending slot.
   * @type {Shown[]}
   */
  shown = [];
  /**
   * The objects that toEntities hands out again in each frame.
   * @type {Entity[]}
   */
  #pool = [];

  /** @param {number} slot */
  find(slot) {
    return inSlot(this.shown, slot);
  }

  /**
   * Returns the id of the entity in a slot, or 0.
   * @param {number} slot
   */
  idAt(slot) {
    return idOf(slot, this.find(slot)?.generation ?? 0);
  }

  /**
   * Adds an entity, in place of any that has its slot.
   * @param {Shown} entity
   */
  put(entity) {
    const at = placeOf(this.shown, entity.slot);
    if (this.shown[at]?.slot === entity.slot) this.shown[at] = entity;
    else this.shown.splice(at, 0, entity);
  }

  /**
   * Takes a slot out, and reports whether the view had it.
   * @param {number} slot
   */
  remove(slot) {
    const had = !!this.find(slot);
    if (had) this.shown.splice(placeOf(this.shown, slot), 1);
    return had;
  }

  /**
   * Replaces the contents of entities by what is shown, in real units.
   * @param {Entity[]} entities
   */
  toEntities(entities) {
    const { fields, shown } = this;
    while (this.#pool.length < shown.length) this.#pool.push(blankEntity(fields));
    for (let index = 0; index < shown.length; index++) {
      const { slot, generation, values } = shown[index];
      entities[index] = storeFields(this.#pool[index], fields, values, 0);
      entities[index].id = idOf(slot, generation);
    }
    entities.length = shown.length;
  }
}
