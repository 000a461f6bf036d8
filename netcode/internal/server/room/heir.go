package room

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"net/netip"
	"time"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/wire"
)

// This file chooses an heir, and tells everyone the way to it. handover.go supplies it, and hands over.
//
//	appointed   a willing player is asked to start a server that stands by
//	standing    it has, and the host has reached that server: checkpoints flow
//	announced   it has a checkpoint, and all clients know the way

const (
	// appointEvery is how often a room without an heir looks for one.
	appointEvery = 500 * time.Millisecond
	// standWithin is how long a server has to start, register at the hub, and be reached.
	standWithin = 30 * time.Second
	// heirPatience is how long an heir may be away before another is chosen.
	heirPatience = 10 * time.Second
	// An heir who has gone away may have taken over. It is asked each askEvery, for askFor.
	askEvery, askFor = time.Second, 10 * time.Minute
)

// Handover is what a room needs of its server to keep an heir. No method may wait.
type Handover interface {
	// Appointment returns the terms for an heir's server, or nil while they are not known.
	Appointment() *wire.Appointment
	// Ask dials an heir's server, and calls answer with its refusal or with nil, on any goroutine.
	Ask(heir wire.Heir, answer func(*wire.Refusal))
	// Bequeath lets the heir with that key take over the invitation, or with nil nobody.
	Bequeath(hubKey []byte) (deed []byte)
}

// succession is a room's part in handovers.
type succession struct {
	term    int  // see wire.Welcome
	rewound bool // likewise

	heir    *heir // or nil
	lookAt  time.Duration
	leaving bool          // the room has stopped, and its last checkpoint is under way
	until   time.Duration // when it ends, then
}

type heir struct {
	seat        *Seat
	appointment *wire.Appointment
	appointedAt time.Duration
	route       wire.Heir // has a Key once it has answered
	hubKey      []byte
	standing    bool
	announced   bool
	asking      bool
	deed        []byte
	supply
}

// Heir returns the seat whose player takes over when the host goes, or nil if none is ready and connected.
func (r *Room) Heir() *Seat {
	if h := r.succession.heir; h != nil && h.announced && !h.seat.gone && !h.seat.Away() {
		return h.seat
	}
	return nil
}

func (r *Room) tendHeir(now time.Duration) {
	switch h := r.succession.heir; {
	case r.Handover == nil:
	case h == nil:
		r.appoint(now)
	case h.seat.gone, h.seat.Away() && now-h.seat.awaySince >= heirPatience:
		r.dismissHeir()
	case !h.standing && now-h.appointedAt >= standWithin:
		r.rejectHeir()
	case h.standing && !h.seat.Away():
		r.supplyHeir(now)
	}
}

// closerToHost reports whether a player is on the host's machine while another is not, or on its network
// while another is not. Such a player tends to go down with the host, and the other may not reach it.
func closerToHost(a, b *Seat) bool {
	distance := func(addr netip.Addr) int {
		switch {
		case addr.IsLoopback():
			return 0
		case addr.IsPrivate():
			return 1
		}
		return 2
	}
	return distance(a.Addr()) < distance(b.Addr())
}

// appoint chooses, of the willing players who are least close to the host, the one with the shortest round trip.
func (r *Room) appoint(now time.Duration) {
	if now < r.succession.lookAt {
		return
	}
	r.succession.lookAt = now + appointEvery
	var best *Seat
	for _, s := range r.seats {
		eligible := !s.Away() && !s.gone && s.conn.Willing && !s.declined && !s.Local && !s.Spectator && s.RTT() > 0
		if eligible && !s.stream.Narrow() && (best == nil || closerToHost(best, s) || !closerToHost(s, best) && s.RTT() < best.RTT()) {
			best = s
		}
	}
	if best == nil {
		return
	}
	if appointment := r.Handover.Appointment(); appointment != nil {
		r.succession.heir = &heir{seat: best, appointment: appointment, appointedAt: now}
		r.tell(best, r.succession.heir)
	}
}

func (r *Room) dismissHeir() {
	r.succession.heir = nil
	r.Handover.Bequeath(nil)
	r.tellAll(nil)
}

// rejectHeir dismisses one who is not to be asked again.
func (r *Room) rejectHeir() {
	r.succession.heir.seat.declined = true
	r.dismissHeir()
}

