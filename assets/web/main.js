// Moves between the start screen and the game, and draws each frame.

import { invitationCode } from "./page/address.js";
import { readControls } from "./page/controls/controls.js";
import { resetOverlay, showOverlay } from "./page/debug/overlay.js";
import { byId } from "./page/dom.js";
import { drawDrift } from "./page/drift.js";
import { advanceGame, game, startGame, stopGame, takeSeat } from "./page/game.js";
import { resetHud, showHud } from "./page/hud/hud.js";
import { finalStandings } from "./page/hud/standings.js";
import { parseCode } from "./page/links.js";
import { withdrawQuestion } from "./page/question.js";
import { giveUpSeat, reclaimSeat, seat } from "./page/seat.js";
import { playSounds } from "./page/sound/sound.js";
import { drawStage } from "./page/stage/stage.js";
import { openStartScreen, showConnecting, showEnd, showLoading } from "./page/start.js";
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
    if (error instanceof RangeError) giveUpSeat(); // its stored token is damaged
    showEnd({ code: "address", text: /** @type {Error} */ (error).message });
    return;
  }
  joinedAt = performance.now();
  showConnecting();
}

/** @param {Refusal} reason with the client's code, or "page" for an exception here */
function end(reason) {
  const over = ["shutdown", "lost"].includes(reason.code);
  const standings = over && game && finalStandings(game.news, game.frame?.setup?.contest?.unit ?? "points");
  stopGame(reason);
  resetHud();
  resetOverlay();
  withdrawQuestion();
  showScreen("start");
  showEnd(standings ? { ...reason, text: `${reason.text}. ${standings}` } : reason);
  if (MISMATCHES.includes(reason.code)) reloadIfOutdated();
}

/** @param {"start" | "game"} id */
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
  const input = readControls(frame, game.client.seat.spectator);
  game.client.setInput(input);
  showHud(game, frame);
  drawStage(frame, game.news, input);
  playSounds(frame, game.news);
  showOverlay(game.client, frame.setup, now);
}

/** @param {number} now */
function draw(now) {
  const { frame, error } = advanceGame();
  if (error) end(error);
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

byId("sit").onclick = takeSeat;

try {
  if (invitationCode) parseCode(invitationCode);
} catch {
  // The hub's front page says what is wrong, and has a field in which to mend it.
  location.replace(`./?code=${invitationCode}&${location.search.slice(1)}${location.hash}`);
}

await reclaimSeat();
openStartScreen({
  onPlay() {
    join();
    reloadIfOutdated(); // the start screen may have stood open for days
  },
  onCancel: () => game?.client.close(),
});
if (seat.wanted) join();
