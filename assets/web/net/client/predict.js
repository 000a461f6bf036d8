// When the predictor of one feed runs, and what it is told.

import { draw } from "../predict/draw.js";
import { Predictor } from "../predict/predictor.js";
import { reconcile } from "../predict/reconcile.js";
import { INPUT_SEEN } from "../wire/input.js";
import { MS } from "../wire/wire.js";
import { STALE } from "./controls.js";

/**
 * @import {Game} from "../predict/forecaster.js"
 * @import {Scene} from "../tiles/replica.js"
 * @import {Payload} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 * @import {Feed, Picture} from "./feed.js"
 */

export class Prediction {
  #feed;
  #predictor;
  /**
   * The last part to come of the newest snapshot. That is reconciled when a frame is drawn, so several snapshots
   * between two frames cost one rollback.
   * @type {Part | undefined}
   */
  #latest;
  #parts = 0;
  #unread = false;

  /**
   * @param {Feed} feed
   * @param {Game} game
   */
  constructor(feed, game) {
    this.#feed = feed;
    this.#predictor = new Predictor(game, feed.owner.effects, feed.welcome, feed.buffer, feed.inputs.row);
  }

  /** @param {Part} part One of the newest snapshot. */
  notePart(part) {
    this.#parts = part.seq === this.#latest?.seq ? this.#parts + 1 : 1;
    this.#latest = part;
    this.#unread = true;
  }

  /**
   * Takes the input that was just made, and reports whether the host may wait for the next ones.
   * @param {boolean} pressed It holds a press, which keeps the picture that it was aimed by.
   */
  predict(pressed) {
    const { inputs, owner } = this.#feed;
    const screen = !this.#predictor.game.movesOnly && !pressed && owner.screen(inputs.madeAt);
    if (screen) {
      // The render time moves on from the last frame to the input's tick, at which the screen has the step's result.
      // A projectile is then judged against the picture that it flew through.
      const seen = screen.render + Math.min(inputs.madeAt - screen.drawnAt, STALE);
      inputs.row(inputs.made)[INPUT_SEEN] = Math.round(seen / MS);
    }
    this.#predictor.advance(inputs.made);
    return this.#predictor.atRest;
  }

  /**
   * Puts the predicted entities in the picture.
   * @type {(picture: Picture, scene: Scene, now: number) => void}
   */
  draw(picture, { stepSetup: setup, grid }, now) {
    const { buffer, inputs, owner } = this.#feed;
    const { epoch, view, moment } = picture;
    const { made, applied, period } = inputs;
    const [predictor, part, snapshot] = [this.#predictor, this.#latest, buffer.newest];
    // The old scene is predicted for as long as it is on show.
    if (this.#unread && snapshot?.epoch === epoch && part?.applied === (applied & 0xffff)) {
      this.#unread = false;
      const whole = this.#parts >= part.parts && !part.thinned;
      const off = !owner.settings.predict;
      const result = reconcile(
        predictor,
        { snapshot, whole, applied, avatar: part.avatar - 1, setup, grid, off },
        made,
      );
      if (result.inputs > 0) owner.monitor.reconciled(result.inputs, result.miss);
    }
    picture.ahead = draw(predictor, view, {
      epoch,
      elapsed: moment.elapsed,
      pending: owner.controls.pending,
      along: inputs.paused ? 1 : Math.min((now - inputs.madeAt) / period, 1),
      lead: (made - applied) * period + owner.delay(),
    });
    picture.predicted = picture.ahead.includes(predictor.avatar);
    if (picture.predicted) picture.own = predictor.avatar;
  }

  /**
   * Reports whether an event from the host has been delivered already, by a step.
   * @param {Payload} event
   */
  wasPredicted({ type, subject, input, tick }) {
    const { effects, avatar, running, confirmedTick } = this.#predictor;
    return !!subject && effects.confirm({ type, subject, step: input, tick }, avatar, running && tick > confirmedTick);
  }
}
