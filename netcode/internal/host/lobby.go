// Package host is the server's state machine. It has no socket, and takes time
// and goroutines from a clock.Clock.
//
// A transport gives a connection to Lobby.Accept, and what arrives on it to the
// peer that Accept returns. The peer's hello gets it a Seat in a Room. From then
// on arrivals wait in the peer's inbox, and each Room.tick reads them, runs the
// World, and sends a snapshot through each peer's feed.
//
// Lobby.mu guards what transports and rooms share. A Room and its seats belong to
// the room's goroutine.
package host

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/wire"
)

// helloTimeout is how long a connection may go without a hello.
const helloTimeout = 5 * time.Second

// Config is a server's settings, complete and checked. See netcode.ServerOptions.
type Config struct {
	Fingerprint   string
	Entity, Input []wire.Field
	NewWorld      func(*Room) World

	Rooms, MaxPlayers             int
	AlwaysOn                      bool
	Rate, Budget                  int
	Password                      string
	MaxConnections, MaxPerAddress int
	Clock                         clock.Clock
	Logger                        *slog.Logger
}

// Lobby admits connections and leads them to rooms. It is a link.Lobby.
type Lobby struct {
	Config
	guesses guesses
	journal *journal

	mu        sync.Mutex
	closed    bool
	peers     map[*peer]struct{}
	addresses map[netip.Prefix]int // connections from each
	rooms     []*Room              // nil where none runs
	tokens    map[string]*Seat
	barred    map[string]*wire.Refusal // by token
}

// NewLobby returns a lobby with nobody in it.
func NewLobby(config Config) *Lobby {
	l := &Lobby{
		Config: config, journal: newJournal(config.Logger, config.Clock),
		peers: map[*peer]struct{}{}, addresses: map[netip.Prefix]int{},
		rooms: make([]*Room, config.Rooms), tokens: map[string]*Seat{}, barred: map[string]*wire.Refusal{},
	}
	if config.AlwaysOn {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open(0)
	}
	return l
}

var shutdown = &wire.Refusal{Code: wire.CodeShutdown, Text: "the host left"}

func refusal(code wire.Code, format string, args ...any) *wire.Refusal {
	return &wire.Refusal{Code: code, Text: fmt.Sprintf(format, args...)}
}

// Accept implements link.Lobby.
func (l *Lobby) Accept(out link.Link, from link.Origin) (link.Receiver, error) {
	p := newPeer(l, out, from)
	if no := l.enter(p); no != nil {
		l.journal.refused(from.Addr, no)
		return nil, no
	}
	l.Clock.At(l.Clock.Now()+helloTimeout, p.expire)
	return p, nil
}

func (l *Lobby) enter(p *peer) *wire.Refusal {
	l.mu.Lock()
	defer l.mu.Unlock()
	addr := p.origin.Addr
	switch {
	case l.closed:
		return shutdown
	case p.origin.Local:
	case len(l.peers) >= l.MaxConnections:
		return refusal(wire.CodeBusy, "the host has all the connections that it takes (%d); try again later", l.MaxConnections)
	case addr.IsValid() && !addr.Unmap().IsLoopback() && l.addresses[household(addr)] >= l.MaxPerAddress:
		return refusal(wire.CodeBusy, "the host takes at most %d connections from one address", l.MaxPerAddress)
	}
	l.peers[p] = struct{}{}
	l.addresses[household(addr)]++
	return nil
}

// exit undoes enter.
func (l *Lobby) exit(p *peer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.peers, p)
	key := household(p.origin.Addr)
	if l.addresses[key]--; l.addresses[key] == 0 {
		delete(l.addresses, key)
	}
}

// TryPassword implements link.Lobby.
func (l *Lobby) TryPassword(from netip.Addr, right func() bool) error {
	if no := l.guesses.try(from, l.Clock.Now(), right); no != nil {
		l.journal.refused(from, no)
		return no
	}
	return nil
}

