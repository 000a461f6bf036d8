// All that surrounds the world in a game. See game/internal/hud.

import { byId } from "../dom.js";
import { showBanner } from "./banner.js";
import { showHints, showTabs } from "./bars.js";
import { resetChat, showChat } from "./chat.js";
import { showInvitation } from "./invite.js";
import { showMatchBar } from "./matchbar.js";
import { closeMenu, showMenu } from "./menu.js";
import { showScoreboard } from "./scoreboard.js";
import "./shortcuts.js";
import { showToast, toast } from "./toast.js";

/**
 * @import {Frame} from "../../net/index.js"
 * @import {Game} from "../game.js"
 */

const WATCHING = { hints: [{ keys: "Watching", touch: "Watching", action: "Play takes a seat" }] };

byId("plain").onclick = () =>
  toast(
    "WebRTC does not reach the host, so others on the network could read your name and chat. An https address is always encrypted",
  );

/** @type {(game: Game, frame: Frame) => void} */
export function showHud({ client, news, outbox }, { setup: manifest, player, state, time, loading }) {
  const watching = client.seat.spectator;
  showTabs(news, manifest, player);
  showHints(watching ? WATCHING : manifest);
  byId("plain").hidden = client.encrypted;
  showMatchBar(news, manifest, player, watching);
  showScoreboard(news, manifest, player);
  showChat(news.log, outbox.lines, time);
  showBanner(news, manifest, player);
  showMenu(news, manifest, player);
  showInvitation(news.roster);
  showToast(state === "reconnecting", client.succession, loading, news.roster.closes && news.roster.closes - time);
}

/** Puts away what was open when a game ended. */
export function resetHud() {
  closeMenu();
  resetChat();
  toast("");
}
