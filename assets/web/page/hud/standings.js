// Ranks a room's players, and picks those for a short list.

/**
 * @import {Board, Member, Roster} from "../../scene/messages.js"
 * @typedef {Member & {points: number, wins?: number}} Standing
 */

/**
 * Returns every player, best first.
 * @type {(news: {roster: Roster, board: Board}) => Standing[]}
 */
export function standings({ roster, board }) {
  return roster.members
    .map((member) => ({ points: 0, ...member, ...board.scores?.find((score) => score.player === member.player) }))
    .sort((a, b) => b.points - a.points);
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
