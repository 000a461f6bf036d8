// The menu's whole list of players, with the leader's buttons to move, kick and ban them.

import { button, count, element, fill, styled } from "../dom.js";
import { command } from "../game.js";
import { ask } from "../question.js";
import { isBetweenMatches } from "./match.js";
import { nameCells, pingCell } from "./scoreboard.js";
import { standings } from "./standings.js";

/**
 * @import {Manifest, Member} from "../../scene/messages.js"
 * @import {News} from "../news.js"
 */

/** @type {(news: News, manifest: Manifest, player: number) => void} */
export function showPlayers(news, { contest }, player) {
  const { roster, board, pings } = news;
  const leads = roster.host === player;
  const all = standings(news);
  if (leads) all.sort((a, b) => a.player - b.player); // so that no row moves away from under a Kick

  /** @type {(member: Member, ...notes: (string | false | undefined)[]) => HTMLElement} */
  const row = (member, ...notes) => {
    const facts = element("small", ...notes.flatMap((note) => (note ? [note, " · "] : [])));
    facts.append(member.bot ? "bot" : pingCell(news, member.player));
    const buttons = leads && member.player !== player ? leaderButtons(news, member) : [];
    const about = element("div", styled("div", "row", ...nameCells(member, player)), facts);
    return styled("div", "player", about, styled("div", "kick", ...buttons));
  };

  fill("players", [all, pings, roster, board.phase, player], () => [
    element("h2", `Players in room ${roster.room}`),
    ...all.map((standing) =>
      row(
        standing,
        contest && count(standing.points, contest.unit),
        standing.player === roster.host ? "leader" : standing.player === roster.leader && "picks scenes",
      ),
    ),
    ...(roster.spectators ?? []).map((spectator) => row(spectator, "watching")),
  ]);
}

/** @type {(news: News, member: Member) => HTMLElement[]} */
function leaderButtons(news, member) {
  const { player, team, bot } = member;
  const move = button("Move", () => command("Pick", { player, team: 3 - (team ?? 0) }));
  move.title = "To the other team";
  move.hidden = !team || !isBetweenMatches(news.board);
  const ban = button("Ban", () => remove(member, true), "ban");
  ban.toggleAttribute("disabled", bot === true);
  return [move, button("Kick", () => remove(member, false)), ban];
}

/** @type {(member: Member, ban: boolean) => Promise<void>} */
async function remove({ player, name }, ban) {
  const action = ban ? "Ban" : "Kick";
  const text = ban ? "They leave the room, and cannot come back." : "They leave the room, and may join again.";
  if (await ask({ title: `${action} ${name}?`, text, action })) command("Kick", { player, ban });
}
