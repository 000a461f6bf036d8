/**
 * @import {Entity, Values} from "../schema/struct.js"
 * @import {Json} from "../wire/message.js"
 * @import {Forecaster} from "./forecaster.js"
 */

/**
 * What a game's step advances: the entities that are predicted. It is netcode.World, whose manual says more. It and
 * the entities that it gives hold until step returns.
 */
export class World {
  #forecaster;

  /** @param {Forecaster} forecaster */
  constructor(forecaster) {
    this.#forecaster = forecaster;
  }

  /** What the rules set the scene up with, or null. */
  get setup() {
    return this.#forecaster.setup;
  }

  /** The forecaster, which learns by this that the step does something. */
  get #end() {
    this.#forecaster.movesOnly = false;
    return this.#forecaster;
  }

  /**
   * Returns the predicted entities, to be changed in place. Later spawns and removals do not change the array.
   * @returns {Entity[]}
   */
  all() {
    return [...this.#end.members.values()].filter((member) => !member.removed).map((member) => member.entity);
  }

  /**
   * Returns copies of all(), followed by the entities that are not predicted, as the latest snapshot has them.
   * @returns {Entity[]}
   */
  known() {
    return [...this.all().map((entity) => ({ ...entity })), ...this.#end.unpredicted()];
  }

  /**
   * Returns an entity, if it is predicted.
   * @type {(id: number) => Entity | undefined}
   */
  get(id) {
    const member = this.#end.members.get(id);
    return member?.removed ? undefined : member?.entity;
  }

  /**
   * Returns this tick's input, if that is the player's own avatar.
   * @type {(avatar: number) => Values | undefined}
   */
  input(avatar) {
    const end = this.#end;
    return avatar && avatar === end.avatar ? end.input : undefined;
  }

  /**
   * Reports whether the input of an avatar's player is late. That happens on the host alone.
   * @type {(avatar: number) => boolean}
   */
  late(avatar) {
    return !this.input(avatar) && avatar !== 0 && avatar === this.#end.avatar;
  }

  /**
   * Adds an entity on behalf of another, and returns it. Fields left out are zero. It has a negative id until the
   * host's takes its place. Only the own avatar's spawns are kept: others have the id 0.
   * @type {(by: number, fields: Values) => Entity}
   */
  spawn(by, fields) {
    return this.#end.spawn(by, fields);
  }

  /** @param {number} id */
  remove(id) {
    const member = this.#end.members.get(id);
    if (member) member.removed = true;
  }

  /**
   * Says that an entity jumped in this tick, so that it is not drawn on the way.
   * @param {number} id
   */
  teleport(id) {
    const member = this.#end.members.get(id);
    if (member) member.teleported = true;
  }

  /**
   * Puts an event about an entity in the next frame, once, whatever is rolled back or comes from the host.
   * @param {number} id
   * @param {string} type The name of its Go type.
   * @param {Json} value
   */
  emit(id, type, value = {}) {
    const about = this.#end.members.get(id);
    if (about) this.#end.emitted.push({ about, type, value });
  }

  /**
   * Returns a copy of an entity as it is on the screen of an avatar's player in this tick, unless it is not there or
   * has teleported since.
   * @type {(avatar: number, id: number) => Entity | undefined}
   */
  seen(avatar, id) {
    const end = this.#end;
    const now = this.get(id);
    if (this.input(avatar) && !(now && end.owns(id, now))) {
      const past = end.members.get(id)?.teleported ? undefined : end.past(id);
      const own = this.get(avatar);
      if (!past || !now || !own || !end.picks(own, past)) return past;
    }
    return now && { ...now };
  }
}
