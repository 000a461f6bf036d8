// The bar above the world: who is ready or how the match stands, and the buttons that move the evening on.

import { byId, clock, element, fill, setPressed, styled, tinted } from "../dom.js";
import { command, game } from "../game.js";
import { teamColor, theme } from "../theme.js";
import { isBetweenMatches, isUnderWay, termsText } from "./match.js";
import { LAST_SECONDS } from "./scoreboard.js";

/**
 * @import {Contest, Manifest} from "../../scene/messages.js"
 * @import {News} from "../news.js"
 */

byId("ready").onclick = () => command("Ready", { ready: !game?.news.member(game.frame?.player)?.ready });
byId("start-match").onclick = () => command("Start");
byId("pause").onclick = () => command("Pause", { paused: !game?.news.board.paused });

/** @type {(news: News, manifest: Manifest, player: number, watching: boolean) => void} */
export function showMatchBar(news, { contest, title }, player, watching) {
  const { board, roster, terms, seconds } = news;
  fill("standing", [board, roster, terms, seconds, title, player, watching], () => {
    const leads = roster.host === player;
    const waiting = isBetweenMatches(board) && !board.closing;
    const ready = news.member(player)?.ready ?? false;
    byId("match").hidden = !contest && !watching;
    byId("match").classList.toggle("under-way", isUnderWay(board));
    byId("sit").hidden = !watching;
    byId("ready").hidden = watching || !waiting;
    byId("ready-label").textContent = ready ? "✓ Ready" : board.phase === "result" ? "Rematch" : "Ready";
    setPressed(byId("ready"), ready);
    byId("start-match").hidden = byId("set-up").hidden = !leads || !waiting;
    byId("pause").hidden = !leads || !isUnderWay(board);
    byId("pause").toggleAttribute("disabled", board.phase !== "play");
    byId("pause-label").textContent = board.paused ? "Resume" : "Pause";

    if (!contest || !board.phase) return [styled("div", "words", element("b", title))];
    return isUnderWay(board) ? scoreLine(news, contest) : [lobbyLine(news, contest)];
  });
}

/** @type {(news: News, contest: Contest) => HTMLElement} */
function lobbyLine({ board, roster, terms, seconds }, contest) {
  const people = roster.members.filter((member) => !member.bot && !member.away);
  let heading = `${people.filter((member) => member.ready).length} of ${people.length} ready`;
  if (people.length === 1) heading = "Ready?";
  if (board.phase === "lobby" && board.ends) heading = `Starts in ${seconds || 1}`;
  if (board.closing) heading = "No more matches";
  const detail = board.closing ? "The host is shutting down" : terms ? termsText(terms, contest) : "";
  return styled("div", "words", element("b", heading), element("small", detail));
}

/** @type {(news: News, contest: Contest) => HTMLElement[]} */
function scoreLine(news, { teams }) {
  const { round, goals = [] } = news.board;
  if (!teams) return [styled("small", "side", `Round ${round}`), matchClock(news), styled("small", "side")];
  const [left, right] = teams.map((name, i) =>
    tinted(styled("span", "side", element("span", name), element("b", `${goals[i] ?? 0}`)), teamColor(i + 1)),
  );
  return [left, matchClock(news), right];
}

/** @param {News} news */
function matchClock({ board, seconds, terms }) {
  if (board.golden) return tinted(styled("b", "clock golden", "Golden goal"), theme.warn);
  const running = board.phase === "play" && !board.paused;
  const standing = board.clock ? Math.ceil(board.clock / 1000) : board.phase === "countdown" ? terms?.length : 0;
  const face = styled("b", "clock", clock(running ? seconds : (standing ?? 0)));
  return tinted(face, !running ? theme.muted : seconds <= LAST_SECONDS ? theme.warn : theme.text);
}
