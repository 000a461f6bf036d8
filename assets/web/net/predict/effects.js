/** @import {Json} from "../wire/message.js" */

/**
 * @typedef {object} Effect
 * @property {string} type
 * @property {number} subject
 * @property {boolean} ofAvatar The subject was the player's avatar.
 * @property {number} step The number of the player's step.
 * @property {number} given The count of inputs at the time.
 * @property {boolean} predicted The present prediction has it.
 * @property {number} tick That of the host's copy, or 0 until that has come.
 */

/**
 * By how many steps an effect may come later than predicted, in a rollback or on the host, and still be the same one.
 * It may come any number earlier, since the host's world goes on while inputs are late.
 */
const EFFECT_SLACK = 12;
/** For how many inputs an effect waits for the host's copy. */
const EFFECT_PATIENCE = 1024;
/** Bounds the effects that are remembered. Beyond it they are left to the host. */
const MAX_EFFECTS = 1024;

/**
 * Names the entity that an effect is about, alike at both ends. The id of a player's spawn may be provisional, so
 * that goes by a hash of its origin, which is negative.
 * @type {(id: number, by: number, serial: number) => number}
 */
export const subjectOf = (id, by, serial) => (serial ? (serial + Math.imul(by, 0x3779b9)) | (1 << 31) : id);

/**
 * Remembers which of the steps' events the game has been given, so that it has each once: from the first run of a
 * step, from a rollback or from the host, whichever comes first. It outlives a connection, as the host's copies do.
 */
export class Effects {
  /**
   * For the next frame.
   * @type {{type: string, value: Json}[]}
   */
  waiting = [];
  /** Counts predicted inputs. */
  now = 0;
  /** @type {Effect[]} */
  #given = [];

  /**
   * Takes an event of a step. It is passed on unless the game has had it already.
   * @type {(subject: number, avatar: number, step: number, type: string, value: Json) => void}
   */
  predict(subject, avatar, step, type, value) {
    const effect = { type, subject, ofAvatar: subject === avatar, step, given: this.now, predicted: true, tick: 0 };
    const same = this.#nearest(effect, (given) => !given.predicted);
    if (same) Object.assign(same, { step, predicted: true });
    else if (this.#remember(effect)) this.waiting.push({ type, value });
  }

  /**
   * Takes the host's copy of a step's event, and reports whether the game has had it. early says that it has outrun
   * its snapshot, and may yet be predicted.
   * @type {(copy: {type: string, subject: number, step: number, tick: number}, avatar: number, early: boolean) => boolean}
   */
  confirm(copy, avatar, early) {
    const effect = { ...copy, ofAvatar: copy.subject === avatar, given: this.now, predicted: false };
    const same = this.#nearest(effect, (given) => !given.tick);
    if (same) same.tick = copy.tick;
    else if (early) this.#remember(effect);
    return !!same;
  }

  rewind() {
    for (const effect of this.#given) effect.predicted = false;
  }

  /**
   * Forgets the effects that cannot come again, once the host's state after that step and tick is the start of all
   * prediction, and those whose copies are long overdue.
   * @type {(step: number, tick: number) => void}
   */
  expire(step, tick) {
    /** @param {Effect} e */
    const settled = (e) => e.tick && e.tick <= tick && (e.step <= step || !e.predicted);
    this.#given = this.#given.filter((effect) => !settled(effect) && this.now - effect.given <= EFFECT_PATIENCE);
  }

  /** @param {Effect} effect */
  #remember(effect) {
    return this.#given.length < MAX_EFFECTS && this.#given.push(effect);
  }

  /**
   * Returns the effect that one may repeat and that is closest in time, among those that are free. An input may act
   * on another avatar than was predicted, so all avatars count as one.
   * @type {(effect: Effect, free: (given: Effect) => boolean) => Effect | undefined}
   */
  #nearest({ type, subject, ofAvatar, step }, free) {
    let best;
    for (const given of this.#given) {
      const alike = given.type === type && (given.subject === subject || (given.ofAvatar && ofAvatar));
      const nearer = !best || Math.abs(given.step - step) < Math.abs(best.step - step);
      if (alike && nearer && (given.tick || step <= given.step + EFFECT_SLACK) && free(given)) best = given;
    }
    return best;
  }
}
