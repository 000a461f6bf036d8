// All that surrounds the world: scenes, hints, scores, chat and the menu.

import { $, button, make, Pen, playerColor, press, theme } from "./paint.js";
import { sound } from "./sound.js";

/** @import {Member, News} from "./news.js" */

const MAX_LOG = 100;
const menu = /** @type {HTMLDialogElement} */ (document.querySelector("dialog"));
const small = matchMedia("(max-width: 760px), (max-height: 480px)");

/** @type {{client: import("../net/client.js").Client, news: News} | undefined} */
let game;
let toast = { text: "", until: 0 };
/** What each element was last filled from. @type {Record<string, string>} */
const shown = {};

/** Fills an element anew only if its facts have changed. @type {(id: string, facts: unknown, build: () => (string | Node)[]) => void} */
function fill(id, facts, build) {
  const key = JSON.stringify(facts);
  if (shown[id] !== key) $(id).replaceChildren(...build());
  shown[id] = key;
}

/** @param {string} text */
export function tell(text) {
  toast = { text, until: performance.now() + 1500 + 50 * text.length };
}

/** Reports whether the command is on its way. @type {(type: string, value: object) => boolean} */
function send(type, value) {
  try {
    game?.client.send(type, value);
    return true;
  } catch (error) {
    tell(`Not sent: ${/** @type {Error} */ (error).message}`);
    return false;
  }
}

/** @param {number} scene */
function switchScene(scene) {
  const leader = game?.news.member(game.news.roster.leader);
  if (!leader || !game?.news.roster.scenes[scene]) return;
  if (leader.player === game.client.welcome?.player) send("Switch", { scene });
  else tell(`${leader.name} picks the scene`);
}

$("talk").onclick = () => $("say").focus();
$("chat").onsubmit = () => {
  if ($("say").value && !send("Say", { text: $("say").value })) return;
  $("say").value = "";
  $("say").blur();
};
$("open").onclick = $("close").onclick = () => (menu.open ? menu.close() : menu.showModal());
$("leave").onclick = () => game?.client.close();
$("sound").onclick = () => {
  sound.on = !sound.on;
  $("sound").textContent = sound.on ? "Mute" : "Unmute";
  tell(sound.on ? "Sound on" : "Muted");
};
$("full").hidden = !document.fullscreenEnabled;
$("full").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen());
// What was clicked must not keep the keys, or Space would press it again.
for (const type of ["click", "close"]) {
  addEventListener(
    type,
    (event) => {
      const focus = /** @type {HTMLElement} */ (document.activeElement);
      if (/** @type {UIEvent} */ (event).detail !== 0 && focus.matches("#game :not(#say)")) focus.blur();
    },
    true,
  );
}

