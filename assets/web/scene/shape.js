// The one type of entity, and a player's input. See scenes/scene/shape.go.

/**
 * A shape's fields by name: X, Y, Angle, Flash, Kind, Size, Shade, Owner, VX, VY, Dash, Stance, SpeedX and SpeedY.
 * Lengths are in world px.
 * @typedef {import("../net/index.js").Values} Shape
 */

/**
 * An input's fields by name: SteerX, SteerY, Dash, Pointing, PointX, PointY and Press. Booleans are 0 or 1.
 * @typedef {import("../net/index.js").Values} Input
 */

/** @typedef {{x: number, y: number}} Point */

/** How a shape is drawn. */
export const Kind = { disc: 0, ball: 1, box: 2, avatar: 3, pointer: 4, grip: 5 };

/** The flags of a shape's Stance. See scenes/scene/stance.go. */
export const Stance = { frozen: 1, halved: 2, barred: 4, involved: 8, armed: 16, spent: 32 };

/**
 * Returns the team of an avatar, and 0 for any other shape.
 * @param {Shape} shape
 */
export const teamOf = ({ Kind: kind, Shade }) => (kind === Kind.avatar && Shade <= 2 ? Shade : 0);

/** The largest value of SteerX and SteerY. */
export const FULL_TILT = 8;
