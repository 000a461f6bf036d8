// The game's sounds, made from notes. See game/internal/sound/cues.go.

import { TURN } from "../../scene/math.js";

/**
 * A note glides from one pitch to another as it dies away.
 * @typedef {object} Note
 * @property {number} from Hz; for noise, where its low-pass filter cuts
 * @property {number} to
 * @property {number} length seconds
 * @property {number} gain
 * @property {number} [start] seconds
 * @property {boolean} [noise]
 */

// All cues are in one key, so that they sound well together.
const C5 = 523.25;
const E5 = 659.26;
const G5 = 783.99;
const C6 = 2 * C5;

const SAMPLE_RATE = 44100;
/** How long a note swells, in seconds. A sudden start would click. */
const ATTACK = 0.004;

/** @type {(pitch: number, start: number, length: number) => Note} */
const chime = (pitch, start, length) => ({ from: pitch, to: pitch, start, length, gain: 0.22 });

/** A cue is named after its effect, or after the phase of a round that it opens. @type {Map<string, Note[]>} */
const CUES = new Map(
  Object.entries({
    ripple: [{ from: G5 / 2, to: C5 / 4, length: 0.35, gain: 0.5 }],
    spark: [{ from: G5, to: C5, length: 0.07, gain: 0.35 }],
    whoosh: [{ from: 2400, to: 300, length: 0.25, gain: 0.7, noise: true }],
    pluck: [{ from: E5 / 2, to: E5, length: 0.12, gain: 0.35 }],
    chat: [chime(G5, 0, 0.18), chime(C6, 0.07, 0.18)],
    tick: [chime(C5, 0, 0.18)],
    play: [chime(G5, 0, 0.5), chime(C6, 0, 0.5)],
    result: [chime(C5, 0, 0.3), chime(E5, 0.11, 0.3), chime(G5, 0.22, 0.3), chime(C6, 0.33, 0.8)],
  }),
);

/** @type {Map<string, AudioBuffer>} */
const composed = new Map();

/**
 * Returns a cue's samples, or nothing if there is no such cue.
 * @param {string} cue
 */
export function bufferOf(cue) {
  const notes = CUES.get(cue);
  if (notes && !composed.has(cue)) composed.set(cue, mix(notes));
  return composed.get(cue);
}

/** @param {Note[]} notes */
function mix(notes) {
  const seconds = Math.max(...notes.map(({ start = 0, length }) => start + length));
  const buffer = new AudioBuffer({ length: Math.ceil(seconds * SAMPLE_RATE), sampleRate: SAMPLE_RATE });
  const samples = buffer.getChannelData(0);
  for (const { from, to, length, gain, start = 0, noise } of notes) {
    const first = Math.floor(start * SAMPLE_RATE);
    const count = Math.floor(length * SAMPLE_RATE);
    let phase = 0;
    let wave = 0;
    for (let i = 0; i < count; i++) {
      const done = i / count;
      const step = (TURN * from * (to / from) ** done) / SAMPLE_RATE;
      phase += step;
      if (noise) wave += (2 * Math.random() - 1 - wave) * step;
      else wave = Math.sin(phase) + 0.2 * (1 - done) * Math.sin(2 * phase);
      const swell = Math.min(i / (ATTACK * SAMPLE_RATE), 1);
      samples[first + i] += wave * gain * swell * (1 - done) ** 3;
    }
  }
  return buffer;
}
