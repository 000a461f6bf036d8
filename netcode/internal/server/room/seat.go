package room

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"example.com/hindsight/netcode/internal/server/replicate"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/wire"
)

// ackTimeout is how long a client may ack nothing before its seat counts as away.
// It is acks that count, so a client that talks but never reads goes too.
const ackTimeout = 5 * time.Second

// Terms is what the lobby has settled about a seat. It does not change.
type Terms struct {
	WantedName string
	Spectator  bool
	Account    string
	Yields     bool
}

// Admission is who sits in a seat. A restored seat has none until its player is back.
type Admission struct {
	Identity any
	Local    bool
}

// Seat is a player's or spectator's place in a room. A player's outlives a connection.
// All but the Terms belongs to the room's goroutine.
type Seat struct {
	Terms
	Admission

	ID     int // 0 until the room has let it in
	Name   string
	Avatar uint16
	// Token resumes the seat.
	Token string
	// Behind says that the command being handled was given in an earlier epoch.
	Behind bool

	gone       bool          // released, or to be released in the next tick
	kicked     *wire.Refusal // why, if by Kick
	hasToken   bool          // the client has shown that it got its welcome
	ackedAt    time.Duration // when it last acked a new packet
	awaySince  time.Duration
	saved      bool          // it is from a saved game, and its player has not been back
	declined   bool          // to be the heir, or failed as one
	renderTime time.Duration // of the input or command being handled
	sender     stream.Sender

	// These three are nil while the player is away.
	conn   *Connection
	stream *replicate.Stream
	inputs *inputQueue
}

// Away reports whether the seat has no connection.
func (s *Seat) Away() bool { return s.conn == nil }

// RTT is the smoothed round-trip time, or 0.
func (s *Seat) RTT() time.Duration {
	if s.Away() {
		return 0
	}
	return s.stream.RTT()
}

// Addr is where the seat's connection comes from, if it has one with an address.
func (s *Seat) Addr() netip.Addr {
	if s.Away() {
		return netip.Addr{}
	}
	return s.conn.Origin.Addr
}

// Kick ends a seat's connection now, and the seat by the next tick.
func (r *Room) Kick(seat *Seat, reason string) {
	reason = cmp.Or(wire.CleanText(reason, wire.MaxReason), "you were removed from the game")
	seat.gone, seat.kicked = true, &wire.Refusal{Code: wire.CodeKicked, Text: reason}
	if !seat.Away() {
		seat.stream.Flush()
		seat.conn.End(seat.kicked)
	}
}

// arrive puts a connection in its new seat or back in its old one, if it may still come.
func (r *Room) arrive(c *Connection, now time.Duration) {
	seat := c.Seat
	resumed := seat.ID != 0
	switch {
	case seat.gone:
		c.End(cmp.Or(seat.kicked, wire.Refuse(wire.CodeTimeout, "the seat has just been given up")))
	case r.succession.leaving:
		c.End(HandedOver)
	case resumed && r.ending != nil:
		c.End(r.ending)
	case resumed:
		if !seat.Away() {
			r.hold(seat, now) // the lobby has ended the old connection
		}
		r.connect(c, true, now)
	case r.ending != nil:
		r.owner.Tell(Declined{seat, r.ending})
	case r.locked.Load() && !seat.Spectator:
		r.owner.Tell(Declined{seat, wire.Refuse(wire.CodeLocked, "room %s is locked", r.Name)})
	default:
		seat.ID = r.freeID(seat.Spectator)
		seat.Name = uniqueName(seat.WantedName, seat.ID, r.seats)
		r.seats = append(r.seats, seat)
		r.connect(c, false, now)
	}
}

// connect welcomes a connection and tells the rules. If they kick it, it is sent nothing
// but the reason.
func (r *Room) connect(c *Connection, resumed bool, now time.Duration) {
	seat := c.Seat
	seat.conn, seat.ackedAt, seat.Token, seat.saved = c, now, c.Token, false
	if c.Admitted != nil {
		seat.Admission = *c.Admitted
	}
	seat.inputs = newInputQueue(r.game.Input, r.game.Ticks)
	seat.stream = replicate.NewStream(replicate.StreamConfig{
		Link: c.Link, Batch: &r.batch, Rate: r.game.Rate, Budget: r.game.Budget,
		Keyframes: c.Keyframes,
	})

	welcome := &wire.Welcome{
		Version: wire.Version, Player: seat.ID, Name: seat.Name, Room: r.Name,
		Token: c.Token, Resumed: resumed, Spectator: seat.Spectator,
		Rate: r.game.Rate, Seq: r.seq, Tick: r.tick, Entity: r.game.Entity, Input: r.game.Input,
		TickRate: r.game.Ticks, Idle: r.game.Idle, Private: r.Private,
		Events: r.game.Events, Commands: r.game.Commands, Term: r.succession.term, Rewound: r.Rewound(),
	}
	welcome.Position, welcome.Taken = seat.sender.Connect(c.Received, r.tick, r.source.State())

	if resumed {
		r.owner.Log("came back", seat)
		r.world.Back(seat)
	} else {
		r.owner.Log("joined", seat)
		r.world.Join(seat)
	}

	if seat.gone {
		c.End(seat.kicked)
		return
	}
	seat.sender.Sync(r.source.Synced())
	seat.stream.SendNow(wire.Message{Welcome: welcome}.Marshal())
	seat.stream.Carry(&seat.sender)
	r.greetAsHost(seat)
}

