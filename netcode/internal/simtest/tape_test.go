package simtest

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

func TestATapesLastStretchPlaysAsTheWholeRecordingDoes(t *testing.T) {
	long(t)
	recording := recordCrowd(t, 2, 0, 11*time.Minute) // the packets' numbers pass 32,768
	var tape netcode.Tape
	if _, err := tape.Write(recording); err != nil {
		t.Fatal(err)
	}
	open := func(file []byte) *netcode.Replay[dot, keys] {
		r, err := netcode.NewReplay(game, bytes.NewReader(file), netcode.Settings{})
		if err != nil || r.Warning() != nil {
			t.Fatal(err, r.Warning())
		}
		return r
	}
	whole := open(recording)
	for _, last := range []time.Duration{time.Second, 30 * time.Second, time.Hour} {
		var saved bytes.Buffer
		if err := tape.Save(&saved, last); err != nil {
			t.Fatal(err)
		}
		clip, want := open(saved.Bytes()), min(last, whole.Length())
		if clip.Length() < want || clip.Length() > want+11*time.Second {
			t.Errorf("the last %v are %v long", last, clip.Length())
		}
		got, all := seek(t, clip, clip.Length()-time.Second), seek(t, whole, whole.Length()-time.Second)
		hasScore := slices.ContainsFunc(got.Events, func(e netcode.Event) bool { return e.Value == score{7} })
		if got.Setup != all.Setup || !hasScore || len(got.Entities) != 2 || (got.Time-all.Time).Abs() > ms || clip.Client().Stats().Totals.Dropped > 0 {
			t.Errorf("the last %v show %+v, and the whole %+v", last, got, all)
		}
	}
}
