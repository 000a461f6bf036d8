// The netcode overlay's controls and figures. Hidden, it asks the client for nothing.

import { brief, describe, drawGraphs, drawTimeline, drawWatched, millis, WAYS } from "./instruments.js";
import { $, button, make, press, theme } from "./paint.js";
import { toWorld } from "./stage.js";

/** @typedef {import("../net/client.js").Client} Client */

/** Lag, jitter, loss and burst. */
const PRESETS = { None: [0, 0, 0, 0], LAN: [1, 0.5, 0, 0], "Wi-Fi": [10, 8, 0.01, 0], Mobile: [50, 20, 0.03, 2], Awful: [150, 60, 0.15, 0] };
/** The sliders' right ends. Their scale is quadratic, for the small values matter most. */
const SLIDERS = Object.entries({ lag: 500, jitter: 200, loss: 0.5, delay: 1000 });
/** Words change slowly enough to be read, in ms. */
const REFRESH = 250;

/** @type {Client} */
let client;
/** @type {import("../net/client.js").Stats} */
let stats;
let [visible, frozen, comparing, picking] = [false, false, false, false];
let refreshed = 0;
/** Where the pointer is on the timeline. */
let asked = 0;

/** @param {number} delay */
const setDelay = (delay) => client.tune({ delay: Math.min(delay || 1, 1000), autoDelay: false });

$("inspect").onclick = () => {
  visible = $("game").classList.toggle("inspecting");
  frozen = picking = false;
  press($("inspect"), visible);
  client.unwatch();
};
$("column").onclick = () => {
  refreshed = 0;
};
$("freeze").onclick = () => {
  frozen = !frozen;
};
$("compare").onclick = () => {
  comparing = !comparing;
};
$("pick").onclick = () => {
  frozen = false;
  picking = !picking && (comparing || !stats.watched.id);
  if (!picking) client.unwatch();
};
$("drop").onclick = () => client.dropNext();
$("cure").onclick = () => setDelay(stats.cure);
$("auto").onclick = () => client.tune({ autoDelay: !client.settings.autoDelay });
$("predict").onclick = () => client.tune({ predict: !client.settings.predict });
$("timeline").onpointermove = $("timeline").onpointerdown = (event) => {
  asked = event.offsetX;
};
$("arena").onpointerdown = (event) => {
  if (!picking) return;
  const [x, y] = toWorld(event);
  client.watch(x, y);
  picking = false;
  event.stopPropagation();
};
for (const [name, [lag, jitter, loss, burst]] of Object.entries(PRESETS)) {
  $("presets").append(button(name, () => client.tune({ link: { lag, jitter, loss, burst } })));
}
for (const [name] of WAYS) {
  $("drawings").append(button(name, () => client.tune({ drawing: /** @type {any} */ (name.toLowerCase()) })));
}
for (const [id, most] of SLIDERS) {
  $(id).oninput = () => {
    const value = most * (+$(id).value / 100) ** 2;
    if (id === "delay") setDelay(Math.round(value));
    else client.tune({ link: { [id]: +value.toFixed(most < 1 ? 2 : 0) } });
    refreshed = 0;
  };
}

function refresh() {
  const { link, autoDelay, predict, drawing } = client.settings;
  const delay = autoDelay ? stats.delay : client.settings.delay;
  $("verdict").textContent = stats.verdict;
  $("verdict").style.borderColor = stats.cause === "none" && stats.to >= 0 ? theme.good : theme.bad;
  $("cure").hidden = stats.cure <= delay;
  $("cure").textContent = `Use ${millis(stats.cure)}`;
  $("pick").textContent = stats.watched.id && !picking && !comparing ? "Stop watching" : "Pick an entity";
  $("footnote").textContent = picking ? "Click or tap an entity to watch it." : frozen ? describe(stats, asked) : "";

  const figures = {
    "render time": `${(stats.renderTime / 1000).toFixed(2)} s`,
    delay: millis(stats.delay),
    "in the buffer": stats.buffered,
    "round trip": millis(stats.roundTrip),
    jitter: millis(stats.jitter),
    "kB/s in / out": `${brief(stats.bytesIn / 1000)} / ${brief(stats.bytesOut / 1000)}`,
    dropped: stats.totals.dropped,
    late: stats.totals.late,
    "frame rate": `${Math.round(stats.frameRate)} fps`,
  };
  $("figures").replaceChildren(...Object.entries(figures).map(([name, value]) => make("div", make("small", name), `${value}`)));

  const pressed = { freeze: frozen, compare: comparing, pick: picking, auto: autoDelay, predict };
  for (const [id, on] of Object.entries(pressed)) press($(id), on);
  for (const [i, preset] of Object.values(PRESETS).entries()) {
    press($("presets").children[i], `${preset}` === `${[link.lag, link.jitter, link.loss, link.burst]}`);
  }
  for (const way of $("drawings").children) press(way, way.textContent?.toLowerCase() === drawing);
  for (const [id, most] of SLIDERS) {
    const value = /** @type {Record<string, number>} */ ({ ...link, delay })[id];
    if (!$(id).matches(":focus")) $(id).value = `${100 * Math.sqrt(value / most)}`;
    $(id).nextElementSibling?.replaceChildren(most < 1 ? `${brief(100 * value)}%` : millis(value));
  }
}

/** Call it last in each frame. @type {(source: Client, manifest: any, now: number) => void} */
export function showOverlay(source, manifest, now) {
  client = source;
  if (!visible) return;
  if (!frozen) stats = client.stats();
  if (now - refreshed > REFRESH) {
    refreshed = now;
    refresh();
    if (comparing && !stats.watched.id) client.watch(manifest.width / 2, manifest.height / 2);
  }
  drawTimeline(stats);
  drawGraphs(stats.history);
  drawWatched(stats, comparing ? "" : client.settings.drawing);
}
