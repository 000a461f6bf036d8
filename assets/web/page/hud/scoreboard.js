// The short list of players beside the world, with the round's clock.

import { byId, clock, element, fill, tinted } from "../dom.js";
import { Pen } from "../pen.js";
import { playerColor, theme } from "../theme.js";
import { shortlist, standings } from "./standings.js";

/**
 * @import {Child} from "../dom.js"
 * @import {News} from "../news.js"
 * @import {Standing} from "./standings.js"
 */

const ROWS = 8;
/** On a phone, or beside the overlay. */
const FEW_ROWS = 4;
/** The clock turns yellow with this many seconds left. */
export const LAST_SECONDS = 5;
/** Round trips above these, in ms, are yellow and red. */
const SLOW_PING = 120;
const BAD_PING = 250;
const BADGE_RADIUS = 7;

/** As in style/phone.css. */
const smallScreen = matchMedia("(max-width: 760px), (max-height: 480px)");

/** @type {(news: News, player: number) => void} */
export function showScoreboard(news, player) {
  const { board, seconds, pings } = news;
  const all = standings(news);
  const rows = smallScreen.matches || byId("game").matches(".inspecting") ? FEW_ROWS : ROWS;
  /** @param {Standing} standing */
  const lastCell = (standing) => {
    if (board.phase) return element("b", `${standing.points}`);
    return standing.bot ? element("small") : pingCell(news, standing.player);
  };
  fill("scores", [all, rows, player, board.phase, board.phase ? seconds : pings], () => [
    heading(news),
    ...shortlist(all, rows, player).map((standing) => playerRow(standing, all[0].points, player, lastCell(standing))),
  ]);
}

/** @param {News} news */
function heading({ board, seconds, roster }) {
  if (!board.phase) return row(element("small", "Players"), element("b", `${roster.members.length}`));
  const round = element("small", `Round ${board.round}`);
  if (board.phase !== "play") return row(round, element("b", board.phase === "countdown" ? "Get ready" : "Time!"));
  const left = element("b", clock(seconds));
  return row(round, seconds <= LAST_SECONDS ? tinted(left, theme.warn) : left);
}

/** @type {(...cells: Child[]) => HTMLElement} */
const row = (...cells) => Object.assign(element("div", ...cells), { className: "row" });

/**
 * A player's badge and name, and then the cells, over a bar that shows the points as a share of the best.
 * @type {(standing: Standing, best: number, ownPlayer: number, ...cells: Child[]) => HTMLElement}
 */
export function playerRow({ player, name, away, bot, points }, best, ownPlayer, ...cells) {
  const remark = away ? "away" : player === ownPlayer ? "you" : bot ? "bot" : "";
  // bdi keeps a right-to-left name from reordering what follows it.
  const made = row(badge(player), element("bdi", name), element("small", remark), ...cells);
  const percent = (100 * points) / (best || 1);
  made.style.background = `linear-gradient(90deg, ${playerColor(player)}29 ${percent}%, transparent 0)`;
  return made;
}

/** @param {number} player */
function badge(player) {
  const pen = new Pen(element("canvas"));
  pen.begin(2 * BADGE_RADIUS, 2 * BADGE_RADIUS);
  pen.ink(playerColor(player)).disc(BADGE_RADIUS, BADGE_RADIUS, BADGE_RADIUS);
  pen.playerMark(player, BADGE_RADIUS, BADGE_RADIUS, BADGE_RADIUS);
  return pen.canvas;
}

/** @type {(news: News, player: number) => HTMLElement} */
export function pingCell({ pings }, player) {
  const ping = pings[player - 1] ?? 0;
  const color = ping > BAD_PING ? theme.bad : ping > SLOW_PING ? theme.warn : theme.muted;
  return tinted(element("small", `${ping} ms`), color);
}
