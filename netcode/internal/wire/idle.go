package wire

import "slices"

// A client whose player does nothing may send its inputs in batches; see Welcome.Idle. The host's
// queue then grows by the wait for a batch, and the host makes that up when the player acts again.
const (
	// IdleAfter is the number of neutral inputs in a row from which a player is idle.
	IdleAfter = 30
	// IdleBatch is the ticks between an idle client's packets.
	IdleBatch = 4
)

// Neutral reports whether all of the game's fields in an input row are zero.
func Neutral(row []int32) bool {
	return !slices.ContainsFunc(row[InputFields:], func(value int32) bool { return value != 0 })
}
