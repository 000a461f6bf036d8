// The netcode overlay, as Go's package debug. Hidden, it asks the client for nothing.

import { $, button, clamp, make, Pen, press, theme } from "./paint.js";
import { pen, scale, toWorld } from "./stage.js";

/**
 * @import {Client} from "../net/client.js"
 * @import {Mark} from "./paint.js"
 */

const { accent, backdrop, bad, good, muted, text, warn } = theme;
const violet = "#b0a6ff";

/** @type {Record<string, [Mark, string]>} */
const FATES = {
  "on time": ["disc", good],
  late: ["triangle", warn],
  reordered: ["diamond", violet],
  dropped: ["cross", bad],
  withheld: ["ring", muted],
};
/** In the order of the trails. @type {[string, Mark, string][]} */
const WAYS = [
  ["Interpolated", "disc", good],
  ["Extrapolated", "triangle", bad],
  ["Newest", "square", warn],
];
/** Name, unit, colour, the lowest top, and the value. @type {[string, string, string, number, (sample: Stats["history"][0]) => number][]} */
const CHARTS = [
  ["buffer margin", " ms", good, 25, (sample) => sample.margin],
  ["round trip", " ms", accent, 25, (sample) => sample.roundTrip],
  ["received", " kB/s", accent, 5, (sample) => sample.bytesIn / 1000],
  ["host tick", " ms", violet, 2, (sample) => sample.tickCost],
  ["prediction error", "", warn, 1, (sample) => sample.correction],
];

const strip = new Pen($("timeline"));
const graphs = new Pen($("graphs"));

const brief = (/** @type {number} */ value) => +value.toFixed(Math.abs(value) < 1 ? 2 : +(Math.abs(value) < 10));
const millis = (/** @type {number} */ value) => `${brief(value)} ms`;

/** The timeline's 3.8 s are logarithmic in age, so that the buffer is wide and a fault stays in view. @param {Stats} stats */
function axis({ now, rate }) {
  const knee = Math.max(80, 3000 / (rate || 1));
  const edge = $("timeline").clientWidth - 30;
  return (/** @type {number} */ time) => {
    const age = (now - time) / knee;
    return edge * (1 - (age > 0 ? Math.log1p(age) : age) / Math.log1p(3800 / knee));
  };
}

/** @param {Stats} stats */
function drawTimeline(stats) {
  const [width] = strip.begin();
  const at = axis(stats);
  const [edge, cursor] = [at(stats.now), clamp(at(stats.renderTime), 0, width)];
  strip.ink(backdrop, 0.7).box(0, 14, width, 26, 3);
  strip.ink(accent, 0.16).box(cursor, 14, edge - cursor, 26);
  strip.ink(accent).box(edge, 2, 1, 38);
  strip.text("now", edge + 5, 7);
  if (edge - cursor > 40) strip.text(millis(stats.delay), (cursor + edge) / 2, 7, 0.5);
  strip.ink(text).box(cursor - 1, 2, 2, 38);
  // Labels go from right to left, each where the last has left room.
  let taken = strip.text("drawing", cursor - 5, 7, 1);
  for (const { from, to, cause } of [...stats.badFrames].reverse()) {
    strip.ink(bad, 0.45).box(at(from) - 1, 14, at(to) - at(from) + 2, 26);
    if (at(from) < taken && at(to) > 20) taken = strip.ink(bad).text(cause, Math.min(at(to) + 10, taken - 5), 7, 1);
  }

  for (const { seq, time, fate } of stats.timeline) {
    const [x, [mark, color]] = [at(time), FATES[fate]];
    const radius = clamp(0.4 * (x - at(time - 1000 / stats.rate)), 1, 4);
    // Where faults would be hidden in the crowd, they step out of the row.
    const lift = fate === "on time" ? 0 : (4 - radius) * (fate === "late" || fate === "reordered" ? -2.6 : 2.6);
    strip.ink(color, color === good && seq < stats.from ? 0.6 : 1);
    strip.mark(mark, x, 27 + lift, color === good ? radius : Math.min(radius + 2, 5));
    if (seq === stats.from || seq === stats.to) strip.ink(text).circle(x, 27, 6.5, 1.25);
  }

  strip.ink(stats.to < 0 ? bad : text).text(stats.to < 0 ? "starved" : `#${stats.to}`, cursor + 4, 47);
  taken = strip.ink(text).text(`#${stats.from}`, cursor - 4, 47, 1);
  for (const age of [250, 500, 1000, 2000, 3000]) {
    const x = at(stats.now - age);
    if (x + 24 < taken) taken = strip.ink(muted).text(age < 1000 ? `${age} ms` : `${age / 1000} s`, x, 47, 0.5);
  }
  let x = 4;
  for (const [name, [mark, color]] of Object.entries({
    ...FATES,
    "bad frames": /** @type {const} */ (["square", `${bad}80`]),
  })) {
    strip.ink(color).mark(mark, x, 62, 4);
    strip.ink(muted).text(name, x + 7, 62);
    x += strip.c.measureText(name).width + 17;
  }
}

/** Tells of the bad frames at x on the timeline, or else of the nearest snapshot. @type {(stats: Stats, x: number) => string} */
function describe(stats, x) {
  const at = axis(stats);
  const run = stats.badFrames.find(({ from, to }) => x >= at(from) - 2 && x <= at(to) + 2);
  if (run)
    return `Bad frames: ${run.frames}. Cause: ${run.cause}.${run.cure ? ` Delay needed: ${millis(run.cure)}.` : ""}`;
  const [near] = [...stats.timeline].sort((a, b) => Math.abs(at(a.time) - x) - Math.abs(at(b.time) - x));
  if (!x || !near) return "Point at a mark to ask about it.";
  return `Snapshot #${near.seq}: ${near.fate}, ${near.bytes} bytes, ${millis(near.lateness)} behind schedule.`;
}

