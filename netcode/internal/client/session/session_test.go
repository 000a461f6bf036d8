package session

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/client/diagnose"
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// textGame gives each Line as its JSON.
type textGame struct{ Game }

func (textGame) Bind(_, _ []wire.Field) {}

func (textGame) Decode(p wire.Payload) (any, error) {
	if p.Type != "Line" {
		return nil, schema.ErrUnknownType
	}
	return string(p.Value), nil
}

// rig is a session whose host the test plays.
type rig struct {
	*Session
	link.Nowhere
	now    time.Duration
	host   *Connection
	hellos []wire.Hello
	sent   []string // the other messages
}

func newRig(config Config) *rig {
	r := &rig{}
	config.Dial = func(c *Connection) link.Link { r.host = c; return r }
	r.Session = New(config, NewView(ViewConfig{Game: textGame{}, Monitor: diagnose.NewMonitor(&link.Meter{}, false)}))
	r.Step(0)
	return r
}

func (r *rig) SendMessage(b []byte) {
	if m, _ := wire.ParseMessage(b); m.Hello != nil {
		r.hellos = append(r.hellos, *m.Hello)
	} else {
		r.sent = append(r.sent, string(b))
	}
}

func (r *rig) run(d time.Duration) {
	for end := r.now + d; r.now < end; {
		r.now += idleStep
		r.Step(r.now)
	}
}

func (r *rig) welcome(w wire.Welcome) {
	w.Rate, w.Events, w.Commands = 20, []wire.Shape{{Name: "Line"}, {Name: "Novelty"}}, []string{"Say"}
	r.say(string(wire.Message{Welcome: &w}.Marshal()))
}

func (r *rig) say(message string) { r.host.Message(r.now, []byte(message)) }

// redial breaks the link, and returns the hello of the next.
func (r *rig) redial() wire.Hello {
	r.host.Closed(r.now, nil)
	r.run(retryAfter)
	return r.hellos[len(r.hellos)-1]
}

func TestANewcomerGivesUpOnASilentHost(t *testing.T) {
	r := newRig(Config{Host: "example.com"})
	if r.run(answerWithin - idleStep); r.state != dialing {
		t.Fatalf("the state is %d", r.state)
	}
	if r.run(idleStep); !errors.Is(r.Err(), ErrNoAnswer) || !strings.Contains(r.Err().Error(), "example.com") {
		t.Error(r.Err())
	}
}

func TestASilentSeatIsRedialledForAsLongAsItWaits(t *testing.T) {
	r := newRig(Config{})
	r.welcome(wire.Welcome{Token: "SEAT"})
	old := r.host
	r.run(wire.SeatWaits)
	old.Message(r.now, []byte(`{"bye":{"code":"kicked"}}`)) // a connection that was given up has no say
	if last := r.hellos[len(r.hellos)-1]; r.Err() != nil || len(r.hellos) < 8 || last.Token != "SEAT" {
		t.Fatalf("%d hellos, the last %+v; %v", len(r.hellos), last, r.Err())
	}
	if r.run(time.Second); !errors.Is(r.Err(), ErrLost) {
		t.Error(r.Err())
	}
}

func TestOnlyRefusalsThatMeanTryAgainAreRetried(t *testing.T) {
	for _, c := range []struct {
		code    wire.Code
		token   string
		retried bool
	}{
		{wire.CodeTimeout, "", true}, {wire.CodeBusy, "SEAT", true},
		{wire.CodeBusy, "", false}, {wire.CodeFull, "SEAT", false}, {"unknown", "SEAT", false},
	} {
		r := newRig(Config{Token: stream.Token{Secret: c.token}})
		for r.Err() == nil && r.now < time.Minute {
			r.say(fmt.Sprintf(`{"bye":{"code":%q}}`, c.code))
			r.run(retryAfter)
		}
		if len(r.hellos) > 70 != c.retried || !errors.Is(r.Err(), &wire.Refusal{Code: c.code}) {
			t.Errorf("%+v: %d hellos in %v, then %v", c, len(r.hellos), r.now, r.Err())
		}
	}
}

