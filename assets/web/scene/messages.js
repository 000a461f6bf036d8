// The types of the game's events, as JSON. See scenes/scene/manifest.go and messages.go.

/**
 * All that a client needs to know of a scene beside its shapes. It arrives as a frame's setup.
 * @typedef {object} Manifest
 * @property {string} name
 * @property {string} title
 * @property {number} width of the world, px
 * @property {number} height
 * @property {{x: number, y: number, w: number, h: number}[]} [walls]
 * @property {"steer" | "point"} [control] the part of the input that the scene uses
 * @property {Movement} [movement]
 * @property {{keys: string, touch: string, action: string}[]} [hints]
 * @property {boolean} [solid] whether avatars push discs aside
 */

/**
 * The parameters of move. Speeds are in 1/16 px a tick.
 * @typedef {object} Movement
 * @property {number} [speed] at full tilt
 * @property {number} [grip] the 256ths of the way to the wanted speed that a tick covers
 * @property {number} [dash_speed] 0 for no dash
 * @property {number} [dash_every] ticks
 */

/**
 * The state of a scene that is played in rounds. In any other scene it is empty.
 * @typedef {object} Board
 * @property {number} [round]
 * @property {"" | "countdown" | "play" | "result"} [phase]
 * @property {number} [ends] the server time at which the phase ends, ms
 * @property {{player: number, points: number, wins?: number}[]} [scores]
 * @property {number[]} [winners]
 */

/**
 * @typedef {object} Roster
 * @property {string} [room]
 * @property {Member[]} members longest present first
 * @property {number} [leader] the player who may switch scene
 * @property {number} [host] the player who may kick and ban
 * @property {string[]} scenes their titles
 * @property {Member[]} [spectators]
 * @property {boolean} [private] whether room is a code, which lets in whoever is told it
 * @property {number} [closes] the server time at which a draining host shuts down, ms
 */

/** @typedef {{player: number, name: string, bot?: boolean, away?: boolean}} Member */

/** @typedef {{kind: string, x: number, y: number, player?: number, strength?: number}} Effect */

/**
 * A player's words or, with no name, a notice.
 * @typedef {object} Line
 * @property {number} [player] who speaks, or whom the notice is about
 * @property {string} [name]
 * @property {string} text
 * @property {number} [ref] that of the Say command which it answers
 */

/**
 * The chat log as it stands, for a player who has resumed a seat. Times are server times in ms.
 * @typedef {{lines?: (Line & {time: number})[]}} Recap
 */

export {};
