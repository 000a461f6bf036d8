package replicate

import "example.com/hindsight/netcode/internal/snapshot"

const (
	// Blanks are used while a client sees at least one slot in blanksFrom, and given up
	// below one in blanksUntil. The gap keeps a client from changing to and fro.
	blanksFrom, blanksUntil = 10, 16
	// minHidden keeps a room with no rule of visibility, which may hide a player's removed
	// avatar, from starting on blanks.
	minHidden = 4
	// budgetPause is for how many snapshots blanks are given up when the budget binds. The
	// budget skips entities, so it pays for changes of plan anyway.
	budgetPause = 4 * snapshot.Window
)

// hiding chooses between the two ways to keep entities from one client.
//
// A hidden slot can be skipped. That takes the least time, but each change of plan between
// neighbours costs bits, in every snapshot: where visible and hidden slots are well mixed, more
// than the entities themselves. Or the slot can be sent blank, as a row of zeros with the plan
// of its neighbours. The client guesses that from its baselines, so it costs almost no bits,
// but it takes time for each field. So blanks suit a client that sees much of the world.
type hiding struct {
	blanks     *snapshot.Blanks // nil until they are first used
	useBlanks  bool
	pauseUntil int64 // a seq
}

// addBlanks adds to visible the slots of s that are to be sent blank, and remembers them.
func (h *hiding) addBlanks(visible, present snapshot.Set, s *snapshot.Snapshot) {
	shown := visible.Count()
	hidden := present.Count() - shown
	if h.useBlanks {
		h.useBlanks = hidden > 0 && shown*blanksUntil >= s.Slots()
	} else {
		h.useBlanks = hidden >= minHidden && shown*blanksFrom >= s.Slots() && s.Seq >= h.pauseUntil
	}
	if !h.useBlanks {
		if h.blanks != nil {
			h.blanks.Reset(s.Seq, 0)
		}
		return
	}
	if h.blanks == nil {
		h.blanks = new(snapshot.Blanks)
	}
	blank := h.blanks.Reset(s.Seq, s.Slots())
	for i := range blank {
		all := uint64(1)<<min(s.Slots()-64*i, 64) - 1
		blank[i], visible[i] = all&^visible[i], all
	}
}

// overBudget notes that snapshot seq did not fit the budget.
func (h *hiding) overBudget(seq int64) { h.useBlanks, h.pauseUntil = false, seq+budgetPause }
