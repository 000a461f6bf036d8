package netcode

import (
	"runtime"
	"strings"

	"example.com/hindsight/netcode/internal/server/room"
)

// Dismiss tells the rules that a player leaves because the room ends. All leave at once, so
// the room looks empty to the rule, and nobody wins by being left over. Afterwards the players
// and their avatars are as they were, for Close to read.
func (w *world[E, I]) Dismiss(seat *room.Seat) {
	players, spectators := w.players, w.spectators
	w.players, w.spectators = nil, nil
	defer func() {
		w.players, w.spectators = players, spectators
		if cause := recover(); cause != nil && !indexedNobody(cause) {
			panic(cause)
		}
	}()
	if seat.Spectator {
		tell(w.rules.Unwatch, w.bySeat[seat])
	} else {
		tell(w.rules.Leave, w.bySeat[seat])
	}
}

// indexedNobody reports whether a rule panicked as Players()[0] does in an empty room. Games
// that give a match to the remaining player are written so, and that is no crash once the room
// has ended.
func indexedNobody(cause any) bool {
	err, ok := cause.(runtime.Error)
	return ok && strings.HasSuffix(err.Error(), "index out of range [0] with length 0")
}
