import { connect } from "hindsight";
import { CHEST, predict, step } from "./step.js";

/** @import {Fields} from "./step.js" */

const [ZOOM, GROUND] = [24, 40];
const CELL_COLORS = ["", "#7a563a", "#e8be46", "#626672"];
/** Each kind's size in cells, and how far it reaches below its place. */
const LOOKS = [
  { w: 0.75, h: 0.875, below: 0, color: "#f0f0f0" },
  { w: 1.25, h: 0.5, below: 0, color: "#c8463c" },
  { w: 3, h: 0.4, below: 0.4, color: "#bec8d7" },
  { w: 1, h: 0.75, below: 0, color: "#d68634" },
];
/** @type {Record<string, [string, object] | undefined>} */
const REQUESTS = { KeyC: ["Craft", {}], KeyS: ["Stash", { Ore: 1 }], KeyT: ["Stash", { Ore: -1 }], KeyE: ["Ride", {}] };

const name = new URLSearchParams(location.search).get("name") ?? `Guest ${Math.trunc(1000 * Math.random())}`;
export const client = connect("ws", { name, step, predict });

const held = new Set();
let refusal = "";
window.onkeydown = (event) => {
  const request = REQUESTS[event.code];
  if (/^Arrow|^Space/.test(event.code)) event.preventDefault();
  held.add(event.code);
  if (!request || event.repeat) return;
  refusal = "";
  client.request(...request).catch((error) => (refusal = error.message));
};
window.onkeyup = (event) => held.delete(event.code);
window.onblur = () => held.clear();
window.onpagehide = () => client.close();

const pen = /** @type {CanvasRenderingContext2D} */ (document.querySelector("canvas")?.getContext("2d"));
const status = /** @type {HTMLElement} */ (document.getElementById("status"));

/** @type {(x: number, y: number, w: number, h: number, color: string) => void} */
function box(x, y, w, h, color) {
  pen.fillStyle = color;
  pen.fillRect(x * ZOOM, y * ZOOM, w * ZOOM, h * ZOOM);
}

requestAnimationFrame(function draw() {
  requestAnimationFrame(draw);
  client.setInput({
    DX: +held.has("ArrowRight") - +held.has("ArrowLeft"),
    DY: +held.has("ArrowDown") - +held.has("ArrowUp"),
    Jump: held.has("Space"),
    Dig: held.has("KeyX"),
    Build: held.has("KeyZ"),
  });
  const frame = client.frame();
  /** @type {Fields[]} */
  const things = frame.entities;
  const own = things.find((t) => t.id === frame.own);
  const bag = frame.table("Bag").rows.values().next().value ?? { Ore: 0, Picks: 0 }; // the only one sent
  const blocks = things.reduce((sum, t) => sum + t.Blocks, 0); // those of others read as zero
  const news = client.error?.text ?? (frame.state === "playing" ? refusal : "Connecting…");
  status.textContent = `Blocks ${blocks} · Ore ${bag.Ore} · Picks ${bag.Picks}${news && ` · ${news}`}`;
  if (!own) return;

  const [left, top] = [Math.floor(own.X) - 21, Math.floor(own.Y) - 13];
  pen.setTransform(1, 0, 0, 1, Math.round(480 - own.X * ZOOM), Math.round(270 - own.Y * ZOOM));
  box(left, top, 43, 27, "#4a7cb2");
  box(left, Math.max(GROUND, top), 43, 27, "#261c1a");
  for (let y = top; y < top + 27; y++) {
    for (let x = left; x < left + 43; x++) {
      const color = CELL_COLORS[frame.setup.Tiles.at(x, y)];
      if (color) box(x, y, 0.96, 0.96, color);
      if (color && y === GROUND) box(x, y, 1, 0.25, "#5ca048");
    }
  }
  Object.assign(pen, { font: "13px system-ui", textAlign: "center" });
  for (const t of things) {
    const { w, h, below, color } = LOOKS[t.Kind];
    box(t.X - w / 2, t.Y + below - h, w, h, color);
    const label = t.Kind === CHEST ? `${frame.table("Hoard").rows.get("chest")?.Ore ?? 0} ore` : t.Name;
    pen.fillStyle = "white";
    pen.fillText(label, t.X * ZOOM, (t.Y - 1.2) * ZOOM);
  }
});
