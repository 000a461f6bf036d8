package simtest

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

// countingFile counts the bytes that are read from a recording.
type countingFile struct {
	*bytes.Reader
	read int
}

func (f *countingFile) Read(b []byte) (int, error) {
	n, err := f.Reader.Read(b)
	f.read += n
	return n, err
}

func seek(t testing.TB, r *netcode.Replay[dot, keys], position time.Duration) frame {
	t.Helper()
	if err := r.Seek(position); err != nil {
		t.Fatal(err)
	}
	return r.Client().Frame()
}

// recordCrowd records a scene with a set-up, one published event and perSecond others a second.
func recordCrowd(t testing.TB, entities, perSecond int, length time.Duration) []byte {
	var file bytes.Buffer
	n := start(t, func(r *room) rules {
		r.Reset(stage{"arena"})
		r.Publish(score{7})
		ticks, move := 0, crowd(entities)(r).Tick
		return rules{Tick: func() {
			if ticks++; perSecond > 0 && ticks%(60/perSecond) == 0 {
				r.Emit(news{ticks})
			}
			move()
		}}
	})
	p := n.Join(netcode.ClientOptions{Record: &file})
	p.FrameRate = 0
	n.Run(length)
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestAStepBackReadsOnlyTheEndOfALongRecording(t *testing.T) {
	long(t)
	file := &countingFile{Reader: bytes.NewReader(recordCrowd(t, 2, 0, 20*time.Minute))} // the counters pass 65535
	r, err := netcode.NewReplay(game, file, netcode.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	seek(t, r, r.Length())
	file.read = 0
	f := seek(t, r, r.Length()-tick)
	x, _ := orbit(1, f.Time)
	if len(f.Entities) != 2 || math.Abs(f.Get(2).X-x) > 0.1 || f.Setup != (stage{"arena"}) || len(f.Events) != 1 || f.Events[0].Value != (score{7}) {
		t.Errorf("%+v", f)
	}
	if s := r.Client().Stats(); int64(file.read) > file.Size()/40 || len(s.Timeline) != 240 || s.Totals.Dropped != 0 {
		t.Errorf("it read %d of %d bytes, and has %d marks and %+v", file.read, file.Size(), len(s.Timeline), s.Totals)
	}
}

func TestAStepBackBringsTheRecentEventsAndTheLatestOfEachType(t *testing.T) {
	r := open(t, recordCrowd(t, 1, 60, time.Minute), netcode.Settings{})
	all := slices.Clone(seek(t, r, 55*time.Second).Events)
	seek(t, r, r.Length())
	again := seek(t, r, 55*time.Second).Events
	if n := len(again) - 1; n < 1000 || again[0] != all[0] || !slices.Equal(again[1:], all[len(all)-n:]) {
		t.Errorf("of %d events, %d came again", len(all), len(again))
	}
}

func TestAReplayThatIsMovedIntoAnOutageShowsTheLastPicture(t *testing.T) {
	var file bytes.Buffer
	n := start(t, glider)
	options := over(netcode.Link{Lag: 200 * ms})
	options.Record = &file
	p := n.Join(options)
	n.Run(30 * time.Second)
	outage(t, n, p, 30*time.Second)
	n.Run(10 * time.Second)
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	r := open(t, file.Bytes(), netcode.Settings{})
	for position := 31 * time.Second; position < 68*time.Second; position += 190 * ms { // through the new welcome
		if position > 33*time.Second && position < 58*time.Second {
			position += 5 * time.Second
		}
		for _, from := range []time.Duration{0, r.Length()} {
			seek(t, r, from)
			if f := seek(t, r, position); len(f.Entities) != 2 || f.Get(1).X < glide(29*time.Second) {
				t.Fatalf("from %v to %v: %+v", from, position, f)
			}
		}
	}
}

// BenchmarkStepBack steps back through the last keyframe period of an hour with 100 moving
// entities and 20 events a second, and reports the slowest step too.
func BenchmarkStepBack(b *testing.B) {
	r := open(b, recordCrowd(b, 100, 20, time.Hour), netcode.Settings{})
	seek(b, r, r.Length())
	var slowest time.Duration
	for b.Loop() {
		began := time.Now()
		seek(b, r, r.Position()-500*ms)
		slowest = max(slowest, time.Since(began))
	}
	b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
}