// readStanding takes a client's answer to its appointment, and tries the way to its server.
func (r *Room) readStanding(seat *Seat, standing *wire.Standing) {
	h := r.succession.heir
	switch {
	case h == nil || h.seat != seat:
		return
	case standing.Key == "":
		r.rejectHeir()
		return
	case standing.Key == h.route.Key:
		return
	case h.route.Key != "": // its program has been restarted
		r.dismissHeir()
		return
	}
	h.route, h.hubKey = wire.Heir{Player: seat.ID, Name: seat.Name, Key: standing.Key}, standing.HubKey
	switch addr := seat.Addr(); {
	case h.appointment.Hub != "":
		h.route.Invitation = standing.Invitation
	case !addr.IsValid() || addr.IsLoopback():
		h.route.Address = fmt.Sprint(":", standing.Port)
	default:
		h.route.Address = netip.AddrPortFrom(addr, standing.Port).String()
	}
	r.ask(h, func(answer wire.Code) {
		switch {
		case r.succession.heir != h:
		case answer != wire.CodeStandby: // the others would not reach it either
			r.rejectHeir()
		default:
			h.standing, h.deed = true, r.Handover.Bequeath(h.hubKey)
		}
	})
}

// ask calls then, on the room's goroutine, with the answer of an heir's server or with "".
func (r *Room) ask(h *heir, then func(wire.Code)) {
	r.Handover.Ask(h.route, func(why *wire.Refusal) {
		var answer wire.Code
		if why != nil {
			answer = why.Code
		}
		r.order(func() { then(answer) })
	})
}

// missHeir is told of each player who goes away. If that is the heir, it may be this host that has
// been cut off. It then finds out as soon as it can whether the heir has taken over, and yields.
func (r *Room) missHeir(seat *Seat, since time.Duration) {
	h := r.succession.heir
	if h == nil || h.seat != seat || !h.announced || h.asking {
		return
	}
	h.asking = true
	var again func()
	again = func() {
		r.ask(h, func(answer wire.Code) {
			switch now := r.game.Clock.Now(); {
			case answer == wire.CodeHandover:
				r.Handover.Bequeath(h.hubKey)
				r.tellAll(h)
				r.End(HandedOver)
			case seat.Away() && now-max(since, seat.awaySince) < askFor:
				r.game.Clock.At(now+askEvery, func() { r.order(again) })
			default:
				h.asking = false
			}
		})
	}
	again()
}

// greetAsHost tells a new connection how the succession stands. An heir starts from a whole checkpoint.
func (r *Room) greetAsHost(seat *Seat) {
	if r.Handover == nil {
		return
	}
	h := r.succession.heir
	if h != nil && h.seat == seat {
		h.supply = supply{restarts: h.restarts + 1}
	}
	r.tell(seat, h)
}

func (r *Room) tellAll(h *heir) {
	for _, seat := range r.seats {
		if !seat.Away() && !seat.gone {
			r.tell(seat, h)
		}
	}
}

// tell tells a connected seat of an heir, or with nil that there is none. The host's own bots do not
// follow: the heir runs its own.
func (r *Room) tell(seat *Seat, h *heir) {
	var news wire.Succession
	if h != nil && h.announced && (!seat.Local || !seat.Yields) {
		route := h.route
		route.Ticket, news.Heir = h.ticket(seat), &route
	}
	if h != nil && h.seat == seat {
		news.Appointment = h.appointment
	}
	seat.stream.SendNow(wire.Message{Succession: &news}.Marshal())
}

// ticket returns a seat's token at the heir, from which its token here cannot be worked out.
func (h *heir) ticket(seat *Seat) string {
	sum := sha256.Sum256([]byte(seat.Token + " " + h.route.Key))
	return base32.StdEncoding.EncodeToString(sum[:20])
}

// bequest returns a function that makes the heir's checkpoint of this tick, on any goroutine.
func (r *Room) bequest(h *heir, final bool) func() *checkpoint.Checkpoint {
	bequest, tickets := &checkpoint.Bequest{Term: r.succession.term + 1, Final: final, Deed: h.deed}, map[int]string{}
	for _, seat := range r.seats {
		if seat.gone || seat.saved {
			continue
		}
		if tickets[seat.ID] = h.ticket(seat); !seat.Away() && !seat.Local {
			bequest.Voters = append(bequest.Voters, tickets[seat.ID])
		}
	}
	complete := r.world.Checkpoint()
	return func() *checkpoint.Checkpoint {
		c := complete()
		c.Bequest = bequest
		for i := range c.Seats {
			c.Seats[i].Ticket = tickets[c.Seats[i].ID]
		}
		return c
	}
}
