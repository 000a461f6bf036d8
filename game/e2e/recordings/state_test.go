package recordings_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"reflect"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

// wide.rec is of a game with wide rows, private fields, a string and a tick rate of its own.
// Its player lost a tenth of the packets, resumed after an outage, and saw a reset.
// wide.frames.gz is what the release that recorded it draws from it, each 100 ms.
type (
	crate struct {
		X, Y  float64
		Turn  float64 `net:"angle"`
		Label string  `net:"bytes=12"`
		Gold  int     `net:"owner"`
		Fuel  float64 `net:"owner"`
		Slots [40]int16
	}
	stick struct{ Right bool }
	level struct{ Name string }
	tally struct{ Points int }
	boom  struct{ N int }

	drawn struct {
		Time     time.Duration
		Own      netcode.ID
		Setup    any
		Entities []netcode.Entity[crate]
		Events   []netcode.Event
	}
)

var crates = netcode.Game[crate, stick]{Name: "crates", TickRate: 30, Events: []any{level{}, tally{}, boom{}}}

func TestAVersion1RecordingKeepsWideRowsPrivateFieldsAndEvents(t *testing.T) {
	packed, err := os.Open("testdata/wide.frames.gz")
	check(t, err)
	defer packed.Close()
	unzipped, err := gzip.NewReader(packed)
	check(t, err)
	frames := json.NewDecoder(unzipped)

	file, err := os.Open("testdata/wide.rec")
	check(t, err)
	defer file.Close()
	replay, err := netcode.NewReplay(crates, file, netcode.Settings{})
	check(t, err)
	check(t, replay.Warning())

	for at := time.Duration(0); at < replay.Length(); at += 100 * time.Millisecond {
		check(t, replay.Seek(at))
		f := replay.Client().Frame()
		text, err := json.Marshal(drawn{f.Time, f.Own, f.Setup, append([]netcode.Entity[crate]{}, f.Entities...), append([]netcode.Event{}, f.Events...)})
		check(t, err)
		var got, want any
		check(t, json.Unmarshal(text, &got))
		check(t, frames.Decode(&want))
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("at %v this is drawn:\n%v\nThe release drew:\n%v", at, got, want)
		}
	}
	if frames.More() {
		t.Errorf("the replay ends early, after %v", replay.Length())
	}
}
