package simtest

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

// shop answers a note by its text. It keeps the replies of those that say "later".
type shop struct {
	room  *room
	ran   []string
	later []netcode.Reply
}

func (s *shop) rules(r *room) rules {
	made := glider(r)
	s.room = r
	made.Request = func(_ *seat, request any, reply netcode.Reply) {
		order := request.(note)
		switch s.ran = append(s.ran, order.Text); order.Text {
		case "later":
			s.later = append(s.later, reply)
		case "too dear":
			reply(nil, errors.New("you lack\nthe gold"))
		case "nothing":
			reply(nil, nil)
		default:
			reply(score{order.N}, nil)
			reply(score{-1}, nil)
		}
	}
	return made
}

func TestARequestGetsItsAnswerOrTheRulesReason(t *testing.T) {
	n := start(t, new(shop).rules)
	p := n.Join(over(netcode.Link{Lag: 50 * ms, Loss: 0.1}))
	if got, err := nettest.Call[score](n, p, note{N: 7}); got != (score{7}) || err != nil { // before there is a seat
		t.Errorf("%v, %v", got, err)
	}
	if got, err := nettest.Call[score](n, p, note{Text: "nothing"}); got != (score{}) || err != nil {
		t.Errorf("%v, %v", got, err)
	}
	if _, err := nettest.Call[score](n, p, note{Text: "too dear"}); !errors.Is(err, netcode.ErrRefused) || err.Error() != "you lack the gold" {
		t.Error(err)
	}
	if _, err := nettest.Call[news](n, p, note{}); !errors.Is(err, netcode.ErrUnanswered) || !strings.Contains(err.Error(), "score") {
		t.Error(err)
	}
	if _, err := nettest.Call[score](n, p, news{}); !errors.Is(err, netcode.ErrNotRun) {
		t.Error(err)
	}
	if n.Run(time.Second); len(p.Events) > 0 {
		t.Errorf("the answers came as the events %v", p.Events)
	}
}

func TestAnAnswerThatIsPostedLaterOutlastsAnOutage(t *testing.T) {
	var s shop
	n := start(t, s.rules)
	p := join(t, n, netcode.Link{Lag: 50 * ms})
	pending := netcode.Ask[score](p.Client, note{Text: "later"})
	n.Run(75 * ms) // it has run, and the client does not know
	outage(t, n, p, 8*time.Second)
	if err := s.room.Post(func() { s.later[0](score{3}, nil) }); err != nil || pending.Ready() {
		t.Fatal(err, pending.Ready())
	}
	n.Run(6 * time.Second)
	pending.Cancel()
	if got, err := pending.Result(); got != (score{3}) || err != nil || len(s.ran) != 1 {
		t.Errorf("%v, %v; the rule ran %d times", got, err, len(s.ran))
	}
}

func TestAFailedRequestSaysWhetherItMayHaveRun(t *testing.T) {
	var s shop
	n := start(t, s.rules)
	p := join(t, n, netcode.Link{})
	if _, err := nettest.Call[score](n, p, note{Text: "later"}); !errors.Is(err, netcode.ErrUnanswered) {
		t.Error(err)
	}
	outage(t, n, p, 3*time.Second)
	ctx, cancel := context.WithTimeout(t.Context(), ms) // in real time, while simulated time stands still
	defer cancel()
	if _, err := netcode.Call[score](ctx, p.Client, note{Text: "given up"}); !errors.Is(err, netcode.ErrNotRun) || !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	last := netcode.Ask[score](p.Client, note{Text: "later"})
	n.Run(6 * time.Second)
	s.room.End("closing time")
	n.Run(time.Second)
	last.Cancel()
	if _, err := last.Result(); !errors.Is(err, netcode.ErrUnanswered) || !errors.Is(err, netcode.ErrEnded) || !slices.Equal(s.ran, []string{"later", "later"}) {
		t.Errorf("%v; the rule ran for %q", err, s.ran)
	}
}

func TestAHostWithoutTheRuleSaysSo(t *testing.T) {
	n := start(t, glider)
	_, err := nettest.Call[score](n, join(t, n, netcode.Link{}), note{})
	if !errors.Is(err, netcode.ErrUnsupported) || !errors.Is(err, netcode.ErrNotRun) {
		t.Error(err)
	}
}

func TestASavedTokenReclaimsTheSeatUntilItExpires(t *testing.T) {
	missed := 0
	n := startWith(t, with(func(r *room, rules *rules) {
		rules.Command = func(*seat, any) { r.Emit(news{}) }
		rules.Missed = func(*seat) { missed++ }
	}), netcode.ServerOptions{AlwaysOn: true})
	p := join(t, n, netcode.Link{})
	old, avatar := p.Token(), p.Last.Own
	if err := p.Send(note{}); err != nil {
		t.Fatal(err)
	}
	crashAndReturn := func(after time.Duration) (dropped int) {
		n.Run(time.Second)
		p.Freeze(time.Hour)
		n.Run(after)
		p = n.Join(netcode.ClientOptions{Token: old})
		p.OnFrame = func(f frame) { dropped += f.EventsDropped }
		n.Run(time.Second)
		return dropped
	}
	if dropped := crashAndReturn(20 * time.Second); !p.Seat().Resumed || p.Seat().Lost != 0 || p.Last.Own != avatar || dropped != 1 || missed != 1 {
		t.Errorf("%+v with avatar %d; %d events dropped, and the rules heard of it %d times", p.Seat(), p.Last.Own, dropped, missed)
	}
	if crashAndReturn(time.Minute); p.Seat().Resumed || p.Seat().Lost != 1 || p.Last.State != netcode.Playing {
		t.Errorf("after a minute: %+v, %v", p.Seat(), p.Last.State)
	}
	if _, err := n.Server.Join(netcode.ClientOptions{Token: old + ".?"}); err == nil || !strings.Contains(err.Error(), "ClientOptions.Token") {
		t.Error(err)
	}
}

func TestARecordingOfAPrivateRoomLacksItsCode(t *testing.T) {
	n := start(t, with(func(r *room, _ *rules) { r.Publish(stage{"join " + r.Name()}) }))
	code, err := n.Server.OpenRoom(netcode.RoomOptions{Private: true})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	p := n.Join(netcode.ClientOptions{Room: code, Record: &file})
	n.Run(2 * time.Second)
	replay, err := netcode.NewReplay(game, bytes.NewReader(file.Bytes()), netcode.Settings{})
	if err != nil || !strings.Contains(replay.Warning().Error(), "still being written") {
		t.Fatal(err, replay.Warning())
	}
	if bytes.Contains(file.Bytes(), []byte(code)) || !bytes.Contains(file.Bytes(), []byte("join *")) || p.Events[0] != (stage{"join " + code}) {
		t.Errorf("the player got %v, and the file is %q", p.Events, file.Bytes())
	}
}
