// The menu's choice of games and demos, and the leader's controls: the match's terms, the bots and the teams.

import { button, byId, disabledIf, element, fill, setPressed, styled } from "../dom.js";
import { command } from "../game.js";
import { ask } from "../question.js";
import { switchScene } from "./bars.js";
import { isBetweenMatches, isUnderWay, lengthText } from "./match.js";

/**
 * @import {Contest, Manifest, Terms} from "../../scene/messages.js"
 * @import {Child} from "../dom.js"
 * @import {News} from "../news.js"
 */

const STRENGTHS = ["Easy", "Normal", "Hard"];

/** @type {(news: News, manifest: Manifest, player: number) => void} */
export function showSetup(news, manifest, player) {
  const { scenes, games = [], leader, host } = news.roster;
  fill("catalogue", [news.roster, manifest.title, player], () => {
    const choices = scenes.map((title, scene) => {
      const choice = button(title, () => switchScene(scene));
      setPressed(choice, title === manifest.title);
      return disabledIf(choice, leader !== player && title !== manifest.title);
    });
    const picker = leader === player ? undefined : news.member(leader)?.name;
    return [
      setting("Games", ...choices.filter((_, scene) => games.includes(scene))),
      setting("Demos", ...choices.filter((_, scene) => !games.includes(scene))),
      element("p", picker ? `${picker} picks what is played.` : ""),
    ];
  });
  byId("leader").hidden = host !== player;
  showLeaderControls(news, manifest);
}

/** @type {(news: News, manifest: Manifest) => void} */
function showLeaderControls({ roster, board, terms }, { contest }) {
  const bots = roster.members.filter((member) => member.bot).length;
  fill("leader", [contest, terms, bots, board.phase], () => {
    const fewer = button("−", () => command("Bots", { add: -1 }));
    const more = button("+", () => command("Bots", { add: 1 }));
    [fewer.ariaLabel, more.ariaLabel] = ["Remove a bot", "Add a bot"];
    const botRow = setting("Bots", disabledIf(fewer, !bots), element("output", `${bots}`), more);
    if (!contest || !terms) return [botRow, element("p", "This scene is a demo, and has no matches.")];

    const shuffle = button("Shuffle teams", () => command("Shuffle"));
    shuffle.hidden = !contest.teams;
    const stop = disabledIf(button("End the match", stopMatch), !isUnderWay(board));
    return [
      ...termRows(contest, terms),
      botRow,
      setting("", disabledIf(shuffle, !isBetweenMatches(board)), stop),
      element(
        "p",
        isUnderWay(board) ? "A new length or limit holds from the next match." : "Bots give up their seats to people.",
      ),
    ];
  });
}

/** @type {(contest: Contest, terms: Terms) => HTMLElement[]} */
function termRows({ lengths, limits, unit }, terms) {
  /** @type {(term: keyof Terms, values: number[], label: (value: number) => string) => HTMLElement[]} */
  const choices = (term, values, label) =>
    values.map((value) => {
      const choice = button(label(value), () => command("Terms", { ...terms, [term]: value }));
      setPressed(choice, value === terms[term]);
      return choice;
    });
  return [
    setting("Length", ...choices("length", lengths, lengthText)),
    ...(limits ? [setting(`Limit of ${unit}`, ...choices("limit", limits, (limit) => `${limit || "None"}`))] : []),
    setting("Bots play", ...choices("strength", [1, 2, 3], (strength) => STRENGTHS[strength - 1])),
  ];
}

/** @type {(label: string, ...controls: Child[]) => HTMLElement} */
const setting = (label, ...controls) => styled("div", "setting", element("span", label), element("div", ...controls));

async function stopMatch() {
  const question = {
    title: "End the match?",
    text: "Everyone returns to the lobby, and nobody wins.",
    action: "End it",
  };
  if (await ask(question)) command("Stop");
}
