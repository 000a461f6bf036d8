//go:build !server

package game

import (
	"slices"
	"testing"
	"time"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/sound"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// listen plays events to a soundtrack at 50 frames a second, but draws none during a
// freeze, and returns what is heard.
func listen(events []netcode.Event, freezeFrom, freezeTo time.Duration) (heard []sound.Cue) {
	var b soundtrack
	var room session.News
	for now := time.Duration(0); now < 20*time.Second; now += 20 * time.Millisecond {
		if now > freezeFrom && now < freezeTo {
			continue
		}
		frame := scene.Frame{Time: now, Player: 1}
		for len(events) > 0 && events[0].Time <= now {
			frame.Events, events = append(frame.Events, events[0]), events[1:]
		}
		room.Read(frame)
		for _, c := range b.cues(frame, &room) {
			heard = append(heard, c.cue)
		}
	}
	return heard
}

var round = []netcode.Event{
	{Time: 0, Value: scene.Board{Phase: scene.Countdown, Ends: 3000}},
	{Time: 3 * time.Second, Value: scene.Board{Phase: scene.Play, Ends: 15000}},
	{Time: 4 * time.Second, Value: scene.Effect{Kind: scene.Spark}},
	{Time: 5 * time.Second, Value: scene.Line{Player: 2, Name: "Bo", Text: "hi"}},
	{Time: 6 * time.Second, Value: scene.Line{Player: 1, Name: "Al", Text: "own words are silent"}},
	{Time: 7 * time.Second, Value: scene.Line{Text: "so are notices"}},
	{Time: 15 * time.Second, Value: scene.Board{Phase: scene.Result, Ends: 20000}},
}

func TestARoundIsHeardOnceAndInOrder(t *testing.T) {
	ticks := func(n int) []sound.Cue { return slices.Repeat([]sound.Cue{sound.Tick}, n) }
	want := slices.Concat(ticks(3), []sound.Cue{sound.Go, sound.Knock, sound.Chat}, ticks(5), []sound.Cue{sound.Win})
	if got := listen(round, 0, 0); !slices.Equal(got, want) {
		t.Errorf("heard %v, want %v", got, want)
	}
}

func TestWhatHappenedDuringAFreezeIsNotHeardAfterIt(t *testing.T) {
	if got := listen(round, 0, 16*time.Second); !slices.Equal(got, []sound.Cue{sound.Tick}) {
		t.Errorf("heard %v", got)
	}
}
