// Package lobby decides who gets in, and where: limits, admission, and rooms by name. It has
// no socket, and takes time and goroutines from a clock.Clock.
//
// A transport gives a link to Lobby.Accept, and what arrives on it to the connection that
// Accept returns. The connection's hello passes through admit, which finds it a seat. From
// then on its packets and commands go straight to that room's mailbox.
//
// One lock guards the lobby, and no tick takes it. A room that has something to tell queues
// a notification instead. Whoever takes the lock next applies the queue first, so the lobby
// never acts on older facts than a client could know.
package lobby

import (
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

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
	log           *log
	counters      room.Counters
	notifications notifications

	mu       sync.Mutex // taken through lock
	closed   bool
	draining atomic.Bool   // also read without the lock
	sweeping bool          // a sweep is scheduled
	finished chan struct{} // closed once the last room has finished, when draining or closed
	failures []error       // of rooms that crashed since then

	connections map[*connection]struct{}
	addresses   map[netip.Prefix]*address
	attempts    passwordAttempts
	hooks       int // calls of Admit that have not returned
	refusals    map[string]int64

	rooms      map[string]*entry // by roomKey
	ordered    []*entry          // the numbered ones, then the others as they were opened
	capacity   int               // players and spectators that they all take
	instances  int               // made so far
	unfinished map[*instance]struct{}
	latest     map[string]*instance // by roomKey: the last unfinished one, which a successor waits for
	seats      map[string]*seat     // by token
	revoked    map[string]revocation
}

// New returns a lobby with nobody in it.
func New(config Config) *Lobby {
	l := &Lobby{
		Config: config, log: newLog(config.Logger, config.Clock), finished: make(chan struct{}),
		connections: map[*connection]struct{}{}, addresses: map[netip.Prefix]*address{}, refusals: map[string]int64{},
		rooms: map[string]*entry{}, unfinished: map[*instance]struct{}{}, latest: map[string]*instance{},
		seats: map[string]*seat{}, revoked: map[string]revocation{},
	}
	l.lock()
	defer l.mu.Unlock()
	l.addNumberedRooms()
	return l
}

// notifications are changes to the lobby's state that wait for its lock.
type notifications struct {
	mu      sync.Mutex
	pending []func()
}

// notify has change run under the lobby's lock, soon and in order. It does not wait. The queue
// is bounded by the connections and seats, each of which ends once.
func (l *Lobby) notify(change func()) {
	n := &l.notifications
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.pending = append(n.pending, change); len(n.pending) == 1 {
		l.Clock.At(l.Clock.Now(), l.applyNotifications)
	}
}

func (l *Lobby) applyNotifications() {
	l.lock()
	defer l.mu.Unlock()
}

// lock takes l.mu and brings the lobby up to date.
func (l *Lobby) lock() {
	l.mu.Lock()
	n := &l.notifications
	n.mu.Lock()
	pending := n.pending
	n.pending = nil
	n.mu.Unlock()
	for _, change := range pending {
		change()
	}
}

// keepSweeping schedules a sweep, unless one is scheduled. An idle lobby has no timer.
func (l *Lobby) keepSweeping() {
	if !l.sweeping {
		l.sweeping = true
		l.Clock.At(l.Clock.Now()+sweepEvery, l.sweep)
	}
}

func (l *Lobby) sweep() {
	l.lock()
	defer l.mu.Unlock()
	now := l.Clock.Now()
	l.sweepConnections(now)
	l.sweepRooms(now)
	l.sweepRevoked(now)
	l.sweeping = false
	if !l.closed && len(l.addresses)+len(l.unfinished)+len(l.revoked) > 0 {
		l.keepSweeping()
	}
}

// countRefusal counts and logs that a connection was turned away or thrown out.
func (l *Lobby) countRefusal(from netip.Addr, why *wire.Refusal) {
	l.refusals[string(why.Code)]++
	l.log.refused(from, why)
}
