package scene

import (
	"slices"
	"time"
)

// Evening is what a room's players carry from match to match, and from scene to scene. It is
// plain data. The room keeps it, and lends it to each scene as [Config.Evening].
type Evening struct {
	Guests []*Guest // longest present first
	// Terms holds the choices made for each game, by the name of its scene.
	Terms map[string]Terms
	// Matches counts those that were played to their end.
	Matches int

	// Set by the room.

	// Led says that somebody directs the matches. If not, they start by themselves.
	Led bool
	// Closes, unless 0, is the server time at which a draining host shuts down.
	Closes time.Duration

	// Set by the scene, and cleared by the room.

	// Changed says that the roster no longer shows the guests as they are.
	Changed bool
	// Forgotten says that the scene has reset the room, which forgot all that was published.
	Forgotten bool
}

// Guest is one seated player's part in an Evening. See [Member] for what players are told.
type Guest struct {
	Player    int
	Bot, Away bool
	Wins      int
	// Rested is Evening.Matches after the last match that it sat out.
	Rested int

	Place
}

// Place is the part of a Guest that ends with the scene.
type Place struct {
	Team         Team
	Bench, Ready bool
	Picked       bool // the leader chose this bot's team, so it is not moved to even the sides
	Skips        bool // it has had enough of the replay
}

// Guest returns a player's entry, which it adds if there is none.
func (e *Evening) Guest(player int) *Guest {
	g := e.Find(player)
	if g == nil {
		g = &Guest{Player: player}
		e.Guests = append(e.Guests, g)
	}
	return g
}

// Find returns a player's entry, or nil.
func (e *Evening) Find(player int) *Guest {
	if i := slices.IndexFunc(e.Guests, func(g *Guest) bool { return g.Player == player }); i >= 0 {
		return e.Guests[i]
	}
	return nil
}

// Remove forgets a player, whose ID may go to the next who joins.
func (e *Evening) Remove(player int) {
	e.Guests = slices.DeleteFunc(e.Guests, func(g *Guest) bool { return g.Player == player })
}
