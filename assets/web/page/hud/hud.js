// All that surrounds the world in a game. See game/internal/hud.

import { byId } from "../dom.js";
import { showBanner } from "./banner.js";
import { showHints, showTabs } from "./bars.js";
import { resetChat, showChat } from "./chat.js";
import { showInvitation } from "./invite.js";
import { closeMenu, showMenu } from "./menu.js";
import { showScoreboard } from "./scoreboard.js";
import "./shortcuts.js";
import { showToast, toast } from "./toast.js";

/**
 * @import {Frame} from "../../net/index.js"
 * @import {Game} from "../game.js"
 */

const WATCHING = { hints: [{ keys: "Watching", touch: "Watching", action: "Play takes a seat" }] };

/** @type {(game: Game, frame: Frame) => void} */
export function showHud({ client, news, outbox }, { setup: manifest, player, state, time, loading }) {
  showTabs(news, manifest, player);
  const watching = client.seat.spectator;
  showHints(watching ? WATCHING : manifest);
  byId("sit").toggleAttribute("hidden", !watching);
  showScoreboard(news, player);
  showChat(news.log, outbox.lines, time);
  showBanner(news, player);
  showMenu(news, player);
  showInvitation(news.roster);
  showToast(state === "reconnecting", loading, news.roster.closes && news.roster.closes - time);
}

/** Puts away what was open when a game ended. */
export function resetHud() {
  closeMenu();
  resetChat();
  toast("");
}