/** @param {Stats["history"]} history */
function drawGraphs(history) {
  const [width] = graphs.begin();
  const step = width / 200;
  for (const [i, [name, unit, color, least, read]] of CHARTS.entries()) {
    const values = history.map(read);
    const [y, high] = [36 * i, Math.max(0, ...values)];
    // The top doubles rather than follow each peak. The margin has room below zero.
    const top = least * 2 ** Math.max(0, Math.ceil(Math.log2(high / 0.9 / least)));
    const room = i ? 21 : 16;
    graphs.ink(backdrop, 0.7).box(0, y + 14, width, 21);
    graphs.ink(muted).text(name, 0, y + 7);
    const worst = i ? `most ${brief(high)}` : `least ${brief(Math.min(high, ...values))}`;
    graphs.ink(text).text(`${brief(values.at(-1) ?? 0)}${unit}, ${worst}`, width, y + 7, 1);
    for (const sign of [1, -1]) {
      graphs.ink(sign > 0 ? color : bad, 0.7).c.beginPath();
      for (const [j, value] of values.entries()) {
        const height = value > 0 ? (room * value) / top : -5;
        if (value * sign > 0) graphs.c.rect(width - (values.length - j) * step, y + 14 + room, step, -height);
      }
      graphs.c.fill();
    }
  }
}

/** Shows the watched entity's snapshots, and where one way of drawing puts it, or with "" all three. @type {(stats: Stats, only: string) => void} */
function drawWatched({ watched, from, rate, buffered }, only) {
  if (!watched.id) return;
  const dots = watched.dots.slice(-Math.max(2 * rate, 4 + buffered));
  const heads = [];
  for (const [way, [name, mark, color]] of [...WAYS.entries()].reverse()) {
    const trail = watched.trails[way].map(({ x, y, jump }) => ({ x: x * scale, y: y * scale, jump }));
    if (trail.length && (!only || only === name.toLowerCase()))
      heads.push({ ...trail[trail.length - 1], name, mark, color });
    for (let i = 1; !only && i < trail.length; i++) {
      const { x, y, jump } = trail[i];
      pen.ink(color, 0.35 + (0.65 * i) / trail.length);
      if (mark === "square") pen.mark(mark, x, y, 4);
      else if (!jump) pen.line(trail[i - 1].x, trail[i - 1].y, x, y, 2);
    }
  }
  for (const [i, { seq, x, y }] of dots.entries()) {
    pen
      .ink(seq > from ? accent : text, 0.3 + (0.7 * i) / dots.length)
      .circle(x * scale, y * scale, rate > 30 ? 1.5 : 3);
  }
  let labelY = -9;
  for (const { x, y, name, mark, color } of heads.sort((a, b) => a.y - b.y)) {
    labelY = Math.max(y, labelY + 20);
    pen.ink(backdrop).mark(mark, x, y, 6.5);
    pen.ink(color).mark(mark, x, y, 4.5);
    pen.line(x, y, x + 32, labelY, 1);
    pen.tag(name, color, x + 32, labelY, 0);
  }

  // At the full rate the two snapshots in use are a pixel apart, so a close-up shows them.
  const next = dots.findIndex((dot) => dot.seq > from);
  const [a, b, drawn] = [dots[next - 1], dots[next], watched.trails[0].at(-1)];
  if (!only || !a || !drawn) return;
  const zoom = Math.min(44 / Math.hypot(b.x - a.x, b.y - a.y), 100);
  const [[ax, ay], [bx, by], [x, y]] = [a, b, drawn].map((p) => [
    70 + zoom * (p.x - (a.x + b.x) / 2),
    50 + zoom * (p.y - (a.y + b.y) / 2),
  ]);
  pen.ink(theme.panel, 0.9).box(4, 4, 132, 80, 8);
  pen.ink(muted).text("close up", 10, 14);
  pen.line(ax, ay, bx, by, 1.5);
  pen.ink(text).circle(ax, ay, 3);
  pen.text(`#${a.seq}`, ax + (ax < bx ? -7 : 7), ay, +(ax < bx));
  pen.ink(accent).circle(bx, by, 3);
  pen.text(`#${b.seq}`, bx + (ax < bx ? 7 : -7), by, +(ax >= bx));
  pen.ink(good).circle(clamp(x, 9, 131), clamp(y, 9, 79), 4.5);
}

/** Lag, jitter, loss and burst. */
const PRESETS = {
  None: [0, 0, 0, 0],
  LAN: [1, 0.5, 0, 0],
  "Wi-Fi": [10, 8, 0.01, 0],
  Mobile: [50, 20, 0.03, 2],
  Awful: [150, 60, 0.15, 0],
};
/** The sliders' right ends. Their scale is quadratic, for the small values matter most. */
const SLIDERS = Object.entries({ lag: 500, jitter: 200, loss: 0.5, delay: 1000 });
/** Words change slowly enough to be read, in ms. */
const REFRESH = 250;

/** @type {Client} */
let client;
/** @type {Stats} */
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
  $("drawings").append(button(name, () => client.tune({ drawing: /** @type {Drawing} */ (name.toLowerCase()) })));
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
  $("verdict").style.borderColor = stats.cause === "none" && stats.to >= 0 ? good : bad;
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
  $("figures").replaceChildren(
    ...Object.entries(figures).map(([name, value]) => make("div", make("small", name), `${value}`)),
  );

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

/** Call it last in each frame. @type {(source: Client, manifest: Told, now: number) => void} */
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
