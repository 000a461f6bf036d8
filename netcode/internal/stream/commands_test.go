package stream

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

func add(t *testing.T, c *Commands, name string, request *Request) {
	t.Helper()
	if err := c.Add(0, wire.Payload{Type: name}, request); err != nil {
		t.Fatal(err)
	}
}

// expectSent sends all that may go. A withdrawn request shows as "-".
func expectSent(t *testing.T, c *Commands, want string) {
	t.Helper()
	got := ""
	for b := c.Next(0); b != nil; b = c.Next(0) {
		m, _ := wire.ParseMessage(b)
		got += (m.Command.Type + "-")[:1]
	}
	if got != want {
		t.Errorf("sent %q, want %q", got, want)
	}
}

func connected() *Commands {
	c := NewCommands(Token{})
	c.Connect(0, false)
	return c
}

func TestAResumeSendsWhatTheHostLacks(t *testing.T) {
	c, request := connected(), NewRequest()
	add(t, c, "a", nil)
	add(t, c, "b", nil)
	add(t, c, "c", request)
	expectSent(t, c, "abc")
	c.Ack(1)
	add(t, c, "d", nil)
	c.Connect(2, true)
	expectSent(t, c, "cd")
	if c.Answer(3, "done", nil); request.Answer != "done" {
		t.Errorf("the request has %v, %v", request.Answer, request.Err)
	}
}

func TestANewSeatGetsNothingThatTheOldOneMayHaveRun(t *testing.T) {
	c, sent, unsent := connected(), NewRequest(), NewRequest()
	add(t, c, "a", sent)
	expectSent(t, c, "a")
	add(t, c, "b", unsent)
	c.Connect(0, false)
	expectSent(t, c, "b")
	if c.Answer(1, "done", nil); !errors.Is(sent.Err, ErrUnanswered) || unsent.Answer != "done" {
		t.Errorf("the requests have %v and %v", sent.Err, unsent.Answer)
	}
}

func TestACancelledRequestSaysWhetherItMayHaveRun(t *testing.T) {
	c, sent, unsent := connected(), NewRequest(), NewRequest()
	add(t, c, "a", sent)
	expectSent(t, c, "a")
	add(t, c, "b", unsent)
	add(t, c, "c", nil)
	c.Cancel(unsent, context.Canceled)
	c.Cancel(unsent, context.Canceled)
	expectSent(t, c, "-c")
	c.End(context.Canceled)
	if !errors.Is(sent.Err, ErrUnanswered) || !errors.Is(unsent.Err, ErrNotRun) || !errors.Is(unsent.Err, context.Canceled) {
		t.Errorf("the errors are %v and %v", sent.Err, unsent.Err)
	}
}

func TestAGapFailsOnlyTheRequestsThatTheHostHasTaken(t *testing.T) {
	c, taken, underWay := connected(), NewRequest(), NewRequest()
	add(t, c, "a", taken)
	add(t, c, "b", underWay)
	expectSent(t, c, "ab")
	c.Ack(1)
	if c.Missed(); !errors.Is(taken.Err, ErrUnanswered) || underWay.Err != nil {
		t.Errorf("the errors are %v and %v", taken.Err, underWay.Err)
	}
}

func TestATokenCarriesUnconfirmedCommandsButNoRequest(t *testing.T) {
	c := connected()
	add(t, c, "a", nil)
	add(t, c, "b", NewRequest())
	add(t, c, "c", nil)
	saved := Token{Secret: "SEAT", Events: new(int64(7))}
	c.Save(&saved)
	token, err := ParseToken(saved.String())
	if err != nil || !reflect.DeepEqual(token, saved) {
		t.Fatalf("%s gives %+v, %v", saved, token, err)
	}
	for taken, want := range map[int64]string{0: "a-cd", 1: "-cd", 9: "d"} {
		next := NewCommands(token)
		add(t, next, "d", nil)
		next.Connect(taken, true)
		expectSent(t, next, want)
	}
}

func TestABacklogIsBoundedAndPaced(t *testing.T) {
	c, now := connected(), time.Duration(0)
	for c.Add(now, wire.Payload{}, nil) == nil {
		now += wire.CommandEvery
	}
	if len(c.waiting) != maxCommands || now < wire.SeatWaits {
		t.Fatalf("%d wait after %v", len(c.waiting), now)
	}
	expectSent(t, c, strings.Repeat("-", wire.CommandBurst))
}

func FuzzToken(f *testing.F) {
	f.Add("SEAT")
	f.Add("SEAT.4.2.eyJjb21tYW5kIjp7fX0")
	f.Fuzz(func(t *testing.T, text string) {
		token, err := ParseToken(text)
		if again, _ := ParseToken(token.String()); err == nil && !reflect.DeepEqual(again, token) {
			t.Errorf("%+v becomes %+v", token, again)
		}
	})
}
