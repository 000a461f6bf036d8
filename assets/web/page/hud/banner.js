// The countdown and the result of a round, over the world.

import { byId, element, fill, tinted } from "../dom.js";
import { playerColor, theme } from "../theme.js";

/** @import {News} from "../news.js" */

/** @type {(news: News, player: number) => void} */
export function showBanner(news, player) {
  const { phase, round, winners = [] } = news.board;
  const seconds = news.seconds || 1; // the next phase is on its way
  fill("banner", [phase, round, winners, seconds], () => {
    tinted(byId("banner"), winners.length === 1 ? playerColor(winners[0]) : theme.text);
    const heading = element("small", `Round ${round}`);
    if (phase === "countdown") return [heading, element("b", `${seconds}`)];
    if (phase !== "result") return [];
    return [heading, element("b", result(news, winners, player)), element("small", `Next round in ${seconds}`)];
  });
}

/** @type {(news: News, winners: number[], player: number) => string} */
function result(news, winners, player) {
  const names = winners.map((winner) => news.member(winner)?.name ?? "A player who left");
  if (names.length === 0) return "No winner";
  if (names.length === 1) return winners[0] === player ? "You win!" : `${names[0]} wins`;
  return names.length === 2 ? `${names.join(" and ")} tie` : `${names.length} players tie`;
}
