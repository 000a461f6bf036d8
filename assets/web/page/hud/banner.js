// What is written over the world: how to win, the countdown, a pause, a goal, and the podium.

import { byId, count, element, fill, styled, tinted } from "../dom.js";
import { memberColor, teamColor, theme } from "../theme.js";
import { standings } from "./standings.js";

/**
 * @import {Contest, Goal, Manifest} from "../../scene/messages.js"
 * @import {News} from "../news.js"
 */

/** @type {(news: News, manifest: Manifest, player: number) => void} */
export function showBanner(news, { contest }, player) {
  const { board, roster, seconds } = news;
  fill("banner", [board, roster, board.phase === "countdown" && seconds, contest, player], () => {
    byId("banner").dataset.phase = board.paused ? "paused" : board.phase;
    return contest ? content(news, contest, player) : [];
  });
}

/** @type {(news: News, contest: Contest, player: number) => HTMLElement[]} */
function content(news, contest, player) {
  const { phase, round, paused, goal } = news.board;
  if (paused) {
    const leader = news.roster.host === player ? "You" : (news.member(news.roster.host)?.name ?? "The leader");
    return [element("b", "Paused"), element("small", `${leader} can resume the match`)];
  }
  if (phase === "lobby") return [element("p", contest.how_to_win)];
  if (phase === "countdown") {
    const left = news.seconds || 1; // the next phase is on its way
    return [element("small", `${contest.teams ? "Match" : "Round"} ${round}`), styled("b", `count-${left}`, `${left}`)];
  }
  if (phase === "scored" && goal)
    return [tinted(element("b", "GOAL!"), teamColor(goal.team)), element("p", credit(goal))];
  if (phase === "result") return [headline(news, contest, player), podium(news, contest)];
  return [];
}

/** @param {Goal} goal */
function credit({ scorer, assist, own }) {
  if (!scorer) return "";
  return own ? `Own goal by ${scorer}` : assist ? `${scorer}, from ${assist}` : scorer;
}

/** @type {(news: News, contest: Contest, player: number) => HTMLElement} */
function headline(news, { teams }, player) {
  const { winners = [], winner, goals = [] } = news.board;
  if (teams && winner) {
    const who = winners.includes(player) ? "You win" : `${teams[winner - 1]} wins`;
    return tinted(element("b", `${who} ${goals[winner - 1] ?? 0}–${goals[2 - winner] ?? 0}`), teamColor(winner));
  }
  const names = winners.map((each) => news.member(each)?.name ?? "A player who left");
  if (names.length === 1) {
    const text = winners[0] === player ? "You win!" : `${names[0]} wins`;
    return tinted(element("b", text), memberColor({ player: winners[0] }));
  }
  const tie = names.length === 2 ? `${names.join(" and ")} tie` : `${names.length} players tie`;
  return tinted(element("b", names.length ? tie : "No winner"), theme.text);
}

/** The three who scored most. Equal points share a place. @type {(news: News, contest: Contest) => HTMLElement} */
function podium(news, { unit }) {
  const best = standings(news).filter(({ points }) => points > 0);
  const steps = best.slice(0, 3).map((standing) => {
    const place = 1 + best.findIndex(({ points }) => points === standing.points);
    const block = styled("span", `place-${place}`, `${place}`);
    block.style.background = memberColor(standing);
    return element("div", element("bdi", standing.name), element("small", count(standing.points, unit)), block);
  });
  return styled("div", "podium", ...steps);
}
