package lobby

import (
	"bytes"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/server/replicate"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// These tests play clients that our own client would never be.

// drift is a World of entities that move right. It keeps each fresh input.
type drift struct {
	room   *room.Room
	inputs []int32
	noise  *rand.Rand // if set, entities jump about, which no code can compress
}

func (d *drift) Join(*room.Seat)                           {}
func (d *drift) Away(*room.Seat)                           {}
func (d *drift) Back(*room.Seat)                           {}
func (d *drift) Leave(*room.Seat)                          {}
func (d *drift) Dismiss(*room.Seat)                        {}
func (d *drift) Tick()                                     {}
func (d *drift) Close()                                    {}
func (d *drift) Sent()                                     {}
func (d *drift) Checkpoint() func() *checkpoint.Checkpoint { return nil }
func (d *drift) Drain()                                    {}
func (d *drift) Owners([]uint16)                           {}
func (d *drift) Withhold([]bool)                           {}
func (d *drift) Viewer(*room.Seat) replicate.Viewer        { return d }
func (d *drift) Hide(snapshot.Set)                         {}
func (d *drift) Importance(int) float64                    { return math.NaN() }

func (d *drift) Capture(slot int, fields []int32) {
	fields[0] = int32(wire.TickAt(d.room.Time())) * int32(slot) / 7
	if d.noise != nil {
		fields[0] = d.noise.Int32()
	}
}

func (*drift) Missed(*room.Seat) {}
func (d *drift) Command(seat *room.Seat, _ wire.Payload, _ room.Request) error {
	d.room.Screen(seat, new(room.Shown))
	return nil
}

func (d *drift) Input(_ *room.Seat, input []int32, fresh, _ bool) {
	if fresh {
		d.inputs = append(d.inputs, input[0])
	}
}

// hangingClock stops its loops, and so the rooms, for good once hung is set.
type hangingClock struct {
	clock.Fake
	hung bool
}

func (c *hangingClock) Loop(step clock.Step) {
	c.Fake.Loop(func(now time.Duration) (time.Duration, bool) {
		if c.hung {
			return 0, false
		}
		return step(now)
	})
}

type rig struct {
	*Lobby
	clock hangingClock
	world drift
	log   bytes.Buffer
}

func newRig(entities int, password string) *rig {
	r := &rig{}
	r.Lobby = New(Config{
		Game: room.Game{
			Rate: 60, Budget: 256_000, Clock: &r.clock,
			Entity: []wire.Field{{Blend: wire.Linear}}, Input: []wire.Field{{Min: -100, Max: 100}},
			NewWorld: func(in *room.Room) room.World {
				r.world.room = in
				for range entities {
					in.Slots.Take(0)
				}
				return &r.world
			},
		},
		Rooms: 1, MaxPlayers: 64, Password: password, MaxConnections: 100, MaxPerAddress: 3,
		Logger: slog.New(slog.NewTextHandler(&r.log, nil)),
	})
	return r
}

// guest is the far end of a link, which sees at once all that it is sent.
type guest struct {
	link.Nowhere
	link.Receiver
	welcome   *wire.Welcome
	bye       *wire.Refusal
	closed    bool
	newest    wire.Part
	snapshots int
	bytes     int // of datagrams
	onPart    func(wire.Part)
	buffer    []byte
}

func (g *guest) Close() { g.closed = true }

func (g *guest) SendDatagram(b []byte) {
	var err error
	if g.newest, _, err = wire.ParsePart(b); err != nil {
		panic(err)
	}
	g.bytes += len(b)
	if g.newest.Index == 0 {
		g.snapshots++
	}
	if g.onPart != nil {
		g.onPart(g.newest)
	}
}

func (g *guest) SendMessage(b []byte) {
	switch m, _ := wire.ParseMessage(b); {
	case m.Welcome != nil:
		g.welcome = m.Welcome
	case m.Bye != nil:
		g.bye = m.Bye
	}
}

func (g *guest) sendInput(r wire.InputPacket) {
	g.buffer = r.Append(g.buffer[:0], wire.InputFields+1)
	g.Datagram(g.buffer)
}

func (r *rig) connect(from string) (g *guest) {
	g = &guest{}
	var err error
	g.Receiver, err = r.Accept(g, link.Origin{Addr: netip.MustParseAddr(from)})
	errors.As(err, &g.bye)
	return g
}

func (r *rig) greet(from string, hello wire.Hello) *guest {
	g := r.connect(from)
	hello.Version += wire.Version
	g.Message(wire.Message{Hello: &hello}.Marshal())
	r.clock.Advance(wire.TickLength + 1)
	g.sendInput(wire.InputPacket{})
	return g
}

func (r *rig) join() *guest { return r.greet("127.0.0.1", wire.Hello{}) }

func wantBye(t *testing.T, g *guest, code wire.Code, text string) {
	t.Helper()
	if g.bye == nil || g.bye.Code != code || !strings.Contains(g.bye.Text, text) {
		t.Errorf("got the goodbye %+v; want %s, saying %q", g.bye, code, text)
	}
}

func TestBadMessagesEndInAClearRefusal(t *testing.T) {
	const hello, command = `{"hello":{"version":2}}`, `{"command":{"type":"x"}}`
	for text, messages := range map[string][]string{
		"must come first": {command},
		"and once":        {hello, hello},
		"not the JSON":    {hello, `{"command":`},
		"over the limit":  {hello, strings.Repeat(" ", wire.MaxCommand) + command},
		"too many":        append([]string{hello}, slices.Repeat([]string{command}, messageBurst)...),
	} {
		r := newRig(1, "")
		g := r.connect("127.0.0.1")
		for _, message := range messages {
			g.Message([]byte(message))
		}
		wantBye(t, g, wire.CodeProtocol, text)
		if r.clock.Advance(time.Second); !g.closed || len(r.seats)+r.Stats().Connections > 0 {
			t.Errorf("%s: %+v", text, r.Stats())
		}
	}
}

func TestOtherVersionIsToldBothNumbers(t *testing.T) {
	wantBye(t, newRig(1, "").greet("127.0.0.1", wire.Hello{Version: 1}), wire.CodeVersion, "version 2 and the player's program version 3: update the host")
	wantBye(t, newRig(1, "").greet("127.0.0.1", wire.Hello{Version: -1}), wire.CodeVersion, "update the player's program")
}

func TestUnfinishedHellosExpireAndLimitsHold(t *testing.T) {
	r := newRig(1, "")
	for _, from := range []string{"192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1", "2001:db8::1", "2001:db8::2", "2001:db8::3"} {
		r.connect(from)
	}
	wantBye(t, r.connect("192.0.2.1"), wire.CodeBusy, "one address")
	wantBye(t, r.connect("2001:db8::4"), wire.CodeBusy, "one address")
	var last *guest
	for range 94 {
		last = r.connect("127.0.0.1")
	}
	r.clock.Advance(helloTimeout + sweepEvery)
	wantBye(t, last, wire.CodeTimeout, "no hello")
	r.clock.Advance(link.Linger + sweepEvery)
	if g := r.greet("192.0.2.1", wire.Hello{}); g.welcome == nil || len(r.addresses) != 1 {
		t.Errorf("afterwards: %+v, with %v", g.bye, r.addresses)
	}
}

func TestPasswordAttemptsAreThrottledForEachAddress(t *testing.T) {
	r := newRig(1, "sesame")
	for range freeAttempts {
		wantBye(t, r.greet("192.0.2.1", wire.Hello{Password: "barley"}), wire.CodePassword, "wrong")
	}
	right := wire.Hello{Password: "sesame"}
	wantBye(t, r.greet("192.0.2.1", right), wire.CodeBusy, "wrong passwords")
	other := r.greet("192.0.2.2", right)
	wantBye(t, r.greet("192.0.2.3", wire.Hello{Token: other.welcome.Token}), wire.CodePassword, "needs a password")
	if r.clock.Advance(attemptEvery); r.greet("192.0.2.1", right).welcome == nil {
		t.Error("the throttle does not lift")
	}
}

func TestPasswordAttemptsAreThrottledForEachProxy(t *testing.T) {
	r, checked := newRig(1, "sesame"), 0
	guess := func(proxy string, user int) {
		from := link.Origin{Addr: netip.AddrFrom4([4]byte{198, 18, 0, byte(user)}), Proxy: netip.MustParseAddr(proxy)}
		_ = r.TryPassword(from, func() bool { checked++; return false })
	}
	for user := range 100 {
		guess("127.0.0.1", user)
	}
	if checked != freeProxyAttempts {
		t.Errorf("%d guesses under forged addresses were checked", checked)
	}
	for range 600 {
		guess("10.0.0.1", 200)
		r.clock.Advance(100 * time.Millisecond)
	}
	neighbour := link.Origin{Addr: netip.MustParseAddr("192.0.2.1"), Proxy: netip.MustParseAddr("10.0.0.1")}
	if err := r.TryPassword(neighbour, func() bool { return true }); err != nil {
		t.Errorf("one guesser keeps the proxy's other users out: %v", err)
	}
}

func TestAHellosPasswordMayBeComposedOrNot(t *testing.T) {
	forms := []string{"caf\u00e9", "cafe\u0301"}
	for _, hosts := range forms {
		for _, given := range forms {
			if g := newRig(1, hosts).greet("192.0.2.1", wire.Hello{Password: given}); g.welcome == nil {
				t.Errorf("%+q for %+q: %v", given, hosts, g.bye)
			}
		}
	}
}

func TestFloodOfRefusalsFillsNeitherLogNorMemory(t *testing.T) {
	r := newRig(1, "sesame")
	for i := range 3 * maxThrottled {
		_ = r.TryPassword(link.Origin{Addr: netip.AddrFrom4([4]byte{198, 18, byte(i >> 8), byte(i)})}, func() bool { return false })
	}
	r.clock.Advance(0)
	if lines := strings.Count(r.log.String(), "\n"); lines > 20 || len(r.attempts.byAddress) > maxThrottled || r.Stats().Refusals["password"] != 3*maxThrottled {
		t.Errorf("%d lines, %d addresses, %v", lines, len(r.attempts.byAddress), r.Stats().Refusals)
	}
}

func TestOnlyTheTokenResumesASeat(t *testing.T) {
	r := newRig(1, "")
	first := r.greet("192.0.2.1", wire.Hello{Name: "Ann"})
	if w := r.greet("192.0.2.1", wire.Hello{Name: "Ann", Token: "guess"}).welcome; w.Resumed || w.Player != 2 {
		t.Errorf("%+v", w)
	}
	if w := r.greet("192.0.2.9", wire.Hello{Token: first.welcome.Token}).welcome; !w.Resumed || w.Player != 1 || w.Name != "Ann" {
		t.Errorf("%+v", w)
	}
	wantBye(t, first, wire.CodeReplaced, "taken over")
}

func TestLateHelloOfAnAbandonedAttemptTakesNoSeat(t *testing.T) {
	r := newRig(1, "")
	hello := wire.Hello{Token: r.join().welcome.Token}
	abandoned := r.connect("127.0.0.1")
	r.clock.Advance(time.Second)
	current := r.greet("127.0.0.1", hello)
	hello.Version = wire.Version
	abandoned.Message(wire.Message{Hello: &hello}.Marshal())
	if r.clock.Advance(time.Second); current.closed || !abandoned.closed {
		t.Errorf("the current connection got %v, and the abandoned one %v", current.bye, abandoned.bye)
	}
}

func TestInputsAreAppliedOnceInOrderAndWithinBounds(t *testing.T) {
	r := newRig(1, "")
	g := r.join()
	rows := func(values ...int32) (rows []int32) {
		for _, v := range values {
			rows = append(rows, 0, 0, v)
		}
		return rows
	}
	g.sendInput(wire.InputPacket{First: 3, Inputs: rows(99)}) // after a gap
	g.sendInput(wire.InputPacket{First: 1, Inputs: rows(1, 2)})
	g.sendInput(wire.InputPacket{First: 1, Inputs: rows(77, 78, 3, math.MaxInt32, math.MinInt32)})
	g.sendInput(wire.InputPacket{First: 6, Inputs: []int32{0, 9, 50}}) // of another epoch
	r.clock.Advance(2*wire.TickLength + time.Millisecond)
	if len(r.world.inputs) != 2 {
		t.Errorf("two ticks applied %v", r.world.inputs)
	}
	if r.clock.Advance(time.Second); !slices.Equal(r.world.inputs, []int32{1, 2, 3, 100, -100, 0}) {
		t.Errorf("applied %v", r.world.inputs)
	}
}

func TestClientThatAcksNothingRealIsDropped(t *testing.T) {
	r := newRig(1, "")
	g := r.join()
	for range 6 * wire.TickRate {
		g.sendInput(wire.InputPacket{Ack: g.newest.Packet + 5, AckBits: math.MaxUint32})
		r.clock.Advance(wire.TickLength)
	}
	wantBye(t, g, wire.CodeTimeout, "nothing was heard")
	if g.newest.Packet > 90 { // a second's worth, and then a few a second
		t.Errorf("%d snapshots were pushed into its stream", g.newest.Packet)
	}
}

func TestSlowReaderGetsRecentSnapshotsNotABacklog(t *testing.T) {
	r := newRig(1, "")
	g := r.join()
	var backlog []wire.Part
	g.onPart = func(p wire.Part) { backlog = append(backlog, p) }
	var oldest time.Duration
	skipped := 0
	for i := range 300 { // it reads ten a second
		r.clock.Advance(100 * time.Millisecond)
		if len(backlog) == 0 {
			continue
		}
		part := backlog[0]
		backlog = backlog[1:]
		g.sendInput(wire.InputPacket{Ack: part.Packet, AckBits: 1})
		if skipped += int(part.Skipped); i > 100 {
			oldest = max(oldest, r.clock.Now()-wire.TickTime(int64(part.Tick)))
		}
	}
	if oldest > time.Second || skipped < 1400 {
		t.Errorf("it read snapshots up to %v old, and was told of %d skipped", oldest, skipped)
	}
}

func TestClientFarBehindIsSentLessUntilItCatchesUp(t *testing.T) {
	r := newRig(300, "")
	g := r.connect("127.0.0.1")
	g.Message([]byte(`{"hello":{"version":2}}`))
	g.sendInput(wire.InputPacket{})
	second := func() int {
		before := g.snapshots
		r.clock.Advance(time.Second)
		return g.snapshots - before
	}
	second()
	behind := second()
	g.onPart = func(p wire.Part) { g.sendInput(wire.InputPacket{Ack: p.Packet, AckBits: 1}) }
	second()
	if caughtUp := second(); behind < 5 || behind > 7 || caughtUp != 60 {
		t.Errorf("%d snapshots a second while behind, then %d", behind, caughtUp)
	}
}

func TestHungRoomKeepsNoConnections(t *testing.T) {
	r := newRig(1, "")
	token := r.join().welcome.Token
	r.clock.hung = true
	var last *guest
	for range 20 {
		last = r.greet("127.0.0.1", wire.Hello{Token: token})
		r.clock.Advance(2 * helloTimeout)
	}
	wantBye(t, last, wire.CodeTimeout, "does not answer")
	if stats := r.Stats(); stats.Connections > 0 || stats.Rooms[0].Overdue < time.Minute {
		t.Errorf("%+v", stats)
	}
}

func TestFullWorldArrivesInPartsWithinTheBudget(t *testing.T) {
	r := newRig(wire.MaxEntities, "")
	r.world.noise = rand.New(rand.NewPCG(1, 2))
	g := r.join()
	g.onPart = func(p wire.Part) { g.sendInput(wire.InputPacket{Ack: p.Packet, AckBits: 1}) }
	r.clock.Advance(time.Second / 10) // in which it spends its saved credit too
	g.bytes = 0
	r.clock.Advance(time.Second / 2)
	if perSecond := g.bytes * 2; perSecond > r.Budget || perSecond < r.Budget*9/10 {
		t.Errorf("%d bytes a second for a budget of %d", perSecond, r.Budget)
	}
	if _, free := r.world.room.Slots.Take(0); free || g.newest.Parts < 2 || int(g.newest.First)+int(g.newest.Count) != wire.MaxEntities {
		t.Errorf("the last part is %+v", g.newest)
	}
}

// FuzzClient sends lines as messages if they start with a brace, and else as datagrams.
func FuzzClient(f *testing.F) {
	packet := (&wire.InputPacket{Ack: 1, AckBits: 1, First: 1, Inputs: []int32{5, 0, 1}}).Append(nil, 3)
	f.Add([]byte(`{"hello":{"version":2,"name":"A","room":"1","keyframes":true}}` + "\n" + string(packet) + "\n" + string(packet) + "\n" +
		`{"command":{"type":"x","value":{},"seen":-5}}` + "\n" + `{"bye":{"code":"quit"}}`))
	f.Fuzz(func(t *testing.T, script []byte) {
		r := newRig(3, "")
		g := r.connect("127.0.0.1")
		for line := range bytes.SplitSeq(script, []byte("\n")) {
			if bytes.HasPrefix(line, []byte("{")) {
				g.Message(line)
			} else {
				g.Datagram(line)
			}
			r.clock.Advance(wire.TickLength + 1)
		}
		if r.join().welcome == nil || strings.Contains(r.log.String(), "room crashed") {
			t.Error(r.log.String())
		}
	})
}

// steadyTicks returns a function that runs a tick of 300 entities for 8 clients, whose acks vary.
func steadyTicks() func() {
	r := newRig(300, "")
	var guests []*guest
	for range 8 {
		guests = append(guests, r.join())
	}
	step := func() {
		for i, g := range guests {
			g.sendInput(wire.InputPacket{Ack: g.newest.Packet - uint16(i%2), AckBits: math.MaxUint32})
		}
		r.clock.Advance(wire.TickLength)
	}
	for range 100 {
		step()
	}
	return step
}

func TestASteadyTickDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(100, steadyTicks()); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkTick(b *testing.B) {
	step := steadyTicks()
	b.ReportAllocs()
	for b.Loop() {
		step()
	}
}