func TestASpectatorReturnsToTheRoomThatItWatched(t *testing.T) {
	r := newRig(Config{Hello: wire.Hello{Spectate: true}})
	r.welcome(wire.Welcome{Room: "3", Token: "EYE", Spectator: true})
	hello := r.redial()
	if r.welcome(wire.Welcome{Room: "3", Token: "NEW", Spectator: true}); hello.Room != "3" || r.SeatsLost() != 0 {
		t.Errorf("it asked for room %q, and has lost %d seats", hello.Room, r.SeatsLost())
	}
}

func TestALostSeatIsCountedAndItsStreamsStartAnew(t *testing.T) {
	r, request := newRig(Config{}), stream.NewRequest()
	r.welcome(wire.Welcome{Token: "OLD"})
	r.say("+\ne1 1\ne1 2\np1 3\nx1 4")
	if err := r.Send(r.now, wire.Payload{Type: "Say"}, request); err != nil {
		t.Fatal(err)
	}
	if hello := r.redial(); *hello.Received != 2 {
		t.Errorf("the hello has the position %d", *hello.Received)
	}
	r.welcome(wire.Welcome{Token: "NEW"})
	if r.SeatsLost() != 1 || r.Token().String() != "NEW.0.0" || len(r.sent) != 1 || !errors.Is(request.Err, stream.ErrUnanswered) {
		t.Errorf("%d seats lost, the token %s, the messages %v, and the request has %v", r.SeatsLost(), r.Token(), r.sent, request.Err)
	}
}

func TestAClientThatDrawsAcknowledgesOnlyWhatItsGameHasHad(t *testing.T) {
	r := newRig(Config{})
	r.welcome(wire.Welcome{Token: "SEAT", Position: 5})
	r.view.Frame(r.now) // without a snapshot it hands out no event
	r.say("+\ne1 1\nm3\ne1 2")
	if r.run(notDrawing - idleStep); len(r.sent) > 0 || r.Token().String() != "SEAT.5.0" {
		t.Errorf("it sent %v, and its token is %s", r.sent, r.Token())
	}
	if r.run(notDrawing); fmt.Sprint(r.sent) != `[{"ack":{"position":10}}]` {
		t.Errorf("without frames it sent %v", r.sent)
	}
	r.Quit(ErrClosed)
	if p := r.view.Frame(r.now); len(p.Events) != 2 || p.EventsDropped != 3 {
		t.Errorf("the last frame has %v, and %d dropped", p.Events, p.EventsDropped)
	}
}

func TestTheHostHearsOfEventsThatTheClientDropped(t *testing.T) {
	r := newRig(Config{})
	r.welcome(wire.Welcome{})
	for range 50 {
		r.say(`+` + "\n" + `e1 "` + strings.Repeat("x", 100_000) + `"`)
	}
	if r.run(time.Second); fmt.Sprint(r.sent) != `[{"ack":{"position":50,"missed":true}}]` {
		t.Errorf("it sent %v", r.sent)
	}
}

func TestACommandThatTheHostLacksIsAnError(t *testing.T) {
	r := newRig(Config{})
	r.welcome(wire.Welcome{})
	if err := r.Send(r.now, wire.Payload{Type: "Dance"}, nil); !errors.Is(err, stream.ErrUnsupported) || len(r.sent) > 0 {
		t.Errorf("it sent %v, with the error %v", r.sent, err)
	}
}

func TestAnAnswerOfAnUnknownTypeIsAnError(t *testing.T) {
	r, request := newRig(Config{}), stream.NewRequest()
	r.welcome(wire.Welcome{})
	if err := r.Send(r.now, wire.Payload{Type: "Say"}, request); err != nil {
		t.Fatal(err)
	}
	if r.say("+\na2,1 {}"); !errors.Is(request.Err, stream.ErrUnanswered) || !strings.Contains(request.Err.Error(), "Novelty") {
		t.Error(request.Err)
	}
}
