// The netcode overlay. See Go's package debug. While it is hidden it asks the client for nothing.

import { byId, setPressed } from "../dom.js";
import { game } from "../game.js";
import { toast } from "../hud/toast.js";
import { toWorld } from "../stage/view.js";
import { theme } from "../theme.js";
import { rewindWarning, showControls } from "./controls.js";
import { showFigures } from "./figures.js";
import { drawGraphs } from "./graphs.js";
import { describeTimeline, drawTimeline } from "./timeline.js";
import { showTraffic } from "./traffic.js";
import { drawWatched } from "./world.js";

/**
 * @import {Client, Stats} from "../../net/index.js"
 * @import {Manifest} from "../../scene/messages.js"
 */

/** Words and figures change only this often, in ms, so that they can be read. */
const REFRESH_EVERY = 250;

let visible = false;
/** The instruments hold still, while the game goes on. */
let frozen = false;
/** The watched entity shows all three ways of drawing. */
let comparing = false;
/** The next click in the world chooses the entity to watch. */
let picking = false;
/** What the instruments show. @type {Stats | undefined} */
let stats;
let refreshedAt = -Infinity;
/** Where the timeline was last pointed at. @type {number | undefined} */
let askedX;

byId("inspect").onclick = () => {
  visible = byId("game").classList.toggle("inspecting");
  setPressed(byId("inspect"), visible);
  resetOverlay();
  game?.client.unwatch();
  game?.client.tune({ countTraffic: false });
};
byId("freeze").onclick = () => {
  frozen = !frozen;
};
byId("compare").onclick = () => {
  comparing = !comparing;
};
byId("pick").onclick = () => {
  frozen = false;
  picking = !picking && !offersToStopWatching();
  if (!picking) game?.client.unwatch();
};
byId("timeline").onpointermove = byId("timeline").onpointerdown = (event) => {
  askedX = event.offsetX;
};
byId("arena").onpointerdown = (event) => {
  if (!picking) return;
  const { x, y } = toWorld(event);
  game?.client.watch(x, y);
  picking = false;
  event.stopPropagation(); // it is no press in the game
};
for (const panel of [byId("strip"), byId("column")]) {
  // A control shows its new state at once.
  panel.onclick = panel.oninput = () => {
    refreshedAt = -Infinity;
  };
}
// A finger cannot hover, so what it touches explains itself in a toast.
byId("column").onpointerup = ({ pointerType, target }) => {
  const hint = /** @type {Element} */ (target).closest("[title]")?.getAttribute("title");
  if (hint && pointerType !== "mouse") toast(hint);
};

/** Drops what was held of a game. The overlay stays open, if it is. */
export function resetOverlay() {
  frozen = picking = false;
  stats = askedX = undefined;
  refreshedAt = -Infinity;
}

/**
 * Call it last in each frame, since it draws over the world.
 * @type {(client: Client, manifest: Manifest, now: number) => void}
 */
export function showOverlay(client, manifest, now) {
  if (!visible) return;
  if (!frozen || !stats) stats = client.stats();
  if (now - refreshedAt > REFRESH_EVERY) {
    refreshedAt = now;
    showWords(client, stats);
    showFigures(stats);
    showTraffic(client, stats);
    showControls(client.settings, stats);
    if (comparing && !stats.watched.id) client.watch(manifest.width / 2, manifest.height / 2);
  }
  drawTimeline(stats);
  drawGraphs(stats.history);
  drawWatched(stats, comparing ? undefined : client.settings.drawing);
}

/** A comparison always watches something, so during one the button only picks another. */
const offersToStopWatching = () => Boolean(stats?.watched.id) && !picking && !comparing;

/** @type {(client: Client, stats: Stats) => void} */
function showWords(client, stats) {
  byId("verdict").textContent = stats.verdict;
  const calm = stats.extraDelay || stats.bandwidth ? theme.warn : theme.good;
  byId("verdict").style.borderColor = stats.cause === "none" && stats.to >= 0 ? calm : theme.bad;
  byId("pick").textContent = offersToStopWatching() ? "Stop watching" : "Pick an entity";
  if (picking) byId("footnote").textContent = "Click or tap an entity to watch it.";
  else byId("footnote").textContent = frozen ? describeTimeline(stats, askedX) : rewindWarning(client, stats);
  setPressed(byId("freeze"), frozen);
  setPressed(byId("compare"), comparing);
  setPressed(byId("pick"), picking);
}
