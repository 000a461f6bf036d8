// The short list of players beside the world: their teams, who is ready, their points, and the evening's wins.

import { button, byId, count, element, fill, styled, tinted } from "../dom.js";
import { command } from "../game.js";
import { Pen } from "../pen.js";
import { memberColor, teamColor, theme } from "../theme.js";
import { isBetweenMatches } from "./match.js";
import { shortlist, standings } from "./standings.js";

/**
 * @import {Manifest, Member} from "../../scene/messages.js"
 * @import {News} from "../news.js"
 * @import {Standing} from "./standings.js"
 */

const ROWS = 8;
/** Of each team. */
const TEAM_ROWS = 6;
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

/** @type {(news: News, manifest: Manifest, player: number) => void} */
export function showScoreboard(news, { contest }, player) {
  const { board, pings } = news;
  const all = standings(news);
  const few = smallScreen.matches || byId("game").matches(".inspecting");
  const rows = few ? FEW_ROWS : contest?.teams ? TEAM_ROWS : ROWS;

  /** @type {(heading: HTMLElement[], list: Standing[]) => HTMLElement} */
  const section = (heading, list) =>
    element(
      "section",
      styled("div", "row heading", ...heading),
      ...shortlist(list, rows, player).map((standing) => {
        const row = styled("div", "row", ...nameCells(standing, player), lastCell(news, standing));
        const percent = contest?.teams || board.phase === "lobby" ? 0 : (100 * standing.points) / (all[0].points || 1);
        row.style.background = `linear-gradient(90deg, ${memberColor(standing)}29 ${percent}%, transparent 0)`;
        return row;
      }),
    );

  fill("scores", [all, rows, player, contest, board.phase ?? pings], () => {
    if (!contest?.teams) {
      const unit = element("small", board.phase === "lobby" ? "" : (contest?.unit ?? ""));
      return [section([element("b", "Players"), element("small", `${all.length}`), unit], all)];
    }
    const own = news.member(player);
    return contest.teams.map((name, i) => {
      const team = i + 1;
      const members = all.filter((standing) => standing.team === team);
      const mayJoin = own && own.team !== team && isBetweenMatches(board);
      const last = mayJoin
        ? button("Join", () => command("Pick", { team }), "pick")
        : element("small", count(members.length, "players"));
      const made = section([tinted(element("b", name), teamColor(team)), last], members);
      made.style.background = `${teamColor(team)}14`;
      return made;
    });
  });
}

/** @type {(news: News, standing: Standing) => HTMLElement} */
function lastCell(news, { player, bot, ready, points }) {
  const { phase } = news.board;
  if (!phase) return bot ? element("small") : pingCell(news, player);
  if (phase !== "lobby" && !(phase === "result" && ready)) return element("b", `${points}`);
  const mark = bot || ready ? tinted(element("b", "✓"), theme.good) : tinted(element("b", "…"), theme.muted);
  mark.title = bot || ready ? "Ready" : "Not ready";
  return mark;
}

/**
 * A player's badge, name, a remark, and the evening's wins.
 * @type {(member: Member, ownPlayer: number) => HTMLElement[]}
 */
export function nameCells(member, ownPlayer) {
  const { player, name, away, bot, bench, wins } = member;
  const remark = away ? "away" : bench ? "bench" : player === ownPlayer ? "you" : bot ? "bot" : "";
  const tally = styled("small", "wins", wins ? `★${wins}` : "");
  tally.title = `${count(wins ?? 0, "wins")} this evening`;
  // bdi keeps a right-to-left name from reordering what follows it.
  return [badge(member), element("bdi", name), styled("small", "remark", remark), tally];
}

/** @param {Member} member */
function badge(member) {
  const pen = new Pen(element("canvas"));
  pen.begin(2 * BADGE_RADIUS, 2 * BADGE_RADIUS);
  pen.ink(memberColor(member)).disc(BADGE_RADIUS, BADGE_RADIUS, BADGE_RADIUS);
  if (!member.team) pen.playerMark(member.player, BADGE_RADIUS, BADGE_RADIUS, BADGE_RADIUS);
  return pen.canvas;
}

/** @type {(news: News, player: number) => HTMLElement} */
export function pingCell({ pings }, player) {
  const ping = pings[player - 1] ?? 0;
  const color = ping > BAD_PING ? theme.bad : ping > SLOW_PING ? theme.warn : theme.muted;
  return tinted(element("small", `${ping} ms`), color);
}
