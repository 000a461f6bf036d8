package lobby

import (
	"context"
	"log/slog"
	"net/netip"
	"sync"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// joinAndDrop leaves a waiting seat behind, and returns its token.
func (r *rig) joinAndDrop(t *testing.T, from string) string {
	t.Helper()
	g := r.greet(from, wire.Hello{})
	if g.welcome == nil {
		t.Fatalf("refused: %v", g.bye)
	}
	g.Closed(nil)
	r.clock.Advance(100 * time.Millisecond)
	return g.welcome.Token
}

func TestWaitingSeatsCountAgainstTheirAddress(t *testing.T) {
	r := newRig(1, "")
	other := r.joinAndDrop(t, "192.0.2.2")
	for range 100 {
		r.joinAndDrop(t, "192.0.2.1")
	}
	if players := r.Stats().Rooms[0].Players; players != r.MaxPerAddress+1 {
		t.Errorf("%d seats are taken", players)
	}
	if w := r.greet("192.0.2.2", wire.Hello{Token: other}).welcome; !w.Resumed {
		t.Error("another address has lost its seat")
	}
}

func TestWaitingSeatsYieldToANewcomer(t *testing.T) {
	r := newRig(1, "")
	r.rooms["1"].MaxPlayers = 3
	reloading := r.joinAndDrop(t, "192.0.2.2")
	r.joinAndDrop(t, "192.0.2.1")
	r.joinAndDrop(t, "192.0.2.1")

	if w := r.greet("192.0.2.3", wire.Hello{}).welcome; w == nil || w.Player != 2 {
		t.Fatalf("the newcomer got %+v, not the oldest seat of the address that has most", w)
	}
	wantBye(t, r.greet("192.0.2.4", wire.Hello{}), wire.CodeFull, "full") // the other two may be reloading
	if w := r.greet("192.0.2.2", wire.Hello{Token: reloading}).welcome; !w.Resumed {
		t.Errorf("%+v", w)
	}
	r.clock.Advance(reloadGrace - 50*time.Millisecond)
	if w := r.greet("192.0.2.4", wire.Hello{}).welcome; w == nil || w.Player != 3 {
		t.Errorf("the newcomer got %+v", w)
	}
}

func TestLockedRoomKeepsItsWaitingSeats(t *testing.T) {
	r := newRig(1, "")
	r.rooms["1"].MaxPlayers = 1
	token := r.joinAndDrop(t, "192.0.2.1")
	r.world.room.SetLocked(true)
	r.clock.Advance(2 * reloadGrace)
	wantBye(t, r.greet("192.0.2.2", wire.Hello{Room: "1"}), wire.CodeLocked, "locked")
	if w := r.greet("192.0.2.1", wire.Hello{Token: token}).welcome; w == nil || !w.Resumed {
		t.Errorf("%+v", w)
	}
}

func TestConnectionsWithoutAHelloKeepNobodyOut(t *testing.T) {
	r := newRig(1, "")
	seated := r.join()
	slow := r.connect("192.0.2.1")
	for range 5 * r.MaxConnections {
		r.connect("127.0.0.1")
		r.clock.Advance(time.Millisecond)
	}
	slow.Message([]byte(`{"hello":{"version":2}}`))
	sameAddress := r.join()
	if seated.closed || slow.welcome == nil || sameAddress.welcome == nil || r.Stats().Connections > r.MaxConnections {
		t.Errorf("goodbyes: %v, %v, %v; %+v", seated.bye, slow.bye, sameAddress.bye, r.Stats())
	}
}

func TestHostFullOfPlayersIsBusy(t *testing.T) {
	r := newRig(1, "")
	r.MaxConnections = 2
	r.join()
	r.join()
	wantBye(t, r.connect("192.0.2.1"), wire.CodeBusy, "(2)")
}

func TestLingeringLinksCountAgainstTheirAddressAlone(t *testing.T) {
	r := newRig(1, "")
	accepted := 0
	for range 1000 {
		if g := r.connect("192.0.2.1"); g.bye == nil {
			accepted++
			g.Message([]byte(`{"bye":{"code":"quit"}}`))
		}
	}
	if accepted != 2*r.MaxPerAddress+spareLingering || r.greet("192.0.2.2", wire.Hello{}).welcome == nil {
		t.Errorf("%d were accepted; %+v", accepted, r.Stats())
	}
	if r.clock.Advance(link.Linger); r.greet("192.0.2.1", wire.Hello{}).welcome == nil {
		t.Error("the limit does not lift")
	}
}

// stuckHandler is a log whose reader has stopped.
type stuckHandler struct {
	slog.Handler
	released <-chan struct{}
}

func (h stuckHandler) Handle(context.Context, slog.Record) error {
	<-h.released
	return nil
}

func (stuckHandler) Enabled(context.Context, slog.Level) bool { return true }

// doorbell is a link that rings at its first message.
type doorbell struct {
	link.Nowhere
	once sync.Once
	rung chan struct{}
}

func (d *doorbell) SendMessage([]byte) { d.once.Do(func() { close(d.rung) }) }

func TestNoTickWaitsForTheLogOrTheLobby(t *testing.T) {
	released := make(chan struct{})
	defer close(released)
	l := New(Config{
		Game: room.Game{
			Rate: 60, Budget: 8000, Clock: clock.Real{},
			NewWorld: func(in *room.Room) room.World { return &drift{room: in} },
		},
		Rooms: 1, MaxPlayers: 1024, AlwaysOn: true, Logger: slog.New(stuckHandler{slog.DiscardHandler, released}),
	})
	const joins = maxQueuedLines + 50
	var bells []*doorbell
	var receivers []link.Receiver
	for range joins {
		bell := &doorbell{rung: make(chan struct{})}
		receiver, err := l.Accept(bell, link.Origin{Addr: netip.MustParseAddr("127.0.0.1")})
		if err != nil {
			t.Fatal(err)
		}
		receiver.Message([]byte(`{"hello":{"version":2}}`))
		bells, receivers = append(bells, bell), append(receivers, receiver)
	}
	for _, bell := range bells {
		<-bell.rung
	}
	if stats := l.Stats(); stats.LogLinesDropped == 0 || stats.Rooms[0].Players != joins {
		t.Errorf("%+v", stats)
	}

	l.mu.Lock()
	receivers[0].Message([]byte(`{"command":{"type":"x"}}`))
	kicked := make(chan struct{})
	in := l.rooms["1"]
	victim := in.seats[1].inRoom
	if err := in.room.Post(func(room.World) { in.room.Kick(victim, ""); close(kicked) }); err != nil {
		t.Fatal(err)
	}
	<-kicked
	for ticks := l.counters.Ticks.Load(); l.counters.Ticks.Load() < ticks+3; {
		time.Sleep(wire.TickLength)
	}
	l.mu.Unlock()
	if err := l.Close(); err != nil {
		t.Error(err)
	}
}

func TestAHookThatHangsIsGivenUpOnBeforeTheClientLosesPatience(t *testing.T) {
	r := newRig(0, "")
	g := r.connect("127.0.0.1")
	r.Admit = func(context.Context, *Request) (Login, error) {
		if r.clock.Advance(2900 * time.Millisecond); g.bye != nil {
			t.Errorf("within the hook's time came %+v", g.bye)
		}
		r.clock.Advance(1400 * time.Millisecond)
		wantBye(t, g, wire.CodeBusy, "in time")
		return Login{Identity: "too late"}, nil
	}
	g.Message(wire.Message{Hello: &wire.Hello{Version: wire.Version}}.Marshal())
	if r.clock.Advance(time.Second); g.welcome != nil || !g.closed {
		t.Errorf("the welcome is %+v, and closed is %v", g.welcome, g.closed)
	}
}