// greet checks a hello and sends the peer on to a room.
func (l *Lobby) greet(p *peer, hello *wire.Hello) *wire.Refusal {
	if hello.Version != wire.Version {
		return refusal(wire.CodeVersion, "the host speaks protocol version %d and this client version %d; use the same release on both",
			wire.Version, hello.Version)
	}
	if no := l.checkPassword(p.origin, hello.Password); no != nil {
		return no
	}
	if hello.Schema != "" && hello.Schema != l.Fingerprint {
		return refusal(wire.CodeSchema, "the host runs another game, or another version of this one; use the same release on both")
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return shutdown
	}
	if no := l.barred[hello.Token]; no != nil {
		return no
	}
	seat := l.tokens[hello.Token]
	if seat == nil {
		index, no := l.pickRoom(hello.Room)
		if no != nil {
			return no
		}
		seat = &Seat{Local: p.origin.Local, room: l.open(index), token: rand.Text()}
		seat.room.taken++
		l.tokens[seat.token] = seat
	}
	p.room = seat.room
	// Attempts that were given up must not pile up before a room that hangs.
	seat.room.arrivals = slices.DeleteFunc(seat.room.arrivals, func(a arrival) bool {
		_, live := l.peers[a.peer]
		return a.seat == seat && !live
	})
	seat.room.arrivals = append(seat.room.arrivals, arrival{p, seat, hello})
	return nil
}

// bar refuses a token for as long as its client may try to resume, in case that
// has missed the goodbye.
func (l *Lobby) bar(token string, why *wire.Refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.barred[token] = why
	l.Clock.At(l.Clock.Now()+wire.SeatWaits, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.barred, token)
	})
}

func (l *Lobby) checkPassword(from link.Origin, given string) *wire.Refusal {
	switch {
	case from.Trusted || l.Password == "":
		return nil
	case given == "":
		return refusal(wire.CodePassword, "this game needs a password")
	}
	return l.guesses.try(from.Addr, l.Clock.Now(), func() bool {
		a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(l.Password))
		return subtle.ConstantTimeCompare(a[:], b[:]) == 1
	})
}

func roomName(index int) string { return strconv.Itoa(index + 1) }

// pickRoom finds the named room, or with no name the first, if it has a free seat.
func (l *Lobby) pickRoom(name string) (int, *wire.Refusal) {
	name = wire.CleanText(name, wire.MaxName)
	for index, room := range l.rooms {
		free := room == nil || room.taken < l.MaxPlayers
		switch {
		case name != "" && name != roomName(index):
		case free:
			return index, nil
		case name != "":
			return 0, refusal(wire.CodeFull, "room %s is full (%s)", name, players(l.MaxPlayers))
		}
	}
	if name == "" {
		return 0, refusal(wire.CodeFull, "the game is full (%s)", players(l.Rooms*l.MaxPlayers))
	}
	return 0, refusal(wire.CodeNoRoom, "the host has no room %q; rooms are numbered from 1, and it has %d", name, l.Rooms)
}

func players(n int) string {
	if n == 1 {
		return "1 player"
	}
	return fmt.Sprint(n, " players")
}

// open returns a room, and starts it if it is not running. The caller holds l.mu.
func (l *Lobby) open(index int) *Room {
	if l.rooms[index] == nil {
		l.rooms[index] = newRoom(l, index)
		l.Clock.Loop(l.rooms[index].step)
	}
	return l.rooms[index]
}

// Close says goodbye to everyone and ends the rooms. It waits for both, but not
// for longer than a hung room or a dead link deserves.
func (l *Lobby) Close() {
	l.mu.Lock()
	l.closed = true
	peers, rooms := slices.Collect(maps.Keys(l.peers)), slices.Clone(l.rooms)
	l.mu.Unlock()

	patience, cancel := context.WithTimeout(context.Background(), link.Linger)
	defer cancel()
	wait := func(done <-chan struct{}) {
		select {
		case <-done:
		case <-patience.Done():
		}
	}
	for _, p := range peers {
		p.end(shutdown)
	}
	for _, room := range rooms {
		if room != nil {
			wait(room.stop())
		}
	}
	for _, p := range peers {
		wait(link.Done(p.link))
	}
}
