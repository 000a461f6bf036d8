// The types of the game's events, as JSON. See scenes/scene/manifest.go, messages.go and evening.go.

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
 * @property {string} [button] what Dash does in a scene without a dash, such as "Kick"
 * @property {Pitch} [pitch] set where avatars play with a ball; they then move by step, not by move
 * @property {Contest} [contest] set in a game, and absent in a demo
 */

/**
 * A field of play in the middle of the world, with a goal at either end. Lengths are in px: mouth is from post to
 * post, net is a goal's depth, and circle the centre circle's radius.
 * @typedef {{length: number, width: number, mouth: number, net: number, circle: number}} Pitch
 */

/**
 * The part of a manifest that makes a scene a game.
 * @typedef {object} Contest
 * @property {string} how_to_win
 * @property {string} unit what a score's points count, in the plural
 * @property {string[]} [teams] the names of teams 1 and 2; with none, all play against all
 * @property {number} [side] the most players that a team fields
 * @property {number[]} lengths the choices for a match's length, in seconds
 * @property {number[]} [limits] the choices for the goals that win at once, where 0 is no limit
 */

/**
 * How matches are played. It is published, and it is the command by which the roster's host changes that.
 * The strength of bots is 1 (easy), 2 (normal) or 3 (hard).
 * @typedef {{length: number, limit: number, strength: number}} Terms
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
 * The state of a match. In a demo it is empty.
 * @typedef {object} Board
 * @property {number} [round]
 * @property {"" | "lobby" | "countdown" | "play" | "scored" | "replay" | "result"} [phase]
 * @property {number} [ends] the server time at which the phase ends, ms; 0 while no time runs
 * @property {number} [clock] the playing time left, ms, while that stands still: in a pause and after a goal
 * @property {boolean} [paused]
 * @property {boolean} [golden] whether time ran out on a draw, so that the next goal wins
 * @property {boolean} [closing] whether the host shuts down too soon for another match
 * @property {{player: number, points: number, wins?: number}[]} [scores] best first
 * @property {number[]} [goals] of teams 1 and 2
 * @property {Goal} [goal] the latest, in the phases "scored" and "replay"
 * @property {number[]} [winners] the players who won, in the phase "result"
 * @property {number} [winner] their team
 */

/**
 * @typedef {object} Goal
 * @property {number} team for which it counts
 * @property {number} time the server time at which the ball crossed the line, ms
 * @property {string} [scorer] a name
 * @property {string} [assist] a name
 * @property {boolean} [own] whether the scorer is of the other team
 */

/**
 * @typedef {object} Roster
 * @property {string} [room]
 * @property {Member[]} members longest present first
 * @property {number} [leader] the player who may switch scene
 * @property {number} [host] the player who may kick, ban and direct the matches
 * @property {string[]} scenes their titles
 * @property {number[]} [games] the indexes in scenes of those that are games; the others are demos
 * @property {Member[]} [spectators]
 * @property {boolean} [private] whether room is a code, which lets in whoever is told it
 * @property {number} [closes] the server time at which a draining host shuts down, ms
 * @property {number} [heir] the player who hosts when the host goes
 */

/**
 * @typedef {object} Member
 * @property {number} player
 * @property {string} name
 * @property {boolean} [bot]
 * @property {boolean} [away]
 * @property {number} [team] 1 or 2, in a game of teams
 * @property {boolean} [bench] whether it watches until its turn, since its team is full
 * @property {boolean} [ready] for the next match; a bot always is, and does not say so
 * @property {number} [wins] the matches won this evening, in all games
 */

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

/**
 * What the roster's host alone is told. Households are the groups of players who share an address.
 * @typedef {{bans?: {id: number, name: string}[], households?: number[][]}} Moderation
 */

export {};
