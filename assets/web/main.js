// The prompt, the seat and the loop that draws each frame.

import { connect } from "./net/index.js";
import { readControls } from "./page/controls.js";
import { resetHud, showHud } from "./page/hud.js";
import { News } from "./page/news.js";
import { showOverlay } from "./page/overlay.js";
import { $ } from "./page/paint.js";
import { playSounds } from "./page/sound.js";
import { drawDrift, drawStage } from "./page/stage.js";
import { Contact, move } from "./scene.js";

const query = new URLSearchParams(location.search);
const room = query.get("room") ?? "";

/** @type {{client: Client, news: News, contact: Contact, frame?: Frame} | undefined} */
export let game;

/**
 * Stores the seat for a reload, or with nothing forgets it, and returns what was there.
 * @type {(seat?: object) => {name?: string, password?: string, token?: string}}
 */
function keep(seat) {
  const key = `hindsight ${location.pathname} ${room}`;
  try {
    const kept = JSON.parse(sessionStorage[key] ?? "{}");
    sessionStorage[key] = JSON.stringify(seat ?? {});
    return kept;
  } catch {
    return {}; // storage is forbidden, so a reload joins anew
  }
}
// The seat is stored only while the page is away, or a duplicated tab would take it.
document.onvisibilitychange = window.onpagehide = (/** @type {Event} */ event) => {
  const away = game && (document.hidden || event.type === "pagehide");
  keep(away ? { name: $("name").value, password: $("password").value, token: game?.client.token } : {});
};

/** Reads the simulated link from the URL. It throws on a bad value. */
function simulatedLink() {
  /** @type {(name: string, most: number, unit: string) => number} */
  const read = (name, most, unit) => {
    const given = query.get(name) ?? "0";
    const value = Number(new RegExp(`^([\\d.]+)(${unit})?$`).exec(given)?.[1]);
    if (value <= most) return value;
    throw new Error(`${name}=${given} in the address makes no sense: give a number from 0 to ${most} (${unit})`);
  };
  return { lag: read("lag", 5000, "ms"), jitter: read("jitter", 5000, "ms"), loss: read("loss", 100, "%") / 100 };
}

/** @type {(status: string, action: string) => void} */
function prompt(status, action) {
  $("status").textContent = status.replace(/^\w+ /, (word) => word[0].toUpperCase() + word.slice(1));
  $("play").textContent = action;
}

/** @param {string} [token] */
function join(token) {
  try {
    const client = connect("ws", {
      name: $("name").value,
      password: $("password").value,
      room,
      token,
      move,
      settings: { link: simulatedLink() },
    });
    game = { client, news: new News(), contact: new Contact() };
    resetHud(game);
    prompt(`Connecting to ${location.host}…`, "Cancel");
  } catch (error) {
    prompt(/** @type {Error} */ (error).message, "Play");
  }
}

/** @param {{code: string, text: string}} reason */
function end({ code, text }) {
  game?.client.close();
  game = undefined;
  resetHud(game);
  if (code === "closed") prompt("", "Play");
  else prompt(text, "Try again");
  $("lobby").hidden = false;
  $("game").hidden = true;
  // The button never gets the focus: a player who is still pressing Space would miss the reason.
  if (code !== "password") return;
  $("secret").hidden = false;
  $("password").focus();
  $("password").select();
}

/** @param {number} now */
function draw(now) {
  if (!game) return drawDrift(now);
  const { client, news, contact } = game;
  const frame = client.frame();
  game.frame = frame;
  if (client.error) return end(client.error);
  news.read(frame);
  if (!frame.setup) return drawDrift(now);
  if ($("game").hidden) {
    $("lobby").hidden = true;
    $("game").hidden = false;
    /** @type {HTMLElement} */ (document.activeElement).blur();
  }
  const input = readControls(frame.setup);
  client.setInput(input);
  contact.apply(frame);
  showHud(frame, news);
  drawStage(frame, news, input);
  playSounds(frame, news);
  showOverlay(client, frame.setup, now);
}

requestAnimationFrame(function loop(now) {
  requestAnimationFrame(loop);
  try {
    draw(now);
  } catch (error) {
    end({ code: "protocol", text: "the host sent something that this page cannot show" });
    throw error;
  }
});

addEventListener("submit", (event) => event.preventDefault());
$("join").onsubmit = () => (game ? game.client.close() : join());

const seat = keep();
$("name").value = seat.name ?? query.get("name") ?? $("name").value;
$("password").value = seat.password ?? "";
if (seat.token || query.get("name")) join(seat.token);
