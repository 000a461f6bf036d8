// Package lobby decides who gets in, and where: limits, admission, and rooms by name. It has
// no socket, and takes time and goroutines from a clock.Clock.
//
// It is a state machine over three kinds of record:
//
//	connection  greeting → checking → (queued) → seated → gone
//	seat        occupied ⇄ held → leaving
//	instance    idle → running → ending
//
// A transport gives a link to Lobby.Accept, and what arrives on it to the connection that
// Accept returns. The hello leads the connection to a seat, which is in an instance of a room.
// From then on its packets and commands go straight to that room's mailbox.
//
// One lock guards the records, and no tick takes it. A room, or a connection that ends, posts
// an event instead; events.go has them all.
package lobby

import (
	"log/slog"
	"maps"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

// sweepEvery is how often the lobby looks for what has timed out.
const sweepEvery = 500 * time.Millisecond

// Config is a server's settings, complete and checked. See netcode.ServerOptions.
type Config struct {
	room.Game
	// CheckGame refuses a hello whose game cannot play with this one. Nil takes any.
	CheckGame func(*wire.Hello) *wire.Refusal

	Rooms, MaxOpenedRooms     int // numbered, and opened by Open
	MaxPlayers, MaxSpectators int // in a room
	AlwaysOn                  bool

	// Restore and Handover are those of the first room's first life. See room.Options.
	Restore  *checkpoint.Checkpoint
	Handover room.Handover
	// Standby makes the lobby an heir's: see standby.go.
	Standby bool

	Password       string
	Admit          Hook // or nil
	MaxConnections int  // 0 to follow the number of seats
	MaxPerAddress  int
	Logger         *slog.Logger
}

// Lobby admits connections and leads them to rooms. It is a link.Lobby, and safe for
// concurrent use.
type Lobby struct {
	Config
	log      *log
	counters room.Counters
	events   eventQueue
	// closing is nil while the lobby takes newcomers, and then draining or shutdown.
	closing atomic.Pointer[wire.Refusal]

	mu        sync.Mutex
	inherited bool          // it has taken over as an heir
	voters    []string      // see Expect
	sweeping  bool          // a sweep is scheduled
	finished  chan struct{} // closed once the last room has finished, when closing
	moved     chan struct{} // closed once the first room has been handed over
	failures  []error       // of rooms that crashed while closing

	connections map[*connection]struct{}
	addresses   map[netip.Prefix]*address
	attempts    passwordAttempts
	hooks       int // calls of Admit that have not returned
	refusals    map[string]int64

	rooms        map[string]*instance // the idle and running ones, by roomKey
	ordered      []*instance          // the same: the numbered ones, then the others as they were opened
	capacity     int                  // players and spectators that they all take
	privateRooms int
	byOpener     map[netip.Prefix][]*instance // those of OpenFor
	started      int                          // instances so far
	unfinished   map[*instance]struct{}
	latest       map[string]*instance // by roomKey: the last unfinished one, which a successor waits for

	seats    map[string]*seat // by token
	accounts map[string]*seat
	revoked  map[string]revocation // by token
}

// New returns a lobby with nobody in it.
func New(config Config) *Lobby {
	l := &Lobby{
		Config: config, log: newLog(config.Logger, config.Clock), finished: make(chan struct{}),
		connections: map[*connection]struct{}{}, addresses: map[netip.Prefix]*address{}, refusals: map[string]int64{},
		rooms: map[string]*instance{}, byOpener: map[netip.Prefix][]*instance{},
		unfinished: map[*instance]struct{}{}, latest: map[string]*instance{},
		seats: map[string]*seat{}, accounts: map[string]*seat{}, revoked: map[string]revocation{},
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.moved = make(chan struct{})
	l.addNumberedRooms()
	return l
}

// keepSweeping schedules a sweep, unless one is scheduled. An idle lobby has no timer.
func (l *Lobby) keepSweeping() {
	if !l.sweeping {
		l.sweeping = true
		l.Clock.At(l.Clock.Now()+sweepEvery, l.sweep)
	}
}

func (l *Lobby) sweep() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	now := l.Clock.Now()
	l.sweepConnections(now)
	l.sweepRooms(now)
	maps.DeleteFunc(l.revoked, func(_ string, r revocation) bool { return now >= r.until })
	l.sweeping = false
	if l.closing.Load() != shutdown && len(l.addresses)+len(l.unfinished)+len(l.revoked) > 0 {
		l.keepSweeping()
	}
}

// countRefusal counts and logs that a connection was turned away or thrown out.
func (l *Lobby) countRefusal(from netip.Addr, why *wire.Refusal) {
	l.refusals[string(why.Code)]++
	l.log.refused(from, why)
}
