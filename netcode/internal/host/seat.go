package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/wire"
)

// silence is how long a client may confirm nothing before its seat counts as away.
// It is confirmations that count, so a client that talks but never reads goes too.
const silence = 5 * time.Second

var replaced = refusal(wire.CodeReplaced, "your seat was taken over from another window or device")

// Seat is a player's place in a room. It outlives a connection.
type Seat struct {
	ID     int // 0 until the room has seen it
	Name   string
	Local  bool
	Avatar uint16
	// Behind says that the command being handled was given in an earlier epoch.
	Behind bool

	room    *Room
	token   string
	gone    bool          // to be given up, or given up
	played  bool          // the client has shown that it got its token
	heard   time.Duration // when it last confirmed something
	vacated time.Duration // when it went away
	seen    time.Duration // the render time of the input or command being handled

	// These three are nil while the player is away.
	peer   *peer
	feed   *feed
	inputs *inputs
}

// Away reports whether the seat has no connection.
func (s *Seat) Away() bool { return s.peer == nil }

// Ping is the smoothed round trip, or 0.
func (s *Seat) Ping() time.Duration {
	if s.Away() {
		return 0
	}
	return s.feed.roundTrip
}

// Kick ends a seat's connection now, and the seat in the next tick.
func (r *Room) Kick(seat *Seat, reason string) {
	seat.gone = true
	if reason = wire.CleanText(reason, wire.MaxReason); reason == "" {
		reason = "you were removed from the game"
	}
	why := &wire.Refusal{Code: wire.CodeKicked, Text: reason}
	r.lobby.bar(seat.token, why)
	if !seat.Away() {
		seat.peer.end(why)
	}
}

// seat puts a connection in a new seat, or back in its old one.
func (r *Room) seat(a arrival, now time.Duration) {
	l, seat := r.lobby, a.seat
	if seat.gone {
		a.peer.end(refusal(wire.CodeTimeout, "the seat has just been given up"))
		return
	}
	if !seat.Away() && a.peer.opened < seat.peer.opened {
		// The late hello of an attempt that its client has given up for a later one.
		a.peer.end(replaced)
		return
	}
	if !seat.Away() {
		// The rules hear of it, since the old connection's last messages may be lost.
		seat.peer.end(replaced)
		r.vacate(seat, now)
	}
	resumed := seat.ID != 0
	if !resumed {
		seat.ID = r.freeID()
		seat.Name = uniqueName(a.hello.Name, seat.ID, r.seats)
		r.seats = append(r.seats, seat)
	}
	seat.peer, seat.heard = a.peer, now
	seat.feed = newFeed(a.peer.link, l.Budget, l.Rate, a.peer.origin.Stream, a.hello.Keyframes)
	seat.inputs = newInputs(l.Input)

	r.send(seat, wire.Message{Welcome: &wire.Welcome{
		Version: wire.Version, Player: seat.ID, Name: seat.Name, Room: r.Name(),
		Token: seat.token, Resumed: resumed,
		Rate: l.Rate, Seq: r.seq, Tick: r.now, Entity: l.Entity, Input: l.Input,
	}})
	r.send(seat, wire.Message{Scene: &r.scene})
	for i := range r.published {
		r.send(seat, wire.Message{Event: &r.published[i]})
	}

	if resumed {
		l.journal.player("came back", seat)
		r.world.Back(seat)
	} else {
		l.journal.player("joined", seat)
		r.world.Join(seat)
	}
}

func (r *Room) freeID() int {
	id := 1
	for slices.ContainsFunc(r.seats, func(s *Seat) bool { return s.ID == id }) {
		id++
	}
	return id
}

// uniqueName cleans the name that player id asks for, and numbers it if it is taken.
func uniqueName(wanted string, id int, seats []*Seat) string {
	base := wire.CleanText(wanted, wire.MaxName)
	if base == "" {
		base = fmt.Sprint("Player ", id)
	}
	name := base
	for n := 2; slices.ContainsFunc(seats, func(s *Seat) bool { return strings.EqualFold(s.Name, name) }); n++ {
		suffix := fmt.Sprintf(" (%d)", n)
		name = wire.CleanText(base, wire.MaxName-len(suffix)) + suffix
	}
	return name
}

// serve hands the world what a seat's client has sent. It returns false if the
// seat is to be given up.
func (r *Room) serve(seat *Seat, now time.Duration) bool {
	if seat.gone || seat.Away() {
		return !seat.gone && now-seat.vacated < wire.SeatWaits
	}
	ended, why := seat.peer.collect(&r.inbox)
	for _, item := range r.inbox.items {
		if item.command == nil {
			r.readReport(seat, r.inbox.bytes[item.start:item.end], item.at)
		} else if !seat.gone {
			r.readCommand(seat, item.command)
		}
	}
	if !ended && now-seat.heard >= silence {
		ended, why = true, refusal(wire.CodeTimeout, "nothing was heard of this client for %v", silence)
		seat.peer.end(why)
	}
	if !ended {
		r.applyInput(seat)
		return true
	}
	if !seat.played || why != nil && why.Code != wire.CodeTimeout {
		return false
	}
	r.vacate(seat, now)
	return true
}

// vacate leaves a seat waiting for its player.
func (r *Room) vacate(seat *Seat, now time.Duration) {
	r.lobby.journal.player("went away", seat)
	seat.peer, seat.feed, seat.inputs, seat.vacated = nil, nil, nil, now
	r.world.Away(seat)
}

func (r *Room) readReport(seat *Seat, datagram []byte, at time.Duration) {
	if r.report.Parse(datagram, seat.inputs.width) != nil {
		return
	}
	seat.played = true
	news, lost := seat.feed.confirm(&r.report, at)
	if news {
		seat.heard = at
		r.lobby.journal.packetsLost.Add(lost)
	}
	seat.inputs.receive(&r.report)
}

func (r *Room) readCommand(seat *Seat, command *wire.Payload) {
	seat.Behind, seat.seen = command.Epoch != r.epoch, r.widenSeen(int32(command.Seen))
	// A later client may know commands that this host does not.
	if err := r.world.Command(seat, *command); err != nil && !errors.Is(err, schema.ErrUnknownType) {
		seat.gone = true
		seat.peer.end(refusal(wire.CodeProtocol, "%v", err))
	}
	seat.Behind = false
}

func (r *Room) applyInput(seat *Seat) {
	row, fresh, move := seat.inputs.next()
	if uint8(row[wire.InputEpoch]) != r.epoch {
		clear(row[wire.InputFields:])
	}
	seat.seen = r.widenSeen(row[wire.InputSeen])
	r.world.Input(seat, row[wire.InputFields:], fresh, move)
}

// widenSeen returns the server time nearest to now with those low 32 bits of ms.
func (r *Room) widenSeen(low int32) time.Duration {
	now := r.Time().Milliseconds()
	return time.Duration(now+int64(low-int32(now))) * time.Millisecond
}

// unseat gives up r.seats[i].
func (r *Room) unseat(i int) {
	l, seat := r.lobby, r.seats[i]
	seat.gone = true
	r.seats = slices.Delete(r.seats, i, i+1)
	l.mu.Lock()
	r.taken--
	delete(l.tokens, seat.token)
	l.mu.Unlock()
	l.journal.player("left", seat)
	r.world.Leave(seat)
}
