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
 * @property {number} [swell] seconds in which it grows to its gain; at least ATTACK
 * @property {boolean} [noise]
 * @property {boolean} [band] whether it is noise in a band around the pitch
 */

// All cues are in one key, so that they sound well together.
const C5 = 523.25;
const E5 = 659.26;
const G5 = 783.99;
const C6 = 2 * C5;

const SAMPLE_RATE = 44100;
/** How long a note swells, in seconds. A sudden start would click. */
const ATTACK = 0.004;
/** How wide a band of noise is, and the gain that makes up for what it leaves out. */
const BAND_DAMPING = 0.35;
const BAND_MAKE_UP = 3;

/** @type {(pitch: number, start: number, length: number) => Note} */
const chime = (pitch, start, length) => ({ from: pitch, to: pitch, start, length, gain: 0.22 });
/** @type {(pitch: number, gain: number) => Note} */
const roar = (pitch, gain) => ({ from: 1.15 * pitch, to: 0.8 * pitch, length: 2.8, gain, swell: 0.35, band: true });

/** A cue is named after its effect, or after the phase of a round that it opens. @type {Map<string, Note[]>} */
const CUES = new Map(
  Object.entries({
    ripple: [{ from: G5 / 2, to: C5 / 4, length: 0.35, gain: 0.5 }],
    spark: [{ from: G5, to: C5, length: 0.07, gain: 0.35 }],
    whoosh: [{ from: 2400, to: 300, length: 0.25, gain: 0.7, noise: true }],
    pluck: [{ from: E5 / 2, to: E5, length: 0.12, gain: 0.35 }],
    thump: [
      { from: 210, to: 55, length: 0.14, gain: 0.7 },
      { from: 3000, to: 600, length: 0.03, gain: 0.3, noise: true },
    ],
    // Struck metal rings at pitches that are no multiples of each other.
    clang: [chime(E5, 0, 0.6), chime(2.76 * E5, 0, 0.35), chime(5.4 * E5, 0, 0.15)],
    // Noise in the three bands of an open vowel, and a few who whistle.
    cheer: [
      roar(620, 0.34),
      roar(1150, 0.2),
      roar(2600, 0.06),
      { from: 1900, to: 2900, start: 0.3, length: 0.5, gain: 0.05, swell: 0.1 },
      { from: 2700, to: 1800, start: 0.8, length: 0.7, gain: 0.04, swell: 0.1 },
    ],
    // Two pitches that beat, as the pea does.
    whistle: [
      { from: 2750, to: 2850, length: 0.6, gain: 0.16, swell: 0.03 },
      { from: 2790, to: 2890, length: 0.6, gain: 0.12, swell: 0.03 },
    ],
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
  for (const { from, to, length, gain, start = 0, swell = ATTACK, noise, band } of notes) {
    const first = Math.floor(start * SAMPLE_RATE);
    const count = Math.floor(length * SAMPLE_RATE);
    let phase = 0;
    let wave = 0;
    let low = 0;
    for (let i = 0; i < count; i++) {
      const done = i / count;
      const step = (TURN * from * (to / from) ** done) / SAMPLE_RATE;
      phase += step;
      if (band) {
        // Chamberlin's state-variable filter
        low += step * wave;
        wave += step * (BAND_MAKE_UP * (2 * Math.random() - 1) - low - BAND_DAMPING * wave);
      } else if (noise) wave += (2 * Math.random() - 1 - wave) * step;
      else wave = Math.sin(phase) + 0.2 * (1 - done) * Math.sin(2 * phase);
      samples[first + i] += wave * gain * Math.min(i / (swell * SAMPLE_RATE), 1) * (1 - done) ** 3;
    }
  }
  return buffer;
}
