package chat

import (
	"errors"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/scenes/scene"
)

// writer is player 1, with a host that the test plays.
type writer struct {
	Outbox
	room session.News
	time time.Duration
	sent []scene.Say
}

func (w *writer) run(d time.Duration, live bool) {
	for end := w.time + d; w.time < end; {
		w.time += 50 * time.Millisecond
		w.Update(&w.room, 1, w.time, live, func(command any) error {
			w.sent = append(w.sent, command.(scene.Say))
			return nil
		})
	}
}

func (w *writer) echo(say scene.Say) {
	w.room.Log = append(w.room.Log, session.LogLine{Line: scene.Line{Player: 1, Name: "Ann", Text: say.Text, Ref: say.Ref}, Time: w.time})
	w.run(100*time.Millisecond, true)
}

func TestLinesWaitOutAnOutageAndKeepTheirOrder(t *testing.T) {
	var w writer
	if err := errors.Join(w.Add("one"), w.Add("two")); err != nil {
		t.Fatal(err)
	}
	one, two := w.Lines[0].Say, w.Lines[1].Say
	w.run(2*time.Second, true)
	w.run(30*time.Second, false)
	w.run(time.Second, true)
	if w.Lines[0].Failed {
		t.Error("the outage counted against the line")
	}
	w.echo(one)
	w.echo(two)
	if !slices.Equal(w.sent, []scene.Say{one, two}) || len(w.Lines) > 0 {
		t.Errorf("sent %v, and kept %v", w.sent, w.Lines)
	}
}

func TestALineThatDoesNotComeBackIsMarkedUntilItDoes(t *testing.T) {
	var w writer
	if err := w.Add("hello"); err != nil {
		t.Fatal(err)
	}
	w.run(patience+time.Second, true)
	if len(w.sent) != 1 || !w.Lines[0].Failed {
		t.Fatalf("sent %v, and kept %v", w.sent, w.Lines)
	}
	if w.echo(w.sent[0]); len(w.Lines) > 0 {
		t.Errorf("kept %v", w.Lines)
	}
}

func TestLinesPastTheLimitsAreRefused(t *testing.T) {
	var w writer
	for range burst {
		if err := w.Add("hi"); err != nil {
			t.Fatal(err)
		}
	}
	w.run(time.Minute, false)
	if err := w.Add("hi"); !errors.Is(err, ErrTooFast) {
		t.Errorf("with a burst on its way: %v", err)
	}
	for _, say := range w.sent {
		w.echo(say)
	}
	if err := w.Add("hi"); !errors.Is(err, ErrTooFast) {
		t.Errorf("after a burst: %v", err)
	}
	w.run(every, true)
	if err := w.Add("hi"); err != nil {
		t.Errorf("after a pause: %v", err)
	}
}
