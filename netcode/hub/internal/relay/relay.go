// Package relay is a hub's STUN and TURN server, by pion/turn.
//
// Its allocations are no sockets. Each belongs to one end of a session, and its packets
// go, in memory, only to the allocations of the other end. So the relay needs no range
// of ports, and cannot be made to send to any third party or private network.
package relay

import (
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"

	"example.com/hindsight/netcode/hub/internal/limit"
	"example.com/hindsight/netcode/hub/internal/signal"
)

// Addr is the IP address of every allocation. It is reserved for documentation, so a
// packet that a browser sends there directly reaches nobody.
var Addr = netip.AddrFrom4([4]byte{192, 0, 2, 1})

// Quiet discards pion's log, which strangers' packets could fill.
var Quiet = &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}

const (
	realm = "hindsight"
	// ticketLifetime is how long credentials can make an allocation. They then serve only
	// those that they have made.
	ticketLifetime = 30 * time.Second
	// idleLimit frees an allocation or TCP connection that carries nothing, such as those
	// of a browser that has found a direct path.
	idleLimit = 30 * time.Second
	// maxSessions bounds the sessions that have live credentials.
	maxSessions = 1 << 16
	// maxPerHost bounds the relayed players of the hosts at one address.
	maxPerHost = 256
	// maxAllocations bounds those that one end ever makes. A browser makes one for each
	// of UDP and TCP, and of IPv4 and IPv6, on each network that it has.
	maxAllocations = 8
	// endRate is the bytes a second that one end may send: twice a host's default budget.
	endRate = 512_000
	// An end may bind channels bindBurst times at once, and then once each bindEvery.
	// Each is kept for ten minutes.
	bindBurst = 64
	bindEvery = 10 * time.Second
)

// Limits are the limits that an operator sets.
type Limits struct {
	Players int // who are relayed at one time
	Rate    int // bytes a second, for all of them
}

// Relay is safe for concurrent use.
type Relay struct {
	// Bytes counts the payload that was passed on, and Dropped the packets that were not
	// because of a limit. Refused counts the allocations refused as full.
	Bytes, Dropped, Refused atomic.Int64

	players   limit.Count // by the host's address
	bandwidth *rate.Limiter
	streams   *streams
	closed    chan struct{}

	mu      sync.Mutex
	ends    map[string]*end // by username
	servers []*turn.Server
}

// end is the player's or the host's side of a session.
type end struct {
	username string
	key      []byte
	expires  time.Time
	host     netip.Addr // the host's address, in the host's end alone
	other    *end
	sends    *rate.Limiter
	binds    *rate.Limiter

	// Guarded by Relay.mu.
	made, open int
	// allocations holds those that are open, by their number. It is read without the lock.
	allocations [maxAllocations]atomic.Pointer[allocation]
}

// New returns a relay that listens nowhere yet.
func New(limits Limits) (*Relay, error) {
	r := &Relay{
		players:   limit.Count{Total: limits.Players, PerAddress: maxPerHost},
		bandwidth: rate.NewLimiter(rate.Limit(limits.Rate), limits.Rate),
		streams:   newStreams(), closed: make(chan struct{}), ends: map[string]*end{},
	}
	go r.sweepUntilClosed()
	return r, r.serve(turn.ServerConfig{EventHandler: r.streams.events(), ListenerConfigs: []turn.ListenerConfig{
		{Listener: r.streams, RelayAddressGenerator: generator{r}, PermissionHandler: permit},
	}})
}

// ServeUDP answers STUN and TURN on the connection that open returns, and closes it with
// the relay. That connection reads the packets which the Forwarder does not take.
func (r *Relay) ServeUDP(open func(Forwarder) net.PacketConn) error {
	s := newShortcut(r)
	return r.serve(turn.ServerConfig{
		PacketConnConfigs: []turn.PacketConnConfig{{PacketConn: open(s.forward), RelayAddressGenerator: generator{r}, PermissionHandler: permit}},
		EventHandler:      turn.EventHandler{OnChannelCreated: s.channelCreated, OnChannelDeleted: s.channelDeleted},
	})
}

