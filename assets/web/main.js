// Moves between the lobby and the game, and draws each frame.

import { joinsAtOnce } from "./page/address.js";
import { readControls } from "./page/controls/controls.js";
import { resetOverlay, showOverlay } from "./page/debug/overlay.js";
import { byId } from "./page/dom.js";
import { drawDrift } from "./page/drift.js";
import { game, startGame, stopGame } from "./page/game.js";
import { resetHud, showHud } from "./page/hud/hud.js";
import { aimAt, openLobby, showConnecting, showEnd, showLoading } from "./page/lobby.js";
import { seat } from "./page/seat.js";
import { playSounds } from "./page/sound/sound.js";
import { drawStage } from "./page/stage/stage.js";
import { reloadIfOutdated } from "./page/upgrade.js";

/**
 * @import {Frame, Refusal} from "./net/index.js"
 * @import {Game} from "./page/game.js"
 */

export { game };

/** The game ignores input for this many ms after Play, so that the second half of a double click does not reach it. */
const DOUBLE_CLICK = 500;
/** The ends that a newer page may not meet. */
const MISMATCHES = ["version", "schema", "protocol", "page"];

let joinedAt = 0;

function join() {
  try {
    startGame();
  } catch (error) {
    showEnd({ code: "address", text: /** @type {Error} */ (error).message });
    return;
  }
  joinedAt = performance.now();
  showConnecting();
}

/** @param {Refusal} reason with the client's code, or "page" for an exception here */
function end(reason) {
  stopGame(reason);
  resetHud();
  resetOverlay();
  showScreen("lobby");
  showEnd(reason);
  if (MISMATCHES.includes(reason.code)) reloadIfOutdated();
}

/** @param {"lobby" | "game"} id */
function showScreen(id) {
  if (!byId(id).hidden) return;
  for (const screen of document.querySelectorAll("body > .screen")) screen.toggleAttribute("hidden", screen.id !== id);
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
}

/** @type {(game: Game, frame: Frame, now: number) => void} */
function play(game, frame, now) {
  showScreen("game");
  byId("game").toggleAttribute("inert", now - joinedAt < DOUBLE_CLICK);
  game.contact.apply(frame);
  const input = game.client.seat.spectator ? {} : readControls(frame);
  game.client.setInput(input);
  showHud(game, frame);
  drawStage(frame, game.news, input);
  playSounds(frame, game.news);
  showOverlay(game.client, frame.setup, now);
}

/** @param {number} now */
function draw(now) {
  const frame = game?.advance();
  if (game?.client.error) end(game.client.error);
  else if (frame?.loading && !frame.setup) showLoading(frame.loading);
  if (game && frame?.setup) play(game, frame, now);
  else drawDrift(now);
}

requestAnimationFrame(function loop(now) {
  requestAnimationFrame(loop);
  try {
    draw(now);
  } catch (error) {
    if (game) end({ code: "page", text: `this page could not draw the game (${error})` });
    throw error;
  }
});

// For scripts and tests: the fields of "client" in the executable's -json output.
Object.assign(window, { hindsight: { totals: () => game?.client.totals() } });

byId("sit").onclick = () => {
  if (!game) return;
  const { room } = game.client.seat;
  end({ code: "closed", text: "" });
  aimAt(room, false);
  join();
};

openLobby({
  onPlay() {
    join();
    reloadIfOutdated(); // the lobby may have stood open for days
  },
  onCancel: () => game?.client.close(),
});
if (seat.wanted || joinsAtOnce) join();