/** The button that each key presses. @type {Record<string, string>} */
const KEYS = { enter: "talk", h: "open", tab: "open", escape: "open", m: "sound", f: "full", f3: "inspect" };
addEventListener("keydown", (event) => {
  const key = `${event.key}`.toLowerCase();
  if ($("game").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  const focus = /** @type {HTMLElement | null} */ (document.querySelector("#game :focus"));
  if (focus && key !== "f3") return key === "escape" && focus.blur();
  if (menu.open && key.length > 1) return; // these work the menu
  if (key === "tab" && (event.shiftKey || $("game").matches(".inspecting"))) return;
  const digit = /^(Digit|Numpad)(\d)$/.exec(event.code);
  if (digit || KEYS[key]) event.preventDefault();
  if (event.repeat) return;
  if (digit) switchScene(+digit[2] - 1);
  else if (KEYS[key]) $(KEYS[key]).click();
});

/** Starts on a game, or with none puts all away. @param {typeof game} next */
export function resetHud(next) {
  game = next;
  menu.close();
  $("log").replaceChildren();
}

/** @type {(element: HTMLElement, color: string) => HTMLElement} */
function tinted(element, color) {
  element.style.color = color;
  return element;
}

/** @type {(...children: (string | Node)[]) => HTMLElement} */
const row = (...children) => Object.assign(make("div", ...children), { className: "row" });

/** Every player, best first. @type {(news: News) => (Member & {points: number, wins?: number})[]} */
const standings = ({ roster, board }) =>
  roster.members
    .map((member) => ({ points: 0, ...member, ...board.scores?.find((score) => score.player === member.player) }))
    .sort((a, b) => b.points - a.points);

/** @type {(frame: Frame, news: News) => void} */
export function showHud({ setup, player, state, events }, news) {
  const { roster, board, pings, seconds } = news;
  for (const { value } of events.filter((event) => event.type === "Line").slice(-MAX_LOG)) {
    const who = value.name && tinted(make("b", make("bdi", value.name), " "), playerColor(value.player));
    $("log").prepend(who ? make("p", who, make("bdi", value.text)) : make("small", value.text));
    $("log").children[MAX_LOG]?.remove();
  }

  const alert =
    state === "reconnecting"
      ? "The connection is down. Reconnecting…"
      : performance.now() < toast.until
        ? toast.text
        : "";
  fill("toast", alert, () => (alert ? [alert] : []));

  const leads = roster.leader === player;
  fill("scenes", [roster.scenes, setup.title, leads], () =>
    roster.scenes.map((title, i) => {
      const tab = button(title, () => switchScene(i));
      tab.prepend(tinted(make("small", `${i + 1}`), leads ? theme.accent : theme.muted));
      press(tab, title === setup.title);
      return tab;
    }),
  );
  const device = document.body.matches(".touch") ? "touch" : "keys";
  for (const id of ["hints", "help"]) {
    fill(id, [setup, device], () => {
      $("game").style.setProperty("--shape", `${setup.width / setup.height}`);
      return (setup.hints ?? []).map((/** @type {Told} */ hint) =>
        make("span", make("kbd", hint[device]), hint.action),
      );
    });
  }

  const all = standings(news);
  const ping = (/** @type {number} */ id) => {
    const ms = pings[id - 1] ?? 0;
    return tinted(make("small", `${ms} ms`), ms > 250 ? theme.bad : ms > 120 ? theme.warn : theme.muted);
  };
  /** @type {(who: typeof all[0], ...cells: (string | Node)[]) => HTMLElement} */
  const line = (who, ...cells) => {
    const badge = new Pen(make("canvas"));
    badge.begin(14, 14);
    badge.ink(playerColor(who.player)).circle(7, 7, 7);
    badge.lap(who.player, 7, 7, 7);
    const remark = who.away ? "away" : who.player === player ? "you" : who.bot ? "bot" : "";
    const element = row(badge.c.canvas, make("bdi", who.name), make("small", remark), ...cells);
    element.style.background = `linear-gradient(90deg, ${playerColor(who.player)}29 ${(100 * who.points) / (all[0].points || 1)}%, #0000 0)`;
    return element;
  };

  const rows = small.matches || $("game").matches(".inspecting") ? 4 : 8;
  const round = `Round ${board.round}`;
  fill("scores", [all, rows, player, board.phase, board.phase ? seconds : pings], () => {
    // The own player takes the last row if it is further down.
    const own = all.findIndex((who) => who.player === player);
    const clock = make("b", `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`);
    if (seconds <= 5) tinted(clock, theme.warn);
    const other = board.phase === "countdown" ? "Get ready" : board.phase ? "Time!" : `${all.length}`;
    return [
      row(make("small", board.phase ? round : "Players"), board.phase === "play" ? clock : make("b", other)),
      ...all
        .filter((_, i) => i < rows - 1 || i === Math.max(own, rows - 1))
        .map((who) => line(who, board.phase ? make("b", `${who.points}`) : who.bot ? make("small") : ping(who.player))),
    ];
  });
  if (menu.open) {
    fill("players", [all, pings, roster], () => [
      make("h2", `Players in room ${roster.room}`),
      ...all.map((who) => {
        const notes = [
          who.player === roster.leader && "picks scenes",
          board.phase && `${who.points} points, ${who.wins ?? 0} won`,
        ];
        return line(who, make("small", notes.filter(Boolean).join(" · ")), ping(who.player));
      }),
    ]);
  }

  fill("banner", [board.phase, seconds], () => {
    const { phase, winners = [] } = board;
    const names = winners.map((id) => news.member(id)?.name ?? "A player who left");
    const verdicts = [
      "No winner",
      winners[0] === player ? "You win!" : `${names[0]} wins`,
      `${names.join(" and ")} tie`,
    ];
    tinted($("banner"), winners.length === 1 ? playerColor(winners[0]) : theme.text);
    if (phase === "countdown") return [make("small", round), make("b", `${seconds || 1}`)];
    if (phase !== "result") return [];
    const verdict = verdicts[names.length] ?? `${names.length} players tie`;
    return [make("small", round), make("b", verdict), make("small", `Next round in ${seconds || 1}`)];
  });
}