// freeID returns the lowest id that no seat has. Spectators' lie above all players'.
func (r *Room) freeID(spectator bool) int {
	id := 1
	if spectator {
		id += r.MaxPlayers
	}
	for slices.ContainsFunc(r.seats, func(s *Seat) bool { return s.ID == id }) {
		id++
	}
	return id
}

// uniqueName cleans the name that player id asks for, and numbers it if it is taken.
func uniqueName(wanted string, id int, seats []*Seat) string {
	base := cmp.Or(wire.CleanText(wanted, wire.MaxName), fmt.Sprint("Player ", id))
	name := base
	holds := func(s *Seat) bool { // a saved game's guests are about to leave
		return strings.EqualFold(s.Name, name) && (!s.saved || s.Account != "")
	}
	for n := 2; slices.ContainsFunc(seats, holds); n++ {
		suffix := fmt.Sprintf(" (%d)", n)
		name = wire.CleanText(base, wire.MaxName-len(suffix)) + suffix
	}
	return name
}

// serveSeats applies one input for each connected seat, and times out the silent and the absent.
func (r *Room) serveSeats(now time.Duration) {
	for i := 0; i < len(r.seats) && r.ending == nil; {
		seat := r.seats[i]
		switch {
		case seat.gone || seat.Away() && now-seat.awaySince >= r.patienceWith(seat):
			r.release(seat)
		case seat.Away():
		case now-seat.ackedAt >= ackTimeout:
			why := wire.Refuse(wire.CodeTimeout, "nothing was heard of this client for %v", ackTimeout)
			seat.conn.End(why)
			r.disconnect(seat, why, now)
		default:
			r.applyInput(seat)
			if seat.sender.TakeMissed() {
				r.world.Missed(seat)
			}
		}
		if i < len(r.seats) && r.seats[i] == seat { // or else it was released
			i++
		}
	}
}

// patienceWith returns how long a seat is held. A private room waits longer for its owner,
// but not once it is locked for a match, nor during a drain. A saved game waits for each account
// until a newcomer needs the seat.
func (r *Room) patienceWith(seat *Seat) time.Duration {
	switch {
	case seat.saved && seat.Account != "" && !r.draining:
		return math.MaxInt64
	case seat.saved:
		return 0
	}
	isRemotePlayer := func(s *Seat) bool { return !s.Spectator && !s.Local }
	if r.Private && !r.locked.Load() && !r.draining && slices.Index(r.seats, seat) == slices.IndexFunc(r.seats, isRemotePlayer) {
		return wire.OwnerSeatWaits
	}
	return wire.SeatWaits
}

// Resumable reports whether a seat is held after its connection has ended for that reason.
func Resumable(why *wire.Refusal) bool { return why == nil || why.Code == wire.CodeTimeout }

// disconnect holds or releases a seat whose connection has ended.
func (r *Room) disconnect(seat *Seat, why *wire.Refusal, now time.Duration) {
	if Resumable(why) && seat.hasToken && !seat.Spectator {
		r.hold(seat, now)
	} else {
		r.release(seat)
	}
}

// hold leaves a seat waiting for its player.
func (r *Room) hold(seat *Seat, now time.Duration) {
	r.owner.Log("went away", seat)
	seat.conn, seat.stream, seat.inputs, seat.awaySince = nil, nil, nil, now
	seat.sender.Disconnect()
	r.missHeir(seat, now)
	r.world.Away(seat)
}

// release gives up a seat, if the room still has it.
func (r *Room) release(seat *Seat) {
	i := slices.Index(r.seats, seat)
	if i < 0 {
		return
	}
	seat.gone, seat.sender = true, stream.Sender{} // the rules may keep the seat, but not its messages
	r.seats = slices.Delete(r.seats, i, i+1)
	defer r.owner.Tell(Released{seat, seat.kicked}) // after the rules, even if they panic
	r.owner.Log("left", seat)
	r.world.Leave(seat)
}
