// The colours that the page shares with the window. See assets/theme.go.

/**
 * Colours are written "#rrggbb". Shades are for shapes that nobody owns.
 * @typedef {"backdrop" | "field" | "grid" | "wall" | "panel" | "edge" | "text" | "muted" | "accent" | "good" | "warn" | "bad"} Role
 * @typedef {"verge" | "turf" | "mown" | "chalk"} PitchRole
 * @typedef {Record<Role | PitchRole, string> & {shades: string[], players: string[], teams: string[]}} Theme
 */

const response = await fetch(new URL("../theme.json", import.meta.url));
if (!response.ok) throw new Error(`theme.json: status ${response.status}`);

/** @type {Theme} */
export const theme = await response.json();

// The style sheets know each colour as a variable.
for (const [role, color] of Object.entries(theme)) document.documentElement.style.setProperty(`--${role}`, `${color}`);

/** @param {number} [player] from 1; nobody gets the colour of text */
export const playerColor = (player = 0) => theme.players[(player - 1) % theme.players.length] ?? theme.text;

/** @param {number} [team] 1 or 2; no team gets the colour of text */
export const teamColor = (team = 0) => theme.teams[team - 1] ?? theme.text;

/** @param {{player?: number, team?: number}} member */
export const memberColor = ({ player, team }) => (team ? teamColor(team) : playerColor(player));

/**
 * Returns how many times the colours had been handed out before a player got one.
 * @param {number} player
 */
export const playerLap = (player) => Math.floor((player - 1) / theme.players.length);

/**
 * Moves a colour towards white by a share from 0 to 1, and then multiplies its brightness.
 * @type {(color: string, share: number, brightness?: number) => string}
 */
export function lighten(color, share, brightness = 1) {
  return color.replace(/\w\w/g, (hex) => {
    const channel = Number.parseInt(hex, 16);
    return Math.trunc((channel + (255 - channel) * share) * brightness)
      .toString(16)
      .padStart(2, "0");
  });
}
