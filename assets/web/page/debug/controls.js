// The overlay's controls that change the client's settings: the simulated link, the delay and the way of drawing.

import { MAX_REWIND, MS } from "../../net/wire/wire.js";
import { button, byId, setPressed } from "../dom.js";
import { game } from "../game.js";
import { brief, delayText, millis } from "./format.js";
import { DRAWINGS } from "./marks.js";
import { Slider } from "./slider.js";

/** @import {Client, Settings, Stats} from "../../net/index.js" */

/** Lag and jitter are in ms each way, and burst is the mean length of a run of losses. */
const PRESETS = [
  { label: "None", link: { lag: 0, jitter: 0, loss: 0, burst: 0, bandwidth: 0 } },
  { label: "LAN", link: { lag: 1, jitter: 0.5, loss: 0, burst: 0, bandwidth: 0 } },
  { label: "Wi-Fi", link: { lag: 10, jitter: 8, loss: 0.01, burst: 0, bandwidth: 0 } },
  { label: "Mobile", link: { lag: 50, jitter: 20, loss: 0.03, burst: 2, bandwidth: 0 } },
  { label: "Awful", link: { lag: 150, jitter: 60, loss: 0.15, burst: 0, bandwidth: 0 } },
];
const MAX_DELAY = 1000;
/** The ends of the bandwidth's slider, in kbit/s. At the far left there is no limit. */
const [LEAST_KBITS, MOST_KBITS] = [16, 2000];

/** @type {Client["tune"]} */
const tune = (changes) => game?.client.tune(changes);
/** @param {number} delay ms; the client takes 0 for its default, so the least is 1 */
const setDelay = (delay) => tune({ delay: Math.min(Math.round(delay) || 1, MAX_DELAY), autoDelay: false });

const sliders = {
  lag: new Slider("lag", 500, (lag) => tune({ link: { lag: Math.round(lag) } })),
  jitter: new Slider("jitter", 200, (jitter) => tune({ link: { jitter: Math.round(jitter) } })),
  loss: new Slider("loss", 0.5, (loss) => tune({ link: { loss: Number(loss.toFixed(2)) } })),
  bandwidth: new Slider("bandwidth", MOST_KBITS, (kbits) =>
    tune({ link: { bandwidth: kbits && 1000 * Math.max(Math.round(kbits), LEAST_KBITS) } }),
  ),
  queue: new Slider("queue", 3000, (queue) => tune({ link: { queue: Math.round(queue) || 1 } })),
  delay: new Slider("delay", MAX_DELAY, setDelay),
};
byId("presets").append(...PRESETS.map(({ label, link }) => button(label, () => tune({ link }))));
byId("drawings").append(...DRAWINGS.map(({ label, drawing }) => button(label, () => tune({ drawing }))));
byId("drop").onclick = () => game?.client.dropNext();
byId("auto").onclick = () => tune({ autoDelay: !game?.client.settings.autoDelay });
byId("predict").onclick = () => tune({ predict: !game?.client.settings.predict });

/** @type {(settings: Settings, stats: Stats) => void} */
export function showControls({ link, delay: fixedDelay, autoDelay, predict, drawing }, stats) {
  const delay = autoDelay ? stats.delay - stats.extraDelay : fixedDelay;
  sliders.lag.show(link.lag, millis(link.lag));
  sliders.jitter.show(link.jitter, millis(link.jitter));
  sliders.loss.show(link.loss, `${brief(100 * link.loss)}%`);
  sliders.bandwidth.show(link.bandwidth / 1000, link.bandwidth ? `${link.bandwidth / 1000} kbit` : "no limit");
  sliders.queue.show(link.queue || 1000, millis(link.queue || 1000));
  sliders.delay.show(delay, delayText(delay, stats.extraDelay));

  setPressed(byId("auto"), autoDelay);
  setPressed(byId("predict"), predict);
  for (const [i, preset] of PRESETS.entries()) {
    const inForce = JSON.stringify({ ...link, ...preset.link }) === JSON.stringify(link);
    setPressed(byId("presets").children[i], inForce);
  }
  for (const [i, style] of DRAWINGS.entries()) setPressed(byId("drawings").children[i], style.drawing === drawing);
  offerDelay(stats.cure, delay);
}

/**
 * The button sets the delay that it names. The statistics withdraw the offer at the first click, which a second
 * must not notice.
 * @type {(offer: number, delay: number) => void}
 */
function offerDelay(offer, delay) {
  const cure = byId("cure");
  cure.hidden = offer <= delay;
  if (cure.hidden) return;
  cure.textContent = `Use ${millis(offer)}`;
  cure.onclick = () => setDelay(offer);
}

/**
 * Says so if the delay in force, or the one on offer, shows a world older than the host can rewind to. A click ages by
 * a round trip, about a tick until it is sent, and another in the host's queue.
 * @type {(client: Client, stats: Stats) => string}
 */
export function rewindWarning({ welcome }, stats) {
  const delay = Math.max(stats.delay, stats.cure);
  if (!welcome || delay + stats.roundTrip + 2000 / welcome.tickRate <= MAX_REWIND / MS) return "";
  return `At ${millis(delay)} clicks may miss: the host rewinds ${MAX_REWIND / MS} ms at most.`;
}
