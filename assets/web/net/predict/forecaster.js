// Runs the game's functions for the predictor, which knows only rows of integers.

import { round } from "../schema/round.js";
import { blankEntity, loadFields, storeFields } from "../schema/struct.js";
import { FIELDS, GENERATION } from "../snapshot/history.js";
import { firstGeneration, hasTeleported, idOf, slotOf, teleported } from "../snapshot/id.js";
import { entityAt, latest, slotCount } from "../timeline/entity.js";
import { INPUT_FIELDS } from "../wire/input.js";
import { subjectOf } from "./effects.js";
import { serialOf } from "./spawns.js";
import { World } from "./world.js";

/**
 * @import {Entity, Values} from "../schema/struct.js"
 * @import {Json, Welcome} from "../wire/message.js"
 * @import {Predictor} from "./predictor.js"
 * @import {State} from "./state.js"
 */

/**
 * Moves an avatar by one tick of input, exactly as the game's Move does on the host.
 * @typedef {(avatar: Entity, input: Values, setup: Json) => void} Move
 */
/**
 * Advances the predicted entities by one tick, exactly as the game's Step does on the host.
 * @typedef {(world: World) => void} Step
 */
/**
 * Says whether the player of an avatar predicts another entity, as the game's Predict does.
 * @typedef {(avatar: Entity, entity: Entity) => boolean} Predict
 */

/**
 * The game's functions, and what to tell when one throws: a broken host's set-up can make it.
 * @typedef {{move?: Move, step?: Step, predict?: Predict, failed: (name: string, cause: unknown) => void}} Game
 */

/**
 * What one step has to go by.
 * @typedef {object} Tick
 * @property {number} step The number that the host gives the player's step by this input.
 * @property {number} tick The host's tick in which that will be, if no input comes late.
 * @property {Int32Array} input A row of an input packet.
 * @property {number} seen The render time that went with the input.
 * @property {boolean} preview The input is not made yet.
 */

/**
 * An entity during one step.
 * @typedef {{id: number, entity: Entity, removed: boolean, teleported: boolean}} Member
 */

/** A client's end of a World. */
export class Forecaster {
  /** The last step did no more than move the avatar. */
  movesOnly;
  /**
   * In this step, by id: those of the state in its order, and then the spawns.
   * @type {Map<number, Member>}
   */
  members = new Map();
  /** @type {{about: Member, type: string, value: Json}[]} */
  emitted = [];
  /** @type {Values} */
  input = {};

  #game;
  #welcome;
  #predictor;
  #world = new World(this);
  /** @type {Tick | undefined} */
  #tick;
  #spawns = 0;
  /** @type {Entity[]} */
  #pool = [];
  #scratch;

  /**
   * @param {Game} game
   * @param {Welcome} welcome
   * @param {Predictor} predictor
   */
  constructor(game, welcome, predictor) {
    this.#game = game;
    this.#welcome = welcome;
    this.#predictor = predictor;
    this.movesOnly = !game.step;
    this.#scratch = [blankEntity(welcome.entity), blankEntity(welcome.entity)];
  }

  get avatar() {
    return this.#predictor.avatar;
  }

  get setup() {
    return this.#predictor.setup;
  }

  get picksOthers() {
    return !!this.#game.predict && !this.movesOnly;
  }

