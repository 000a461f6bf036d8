// Ranks a room's players, and picks those for a short list.

/**
 * @import {Board, Member, Roster} from "../../scene/messages.js"
 * @typedef {Member & {points: number}} Standing
 */

/**
 * Returns every player, best first.
 * @type {(news: {roster: Roster, board: Board}) => Standing[]}
 */
export function standings({ roster, board }) {
  return roster.members
    .map((member) => ({
      ...member,
      points: board.scores?.find((score) => score.player === member.player)?.points ?? 0,
    }))
    .sort((a, b) => b.points - a.points || (b.wins ?? 0) - (a.wins ?? 0));
}

/**
 * Cuts the standings to a number of rows, in their order. The own player stays first, then people, and then bots.
 * @type {(all: Standing[], rows: number, player: number) => Standing[]}
 */
export function shortlist(all, rows, player) {
  /** @param {Standing} standing */
  const claim = (standing) => (standing.player === player ? 2 : standing.bot ? 0 : 1);
  const chosen = [...all].sort((a, b) => claim(b) - claim(a)).slice(0, rows);
  return all.filter((standing) => chosen.includes(standing));
}

/**
 * Says who won the evening or else led its only match, or returns "" if nobody has scored.
 * @type {(news: {roster: Roster, board: Board}, unit: string) => string}
 */
export function finalStandings(news, unit) {
  const all = standings(news);
  const byWins = all.some(({ wins }) => wins);
  const scores = all.map(({ name, wins = 0, points }) => ({ name, score: byWins ? wins : points }));
  const best = scores.sort((a, b) => b.score - a.score).slice(0, 5);
  if (!best[0]?.score) return "";
  return `Final standings, in ${byWins ? "wins" : unit}: ${best.map(({ name, score }) => `${name} ${score}`).join(", ")}`;
}
