package stats

import "time"

// Watched is one entity's way from snapshots to the screen. Its place is taken
// from the fields X and Y, or else from the first two that move linearly.
type Watched struct {
	ID   int32 // its netcode.ID
	Dots []Dot // its place in the last 60 snapshots that brought it, oldest first
	// Trails holds, for each netcode.Drawing, where that way put it in the frames of the
	// last 1.5 seconds, oldest first. Prediction plays no part in them.
	Trails [3][]Point
}

// Dot is an entity's place in one snapshot.
type Dot struct {
	Seq int64
	Point
}

// Point is a place in the world.
type Point struct {
	X, Y float64
	// Jump says that the entity teleported here: draw no line to it.
	Jump bool
}

// Prediction is how netcode.Game.Move and Step fare on a client. It is zero for a game with
// neither.
type Prediction struct {
	// Entities is how many the last frame drew ahead of the rest, and Places is where, by the
	// fields that [Watched] uses.
	Entities int
	Places   []Point

	// Rollbacks counts the times that steps were run again: because the server disagreed, or
	// because the predicted entities changed. Depth is the ticks of the last one, and Cost the real
	// time that it took, Step included.
	Rollbacks int64
	Depth     int
	Cost      time.Duration

	// Field names what was furthest off when the server last disagreed, in Entity, and Miss says by
	// how much in the field's own units.
	Field  string
	Entity int32 // a netcode.ID
	Miss   float64

	// Matched and Withdrawn count the predicted spawns that the server did and did not have.
	Matched, Withdrawn int64
}