  /**
   * Reports whether the player, whose avatar has one row, predicts the entity that has a slot and another.
   * @type {(avatar: Int32Array, slot: number, row: Int32Array) => boolean}
   */
  predicts(avatar, slot, row) {
    if (!this.picksOthers) return false;
    const [own, other] = this.#scratch;
    return this.picks(this.#store(own, slotOf(this.avatar), avatar), this.#store(other, slot, row));
  }

  /** @type {(avatar: Entity, entity: Entity) => boolean} */
  picks(avatar, entity) {
    return !!this.#guarded("predict", () => this.#game.predict?.(avatar, entity));
  }

  /**
   * Fills to, which is empty, with the entities of from one tick later.
   * @type {(to: State, from: State, tick: Tick) => void}
   */
  step(to, from, tick) {
    const { avatar, members, emitted } = this;
    const fields = this.#welcome.entity;
    this.#begin(from, tick);
    const own = members.get(avatar)?.entity;
    if (own) this.#guarded("move", () => this.#game.move?.(own, this.input, this.setup));
    this.movesOnly = true; // until the world is used
    this.#guarded("step", () => this.#game.step?.(this.#world));

    for (const { about, type, value } of tick.preview || this.#predictor.grid?.stepped.missed ? [] : emitted) {
      const subject = subjectOf(about.id, ...this.#origin(about.entity));
      this.#predictor.effects.predict(subject, avatar, tick.step, type, value);
    }
    for (const member of members.values()) {
      if (member.removed) continue;
      const before = from.find(slotOf(member.id));
      const body = to.add(slotOf(member.id), before?.row, before?.memory);
      if (before) {
        // What is the player's own is dithered by its inputs: the tick in which each will be applied is a guess.
        round(body, before.row, fields, member.entity, this.owns(member.id, member.entity) ? tick.step : tick.tick);
      } else {
        body.row[GENERATION] = firstGeneration(member.id);
        loadFields(body.row, FIELDS, fields, member.entity);
      }
      if (member.teleported) body.row[GENERATION] = teleported(body.row[GENERATION]);
    }
  }

  /**
   * Reports whether an entity is the player's avatar, or was spawned by it.
   * @type {(id: number, entity: Entity) => boolean}
   */
  owns(id, entity) {
    return this.avatar !== 0 && (id === this.avatar || this.#origin(entity)[0] === this.avatar);
  }

  /** @type {(by: number, values: Values) => Entity} */
  spawn(by, values) {
    const { names } = this.#predictor.origins;
    if (!names) throw new Error("world.spawn needs an entity type that embeds netcode.Origin");
    const serial = by && by === this.avatar ? serialOf(this.#tick?.step ?? 0, this.#spawns++) : 0;
    const id = 0 - serial; // and never -0
    const entity = { ...blankEntity(this.#welcome.entity), ...values, [names[0]]: by, [names[1]]: serial, id };
    if (id) this.members.set(id, { id, entity, removed: false, teleported: false });
    return entity;
  }

  /**
   * Returns an entity as it was at the tick's render time, unless it was not there or has teleported since.
   * @param {number} id
   */
  past(id) {
    const { buffer, values, epoch, fields } = this.#predictor;
    const slot = slotOf(id);
    const generation = entityAt(buffer, values, epoch, slot, this.#tick?.seen ?? 0);
    const cut = hasTeleported(generation, latest(buffer, slot)?.[GENERATION] ?? 0);
    if (!generation || idOf(slot, generation) !== id || cut) return undefined;
    return storeFields({ ...this.#scratch[0], id }, fields, values, 0);
  }

  /** Returns the entities that the host has told of and that are not predicted, as the latest snapshot has them. */
  unpredicted() {
    const p = this.#predictor;
    const entities = [];
    for (let slot = 0, slots = slotCount(p.buffer); slot < slots; slot++) {
      const row = !p.state(p.confirmed).find(slot) && latest(p.buffer, slot);
      if (row) entities.push(this.#store({ ...this.#scratch[0] }, slot, row));
    }
    return entities;
  }

  /** @type {(from: State, tick: Tick) => void} */
  #begin(from, tick) {
    this.#tick = tick;
    this.#spawns = this.emitted.length = 0;
    storeFields(this.input, this.#welcome.input, tick.input, INPUT_FIELDS);
    this.members.clear();
    for (const [i, { slot, row }] of from.bodies.entries()) {
      this.#pool[i] ??= blankEntity(this.#welcome.entity);
      const entity = this.#store(this.#pool[i], slot, row);
      this.members.set(entity.id, { id: entity.id, entity, removed: false, teleported: false });
    }
  }

  /** @type {(entity: Entity, slot: number, row: Int32Array) => Entity} */
  #store(entity, slot, row) {
    entity.id = idOf(slot, row[GENERATION]);
    return storeFields(entity, this.#welcome.entity, row, FIELDS);
  }

  /** @type {(entity: Entity) => [by: number, serial: number]} */
  #origin(entity) {
    const { names } = this.#predictor.origins;
    return names ? [entity[names[0]], entity[names[1]]] : [0, 0];
  }

  /** @type {(name: string, call: () => unknown) => unknown} */
  #guarded(name, call) {
    try {
      return call();
    } catch (cause) {
      return this.#game.failed(name, cause);
    }
  }
}
