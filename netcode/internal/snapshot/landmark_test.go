package snapshot

import (
	"math/rand/v2"
	"testing"
)

func TestAMarkNamesItsSnapshotForAsLongAsThatIsKept(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for seq := int64(1000); seq < 1000+2*landmarkEvery; seq++ {
		history, marks := NewHistory(1), Mark(seq, seq)
		history.Begin(seq, seq, 0)
		latest, begun := seq, seq
		for marks != 0 {
			// Later snapshots may overtake the one that names the baseline.
			for ; begun < latest+Window-MaxAge-1; begun++ {
				history.Begin(begun+1, begun+1, 0)
			}
			near, _ := Against(marks, false).ages(latest)
			if latest > seq && latest-near != seq || history.At(seq) == nil {
				t.Fatalf("in snapshot %d the mark of %d names %d; kept: %v", latest, seq, latest-near, history.At(seq) != nil)
			}
			next := latest + 1 + dice.Int64N(3)
			marks, latest = marks.Advance(latest, next, true), next
		}
		want := int64(MaxAge)
		if seq%landmarkEvery == 0 {
			want += 7 * landmarkEvery
		}
		if latest-seq <= want {
			t.Errorf("the mark of %d lasted for %d snapshots", seq, latest-seq)
		}
	}
	if late := Mark(0, 0).Advance(0, MaxAge+1, false); late != 0 {
		t.Errorf("without landmarks %b is left", late)
	}
}
