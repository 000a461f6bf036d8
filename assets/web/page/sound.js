// Makes the sounds of game/internal/sound, and decides when they are heard.

/** @import {News} from "./news.js" */

const [C, E, G] = [523.25, 659.26, 783.99];
const chime = (/** @type {number} */ pitch, start = 0, length = 0.18) => [pitch, pitch, length, 0.22, start];

/** Each note is: from and to in Hz, length in seconds, gain, start. @type {Record<string, number[][]>} */
const CUES = {
  ripple: [[G / 2, C / 4, 0.35, 0.5]],
  spark: [[G, C, 0.07, 0.35]],
  whoosh: [[2400, 300, 0.25, 0.7]],
  pluck: [[E / 2, E, 0.12, 0.35]],
  chat: [chime(G), chime(2 * C, 0.07)],
  tick: [chime(C)],
  play: [chime(G, 0, 0.5), chime(2 * C, 0, 0.5)],
  result: [C, E, G, 2 * C].map((pitch, i) => chime(pitch, 0.11 * i, i < 3 ? 0.3 : 0.8)),
};
const RATE = 44100;
/** More at once are only noise. */
const MAX_VOICES = 8;

/** @type {AudioContext | undefined} */
let audio;
/** @type {Record<string, AudioBuffer>} */
const buffers = {};
let voices = 0;
let last = { phase: "", seconds: 0, time: 0 };
export const sound = { on: true };

// A browser allows sound only after a gesture.
for (const type of ["keydown", "pointerup"]) {
  addEventListener(type, () => {
    audio ??= new AudioContext();
    audio.resume().catch(() => {}); // without a device, play on in silence
  });
}

/** @param {string} cue */
function compose(cue) {
  const length = RATE * Math.max(...CUES[cue].map((note) => note[2] + (note[4] ?? 0)));
  const buffer = new AudioBuffer({ length, sampleRate: RATE });
  const samples = buffer.getChannelData(0);
  for (const [from, to, length, gain, start = 0] of CUES[cue]) {
    for (let i = 0, phase = 0, wave = 0; i < length * RATE; i++) {
      const left = 1 - i / (length * RATE);
      const step = (2 * Math.PI * to * (from / to) ** left) / RATE;
      phase += step;
      if (cue === "whoosh") wave += (2 * Math.random() - 1 - wave) * step;
      else wave = Math.sin(phase) + 0.2 * left * Math.sin(2 * phase);
      samples[Math.round(start * RATE) + i] += wave * gain * Math.min(i / 180, 1) * left ** 3; // a sudden start would click
    }
  }
  return buffer;
}

/** @param {string} cue */
function play(cue, gain = 1, pan = 0) {
  if (!sound.on || audio?.state !== "running" || !Object.hasOwn(CUES, cue) || voices >= MAX_VOICES) return;
  buffers[cue] ??= compose(cue);
  const source = new AudioBufferSourceNode(audio, { buffer: buffers[cue] });
  source
    .connect(new GainNode(audio, { gain }))
    .connect(new StereoPannerNode(audio, { pan }))
    .connect(audio.destination);
  source.onended = () => voices--;
  voices++;
  source.start();
}

/** @type {(frame: Frame, news: News) => void} */
export function playSounds({ player, setup, time }, { fresh, seconds, board: { phase = "" } }) {
  for (const { type, value } of fresh) {
    const own = value.player === player;
    if (type === "Line" && value.name && !own) play("chat", 0.7);
    if (type === "Effect") {
      play(value.kind, (0.6 + 0.4 * Math.min(value.strength ?? 0, 1)) / (own ? 1 : 2), value.x / setup.width - 0.5);
    }
  }
  if (last.phase && time - last.time < 250) {
    if (phase !== last.phase) play(phase);
    else if (seconds && seconds !== last.seconds && seconds <= 5 && phase !== "result") play("tick");
  }
  last = { phase, seconds, time };
}
