// All that surrounds the world in a game. See game/internal/hud.

import { showBanner } from "./banner.js";
import { showHints, showTabs } from "./bars.js";
import { resetChat, showChat } from "./chat.js";
import { closeMenu, showMenu } from "./menu.js";
import { showScoreboard } from "./scoreboard.js";
import "./shortcuts.js";
import { showToast, toast } from "./toast.js";

/**
 * @import {Frame} from "../../net/index.js"
 * @import {Game} from "../game.js"
 */

/** @type {(game: Game, frame: Frame) => void} */
export function showHud({ news, outbox }, { setup: manifest, player, state, time }) {
  showTabs(news, manifest, player);
  showHints(manifest);
  showScoreboard(news, player);
  showChat(news.log, outbox.lines, time);
  showBanner(news, player);
  showMenu(news, player);
  showToast(state === "reconnecting");
}

/** Puts away what was open when a game ended. */
export function resetHud() {
  closeMenu();
  resetChat();
  toast("");
}
