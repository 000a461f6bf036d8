// Puts the predicted entities in the interpolated picture.

import { GENERATION } from "../snapshot/history.js";
import { idOf } from "../snapshot/id.js";
import { MS } from "../wire/wire.js";
import { Track, trackOf } from "./track.js";

/**
 * @import {View} from "../timeline/view.js"
 * @import {Predictor} from "./predictor.js"
 * @import {Body} from "./state.js"
 */

/**
 * The moment to draw.
 * @typedef {object} Frame
 * @property {number} epoch
 * @property {number} elapsed The time since the last frame.
 * @property {Int32Array} pending The input that is not made yet.
 * @property {number} along How far its tick has come, from 0 to 1.
 * @property {number} lead How far the prediction is ahead of the render time.
 */

/** How long the track of an entity that has ended is kept, beyond the time that the picture needs to get to it. */
const TRACK_GRACE = 500 * MS;

/**
 * Puts the predicted entities in a view, and returns their ids. They are part of the way through the pending input,
 * so they answer in the very next frame and move evenly at any frame rate.
 * @type {(p: Predictor, view: View, frame: Frame) => number[]}
 */
export function draw(p, view, frame) {
  const ahead = [];
  if (p.running && p.epoch === frame.epoch) {
    p.step(p.tip, p.head + 1, frame.pending);
    hideEnded(p, view, frame);
    for (const body of p.state(p.head).bodies) {
      if (drawEntity(p, view, body, frame)) ahead.push(idOf(body.slot, body.row[GENERATION]));
    }
  }
  p.grid?.show(p.head);
  p.drawn = p.head;
  p.cut = false;
  return ahead;
}

/**
 * Takes the entities out of view that the player has seen end already.
 * @type {(p: Predictor, view: View, frame: Frame) => void}
 */
function hideEnded(p, view, { elapsed, lead }) {
  const { origins, tracks } = p;
  // A short life may be over before any snapshot of it was reconciled.
  for (const { slot, values } of origins.names ? view.shown : []) {
    trackOf(tracks, slot, origins.by(values, 0), origins.serial(values, 0));
  }
  for (const [slot, track] of tracks) {
    const present = p.state(p.head).find(slot) || (track.weight && view.remove(slot));
    track.absent = present ? 0 : track.absent + elapsed;
    if (track.absent > lead + TRACK_GRACE) tracks.delete(slot);
  }
}

/**
 * Puts an entity in view, between its interpolated values and its predicted row. It reports whether the prediction
 * had a part in that.
 * @type {(p: Predictor, view: View, body: Body, frame: Frame) => boolean}
 */
function drawEntity(p, view, { slot, row }, frame) {
  const { blender } = p.buffer;
  const generation = row[GENERATION];
  const track = p.tracks.get(slot) ?? new Track(p.fields.length, !p.off);
  p.tracks.set(slot, track);
  if (track.generation && track.generation !== generation) track.offset.fill(0); // a teleport is drawn at once
  const shown = view.find(slot);
  const past = shown?.generation === generation ? shown.values : undefined;
  track.shift(!!past, !!shown, p.cut, frame);
  if (!track.weight || (track.weight < 1 && !past)) {
    track.generation = 0;
    return false;
  }

  const next = p.tip.find(slot)?.row;
  blender.mix(track.values, row, next?.[GENERATION] === generation ? next : row, 0, frame.along);
  pickFields(p, track, slot, past);
  blender.fade(track.values, track.offset, frame.elapsed);
  if (past && track.weight < 1) blender.blend(track.values, past, 1 - track.weight);
  view.put(Object.assign(track, { slot, generation, by: p.origins.by(row), serial: p.origins.serial(row) }));
  return true;
}

/**
 * Replaces the fields that no step changes by their interpolated values, if there are any. Where a field's source has
 * changed since the last frame, the gap fades.
 * @type {(p: Predictor, track: Track, slot: number, past: Float64Array | undefined) => void}
 */
function pickFields(p, { ahead, values, offset, generation }, slot, past) {
  const { blender } = p.buffer;
  const confirmed = p.state(p.confirmed).find(slot)?.row; // has each field as it was before any step changed it
  for (let f = 0; f < ahead.length; f++) {
    const wasAhead = ahead[f];
    ahead[f] = past ? p.stepped[f] : 1;
    if (!past || !generation || ahead[f] === wasAhead) continue;
    if (wasAhead) {
      blender.addGap(offset, f, past, values);
    } else if (confirmed) {
      blender.mix(p.others, confirmed, confirmed, 0, 0);
      blender.addGap(offset, f, p.others, past);
    }
  }
  for (let f = 0; past && f < ahead.length; f++) if (!ahead[f]) values[f] = past[f];
}
