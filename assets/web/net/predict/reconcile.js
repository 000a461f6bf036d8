// Compares the prediction with a snapshot, and rolls back where they differ.

import { distance, spanOf } from "../blend/blend.js";
import { FIELDS, GENERATION } from "../snapshot/history.js";
import { idOf, PROVISIONAL, slotOf } from "../snapshot/id.js";
import { latest, slotCount } from "../timeline/entity.js";
import { KEPT } from "./predictor.js";
import { SERIAL_MASK, SPAWNS_PER_INPUT, serialOf } from "./spawns.js";
import { Track, trackOf } from "./track.js";

/**
 * @import {Snapshot} from "../snapshot/history.js"
 * @import {Replica} from "../tiles/replica.js"
 * @import {Json} from "../wire/message.js"
 * @import {Predictor} from "./predictor.js"
 * @import {State} from "./state.js"
 */

/**
 * The newest snapshot, with what its header says. The buffer has been moved to a moment of its epoch.
 * @typedef {object} Confirmation
 * @property {Snapshot} snapshot
 * @property {boolean} whole No entity is left out of it.
 * @property {number} applied The number of the last input that went into it.
 * @property {number} avatar Its slot, or -1.
 * @property {Json} setup
 * @property {Replica | undefined} grid That of the set-up.
 * @property {boolean} off The player wants no prediction. What is predicted is handed back smoothly.
 */

/** For how many inputs a predicted spawn outlives snapshots that lack it, if those leave entities out. */
const SPAWN_PATIENCE = 30;

/**
 * Compares the prediction with a snapshot. If they differ, it runs the inputs up to made again from there. It returns
 * how many predicted inputs the snapshot has confirmed, and the worst miss in its field's own units.
 * @type {(p: Predictor, confirmation: Confirmation, made: number) => {inputs: number, miss: number}}
 */
export function reconcile(p, confirmation, made) {
  const { snapshot, applied, avatar, setup, off } = confirmation;
  if (snapshot.epoch !== p.epoch) {
    p.stop();
    p.epoch = snapshot.epoch;
    p.cut = true;
    p.tracks.clear();
    p.stepped.fill(0);
  }
  p.off = off;
  if ((off && ![...p.tracks.values()].some((track) => track.weight)) || made - applied >= KEPT) {
    p.stop();
    p.tracks.clear();
    return { inputs: 0, miss: 0 };
  }
  if (applied < p.confirmed || applied > p.head) p.stop();
  const was = p.state(applied);
  if (!p.running) was.reset();
  const inputs = was.bodies.length ? applied - p.confirmed : 0;
  const avatarWas = p.avatar;
  p.avatar = idOf(avatar, latest(p.buffer, avatar)?.[GENERATION] ?? 0);
  p.setup = setup;
  p.confirmed = applied;
  p.confirmedTick = snapshot.tick;
  p.grid = confirmation.grid;
  const gridChanged = p.grid?.confirm(applied, snapshot.tick);
  p.effects.expire(p.since + applied, snapshot.tick);
  choose(p, confirmation, was);
  settleSpawns(p, confirmation, was);
  const miss = compare(p, was);
  if (!p.running || gridChanged || p.avatar !== avatarWas || !was.equals(p.truth)) rollBack(p, made);
  return { inputs, miss };
}

/**
 * Fills truth with the entities to predict, as the snapshot has them. For those that it leaves out, was, the
 * prediction for the same input, stands in.
 * @type {(p: Predictor, confirmation: Confirmation, was: State) => void}
 */
function choose(p, { snapshot, off }, was) {
  const { buffer, origins, tracks, game } = p;
  p.truth.reset();
  const ownSlot = slotOf(p.avatar);
  const avatar = (p.running && p.state(p.head).find(ownSlot)?.row) || latest(buffer, ownSlot);
  const mayPickOthers = origins.names || game.picksOthers;
  for (let slot = 0, slots = slotCount(buffer); slot < slots; slot++) {
    const row = (mayPickOthers || slot === ownSlot || tracks.has(slot)) && latest(buffer, slot);
    if (!row) continue;
    const wanted = !off && !!avatar && (origins.owns(p.avatar, slot, row) || game.predicts(avatar, slot, row));
    let track = trackOf(tracks, slot, origins.by(row), origins.serial(row));
    // The avatar is stepped even while it is not shown ahead, since its unconfirmed spawns need it.
    if (!wanted && slot !== ownSlot && !track?.weight) {
      tracks.delete(slot);
      continue;
    }
    track ??= new Track(p.fields.length, wanted);
    track.wanted = wanted;
    tracks.set(slot, track);
    const confirmed = (snapshot.find(slot) < 0 && was.find(slot)?.row) || row;
    // The host does not send what its rounding remembers, so that comes from the prediction.
    p.truth.add(slot, confirmed, origins.counterpart(was, slot, confirmed)?.memory);
  }
}

/**
 * Keeps the predicted spawns that the host should have made by now, if it may only have left them out.
 * @type {(p: Predictor, confirmation: Confirmation, was: State) => void}
 */
function settleSpawns({ origins, truth, since }, { whole, applied }, was) {
  for (const { slot, row, memory } of was.bodies) {
    if (whole || slot < PROVISIONAL || truth.bodies.some((body) => origins.same(body.row, row))) continue;
    const spawnsSince = (serialOf(since + applied, SPAWNS_PER_INPUT - 1) - origins.serial(row)) & SERIAL_MASK;
    if (spawnsSince < SPAWN_PATIENCE * SPAWNS_PER_INPUT) truth.add(slot, row, memory);
  }
}

/**
 * Returns the worst miss of was against truth.
 * @type {(p: Predictor, was: State) => number}
 */
function compare({ fields, origins, stepped, truth }, was) {
  let worst = 0;
  for (const { slot, row } of truth.bodies) {
    const predicted = origins.counterpart(was, slot, row)?.row;
    for (let f = 0; predicted && f < fields.length; f += spanOf(fields[f])) {
      if (stepped[f]) worst = Math.max(worst, distance(fields[f], FIELDS + f, predicted, row));
    }
  }
  return worst;
}

/**
 * Takes truth as the confirmed state, and steps from it up to the input made. What that changes in the newest state
 * is left for draw to fade.
 * @type {(p: Predictor, made: number) => void}
 */
function rollBack(p, made) {
  if (p.running) p.before.copyFrom(p.state(p.head));
  else p.before.reset();
  p.state(p.confirmed).copyFrom(p.truth);
  p.effects.rewind();
  for (let number = p.confirmed + 1; number <= made; number++) p.step(p.state(number), number, p.input(number));
  p.running = true;
  p.head = p.drawn = made;

  const { blender } = p.buffer;
  for (const { slot, row } of p.state(made).bodies) {
    const track = p.tracks.get(slot);
    const old = p.origins.counterpart(p.before, slot, row)?.row;
    if (!old) track?.offset.fill(0);
    if (!old || !track) continue;
    blender.mix(p.values, row, row, 0, 0);
    blender.mix(p.others, old, old, 0, 0);
    for (const [f, ahead] of track.ahead.entries()) if (ahead) blender.addGap(track.offset, f, p.values, p.others);
  }
}