func (r *Relay) serve(config turn.ServerConfig) error {
	config.Realm, config.AuthHandler, config.LoggerFactory = realm, r.authenticate, Quiet
	config.StrictAddressFamily = true // a client that comes by IPv6 gets Addr too
	server, err := turn.NewServer(config)
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.servers = append(r.servers, server)
	}
	return err
}

func permit(_ net.Addr, peer net.IP) bool { return peer.Equal(Addr.AsSlice()) }

// Tickets returns the credentials for the two ends of a new session with a host at the
// given address. ok is false if there are too many sessions.
func (r *Relay) Tickets(hostAddr netip.Addr) (player, host signal.Ticket, ok bool) {
	playerEnd, player := newEnd()
	hostEnd, host := newEnd()
	playerEnd.other, hostEnd.other, hostEnd.host = hostEnd, playerEnd, hostAddr
	r.mu.Lock()
	defer r.mu.Unlock()
	if ok = len(r.ends) < 2*maxSessions; ok {
		r.ends[player.Username], r.ends[host.Username] = playerEnd, hostEnd
	}
	return player, host, ok
}

func newEnd() (*end, signal.Ticket) {
	ticket := signal.Ticket{Username: rand.Text(), Password: rand.Text()}
	return &end{
		username: ticket.Username, key: turn.GenerateAuthKey(ticket.Username, realm, ticket.Password),
		expires: time.Now().Add(ticketLifetime),
		sends:   rate.NewLimiter(endRate, endRate), binds: rate.NewLimiter(rate.Every(bindEvery), bindBurst),
	}, ticket
}

func (r *Relay) authenticate(request *turn.RequestAttributes) (username string, key []byte, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e := r.ends[request.Username]; {
	case e == nil,
		request.Method == stun.MethodAllocate && time.Now().After(e.expires),
		request.Method == stun.MethodChannelBind && !e.binds.Allow():
		return "", nil, false
	default:
		return e.username, e.key, true
	}
}

var errFull = errors.New("the relay is full")

// allocate makes an allocation for the end with that username. A player counts as relayed
// while the host's end has one, since a host asks only when no direct path works.
func (r *Relay) allocate(username string) (*allocation, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.ends[username]
	if e == nil || e.made == maxAllocations {
		return nil, errors.New("these credentials are used up")
	}
	if e.host.IsValid() && e.open == 0 {
		// Those who play already keep what bandwidth there is.
		if saturated := r.bandwidth.Tokens() < float64(r.bandwidth.Burst())/2; saturated || !r.players.Take(e.host) {
			r.Refused.Add(1)
			return nil, errFull
		}
	}
	a := newAllocation(r, e, e.made)
	e.allocations[a.number].Store(a)
	e.made++
	e.open++
	return a, nil
}

func (r *Relay) release(a *allocation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := a.end
	e.allocations[a.number].Store(nil)
	if e.open--; e.open == 0 && e.host.IsValid() {
		r.players.Release(e.host)
	}
}

func (r *Relay) sweepUntilClosed() {
	ticker := time.NewTicker(ticketLifetime / 4)
	defer ticker.Stop()
	for {
		select {
		case <-r.closed:
			return
		case now := <-ticker.C:
			r.sweep(now)
		}
	}
}

// sweep forgets the credentials that have expired and have no allocation.
func (r *Relay) sweep(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for username, e := range r.ends {
		if e.open == 0 && now.After(e.expires) {
			delete(r.ends, username)
		}
	}
}

// Players is the number of players who are relayed.
func (r *Relay) Players() int { return r.players.Held() }

// Close ends every allocation and connection. Call it once.
func (r *Relay) Close() error {
	close(r.closed)
	r.mu.Lock()
	servers := r.servers
	r.mu.Unlock()
	var err error
	for _, server := range servers {
		err = errors.Join(err, server.Close())
	}
	return err
}
