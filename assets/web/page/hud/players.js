// The menu's whole list of players, with the leader's buttons to move, kick and ban them, and to lift bans.

import { button, count, element, fill, styled } from "../dom.js";
import { command } from "../game.js";
import { ask } from "../question.js";
import { isBetweenMatches } from "./match.js";
import { nameCells, pingCell } from "./scoreboard.js";
import { standings } from "./standings.js";

/**
 * @import {Manifest, Member, Roster} from "../../scene/messages.js"
 * @import {News} from "../news.js"
 */

/** @type {(news: News, manifest: Manifest, player: number) => void} */
export function showPlayers(news, { contest }, player) {
  const { roster, board, pings, moderation } = news;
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

  fill("players", [all, pings, roster, board.phase, player, moderation], () => [
    element("h2", `Players in room ${roster.room}`),
    ...all.map((standing) =>
      row(
        standing,
        contest && count(standing.points, contest.unit),
        standing.player === roster.host ? "leader" : standing.player === roster.leader && "picks scenes",
        standing.player === roster.heir && "next host",
      ),
    ),
    ...(roster.spectators ?? []).map((spectator) => row(spectator, "watching")),
    ...(leads ? (moderation.bans ?? []).map(banRow) : []),
  ]);
}

/** @type {(news: News, member: Member) => HTMLElement[]} */
function leaderButtons(news, member) {
  const { player, team, bot } = member;
  const move = button("Move", () => command("Pick", { player, team: 3 - (team ?? 0) }));
  move.title = "To the other team";
  move.hidden = !team || !isBetweenMatches(news.board);
  const ban = button("Ban", () => remove(news, member, true), "ban");
  ban.toggleAttribute("disabled", bot === true);
  return [move, button("Kick", () => remove(news, member, false)), ban];
}

/** @param {{id: number, name: string}} ban */
function banRow({ id, name }) {
  const about = element("div", styled("div", "row", element("bdi", name)), element("small", "banned"));
  const lift = button("Lift the ban", () => command("Unban", { id }));
  return styled("div", "player banned", about, lift);
}

/** @type {(news: News, member: Member, ban: boolean) => Promise<void>} */
async function remove(news, { player, name }, ban) {
  const action = ban ? "Ban" : "Kick";
  const text = ban ? reachOfBan(news, player) : "They leave the room, and may join again.";
  const agreed = await ask({ title: `${action} ${name}?`, text, action });
  // They may have left while the question was open, and a newcomer may have their number.
  const stillThere = everyone(news.roster).some((member) => member.player === player && member.name === name);
  if (agreed && stillThere) command("Kick", { player, ban });
}

/** @param {Roster} roster */
const everyone = ({ members, spectators = [] }) => [...members, ...spectators];

/** Says whom a ban would keep out. @type {(news: News, player: number) => string} */
function reachOfBan({ roster, moderation }, player) {
  const household = moderation.households?.find((group) => group.includes(player)) ?? [];
  const others = everyone(roster)
    .filter((member) => member.player !== player && household.includes(member.player))
    .map((member) => member.name);
  let reach = "Nobody from their address can join this room.";
  if (others.length) reach = `The address is shared, so this also keeps out ${others.join(", ")} after leaving.`;
  if (household.includes(roster.host ?? 0)) reach = "They share your address, so only their name is kept out.";
  return `${reach} You can lift the ban in this list.`;
}
