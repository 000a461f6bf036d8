package netcode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// This file is the host's side of a handover, and standby.go the heir's.

// ErrNoHeir says that no player is ready to take over.
var ErrNoHeir = errors.New("netcode: nobody is ready to take over")

// Heir returns the player who hosts the room when its host goes, or nil. See [ServerOptions.Handover].
func (r *Room[E, I]) Heir() *Player[I] { return r.bySeat[r.core.Heir()] }

// HandOver stops the first room and has its heir go on from that very tick. All players follow, and
// keep their seats. It waits up to 3 seconds for the heir to have all, and the server then takes nobody.
// Call [Server.Close] afterwards. With [ErrNoHeir] the room plays on. Do not call it from the rules.
func (s *Server[E, I]) HandOver(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c := clock.Of(&s.options)
	c.At(c.Now()+handOverWithin, func() { cancel(errors.New("netcode: the room crashed or hung before it was handed over")) })
	answered, willing := make(chan struct{}), false
	err := s.lobby.Post(firstRoom, func(w room.World) {
		willing = w.(*world[E, I]).core.HandOver()
		close(answered)
	})
	switch {
	case err != nil:
		return ErrNoHeir
	case !clock.Wait(ctx, c, answered):
		return context.Cause(ctx)
	case !willing:
		return ErrNoHeir
	case !clock.Wait(ctx, c, s.Moved()):
		return context.Cause(ctx)
	}
	return nil
}

// handOverWithin is above the time for which a room waits for its heir.
const handOverWithin = 4 * time.Second

const firstRoom, loopback = "1", "127.0.0.1"

// Moved returns a channel that closes once the game has gone on at the heir: after [Server.HandOver],
// or when a server that was cut off finds that its heir has taken over. Its own players follow too.
func (s *Server[E, I]) Moved() <-chan struct{} { return s.lobby.Moved() }

// revokeUnlessMoved keeps an heir from using the invitation of a game that is over.
func (s *Server[E, I]) revokeUnlessMoved() {
	select {
	case <-s.Moved():
	default:
		testator[E, I]{s}.Bequeath(nil)
	}
}

// testator is a server as a room.Handover.
type testator[E, I any] struct{ *Server[E, I] }

// maxOrigins bounds those that pile up from handover to handover.
const maxOrigins = 32

func (s testator[E, I]) Appointment() *wire.Appointment {
	o := &s.options
	a := &wire.Appointment{MaxPlayers: o.MaxPlayers, MaxSpectators: o.MaxSpectators, Rate: o.Rate, Origins: slices.Clone(o.Origins)}
	if port := s.port(); port != 0 { // pages that were loaded from here, by any of this machine's names
		a.Origins = append(a.Origins, fmt.Sprint("*:", port))
	}
	a.Origins = a.Origins[:min(len(a.Origins), maxOrigins)]
	if b := s.services.Bequest(); b != nil {
		if a.Hub = b.Hub(); a.Hub == "" {
			return nil
		}
	}
	return a
}

// port is that of the first listener, or 0.
func (s *Server[E, I]) port() uint16 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.listeners) == 0 {
		return 0
	}
	return s.listeners[0].Addr().Port()
}

func (s testator[E, I]) Bequeath(hubKey []byte) []byte {
	if b := s.services.Bequest(); b != nil {
		return b.Bequeath(hubKey)
	}
	return nil
}

func (s testator[E, I]) Ask(heir wire.Heir, answer func(*wire.Refusal)) {
	options := ClientOptions{Password: s.options.Password, Extension: reachers{transports: s.options.Extensions}, clockOption: s.options.clockOption}
	c, q := clock.Of(&options), &question{answer: answer}
	c.At(c.Now(), func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.link = options.follow(heir.On(loopback), link.NewSimulator(link.Conditions{}, 0), new(link.Meter))(q)
		q.link.SendMessage(wire.Message{Hello: &wire.Hello{Version: wire.Version, Ask: true}}.Marshal())
		c.At(c.Now()+invite.JoinWithin, func() { q.Closed(nil) })
	})
}

// question is a link.Receiver that waits for one refusal.
type question struct {
	mu     sync.Mutex
	link   link.Link
	answer func(*wire.Refusal) // nil once it has been called
}

func (q *question) Datagram([]byte) {}

func (q *question) Message(b []byte) {
	m, _ := wire.ParseMessage(b) // anything else is no answer
	q.finish(m.Bye)
}

// Closed gives no answer even for a refusal: one from the handshake would not be the heir's own word.
func (q *question) Closed(error) { q.finish(nil) }

func (q *question) finish(why *wire.Refusal) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.answer != nil {
		q.link.Close()
		q.answer(why)
		q.answer = nil
	}
}

// reachers lets a client dial by any of a server's transports.
type reachers struct {
	transport.None
	transports []Extension
}

func (r reachers) Reach(to transport.Target) (transport.Way, bool) {
	return transport.Reach(to, r.transports...)
}

// boardOf returns the simulated network that options are on, or nil.
func boardOf(options clock.Options) *link.Switchboard {
	board, _ := clock.Board(options).(*link.Switchboard)
	return board
}
