// Decides which sounds a frame makes, and plays them. See game/internal/sound.

import { clamp } from "../../scene/math.js";
import { LAST_SECONDS } from "../hud/scoreboard.js";
import { STALE } from "../news.js";
import { prefs } from "../prefs.js";
import { bufferOf } from "./cues.js";

/**
 * @import {Frame} from "../../net/index.js"
 * @import {News} from "../news.js"
 */

/** More sounds at once are only noise. */
const MAX_VOICES = 8;
/** The effects of other players are this much quieter than one's own. */
const OTHERS_GAIN = 0.5;

/** @type {AudioContext | undefined} */
let audio;
let voices = 0;
/** The round's clock in the last frame. */
let last = { phase: "", seconds: 0, time: 0 };

// A browser allows sound only after a gesture.
for (const type of ["keydown", "pointerup"]) {
  addEventListener(type, () => {
    audio ??= new AudioContext();
    audio.resume().catch(() => {}); // without a device, play on in silence
  });
}

/** @type {(frame: Frame, news: News) => void} */
export function playSounds({ player, setup: manifest, time }, { fresh, seconds, board: { phase = "" } }) {
  for (const { type, value } of fresh) {
    const own = value.player === player;
    if (type === "Line" && value.name && !own) play("chat", 0.7);
    if (type === "Effect") {
      const gain = (0.6 + 0.4 * clamp(value.strength ?? 0, 0, 1)) * (own || value.kind === "cheer" ? 1 : OTHERS_GAIN);
      play(value.kind, gain, clamp(value.x / manifest.width, 0, 1) - 0.5 || 0);
    }
  }
  // A clock that changed while no frames were drawn, or before the first, makes no sound.
  if (last.phase && time - last.time < STALE) {
    const whistled = manifest.pitch && (phase === "play" || phase === "result");
    const counting = phase === "countdown" || phase === "play";
    if (phase !== last.phase) {
      if (whistled) play("whistle");
      if (!whistled || phase === "result") play(phase);
    } else if (counting && seconds !== last.seconds && seconds > 0 && seconds <= LAST_SECONDS) play("tick");
  }
  last = { phase, seconds, time };
}

/**
 * @param {string} cue
 * @param {number} gain
 * @param {number} pan from -1, which is left, to 1
 */
function play(cue, gain = 1, pan = 0) {
  if (prefs.muted || audio?.state !== "running" || voices >= MAX_VOICES) return;
  const buffer = bufferOf(cue);
  if (!buffer) return;
  const source = new AudioBufferSourceNode(audio, { buffer });
  source
    .connect(new GainNode(audio, { gain: gain * prefs.volume ** 2 }))
    .connect(new StereoPannerNode(audio, { pan }))
    .connect(audio.destination);
  source.onended = () => voices--;
  voices++;
  source.start();
}
