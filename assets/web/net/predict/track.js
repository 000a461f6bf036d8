import { slotOf } from "../snapshot/id.js";
import { MS } from "../wire/wire.js";

/** @import {Frame} from "./draw.js" */

/** The time in which an entity passes from interpolated to predicted. It is short: the player is about to touch it. */
const TAKE_OVER = 150 * MS;

/**
 * How one predicted entity is drawn. It outlasts the entity, so that one that has been seen to end does not come back
 * when the interpolated picture gets to it.
 */
export class Track {
  /** From 0, drawn as interpolated, to 1, drawn as predicted. */
  weight = 0;
  /** For how long both the prediction and the interpolated picture have lacked it. */
  absent = 0;
  // As last drawn, with a generation of 0 if it was not.
  slot = 0;
  generation = 0;
  by = 0;
  serial = 0;

  /**
   * @param {number} fields
   * @param {boolean} wanted
   */
  constructor(fields, wanted) {
    /** The game wants it predicted. If not, it is being handed back. */
    this.wanted = wanted;
    this.values = new Float64Array(fields);
    /** 1 for each field that the last frame took from the prediction. */
    this.ahead = new Uint8Array(fields);
    /** What is left to fade of past corrections. */
    this.offset = new Float64Array(fields);
  }

  /**
   * Moves the weight towards where the game wants it. shown says that the interpolated picture has the entity, and
   * sameLife that no teleport lies between that and the prediction.
   * @type {(sameLife: boolean, shown: boolean, cut: boolean, frame: Frame) => void}
   */
  shift(sameLife, shown, cut, { elapsed, lead }) {
    if (this.wanted && (cut || (!shown && !this.weight))) {
      this.weight = 1; // there is no earlier picture to glide from
    } else if (!sameLife) {
      if (shown && this.weight) this.weight = 1; // it teleports once: with the prediction, if that has begun to show
    } else if (this.wanted) {
      this.weight = Math.min(this.weight + elapsed / TAKE_OVER, 1);
    } else {
      // The entity is no longer predicted. Play it at half speed until the interpolated picture catches up.
      this.weight = Math.max(this.weight - elapsed / Math.max(2 * lead, TAKE_OVER), 0);
    }
  }
}

/**
 * Returns the track of the host's entity in a slot, which has that origin. If the entity was predicted as a spawn, it
 * takes over that spawn's track.
 * @type {(tracks: Map<number, Track>, slot: number, by: number, serial: number) => Track | undefined}
 */
export function trackOf(tracks, slot, by, serial) {
  const spawn = serial > 0 ? tracks.get(slotOf(-serial)) : undefined;
  if (spawn?.by === by && spawn.serial === serial) {
    tracks.delete(slotOf(-serial));
    tracks.set(slot, spawn);
    spawn.generation = 0;
  }
  return tracks.get(slot);
}
