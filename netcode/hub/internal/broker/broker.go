// Package broker is the part of a hub that introduces players to hosts. It registers
// hosts, lists them, and passes the messages by which the two ends find a path.
package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/hub/internal/limit"
	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/relay"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// An address may name guessBurst unknown codes at once, then one each guessEvery.
	guessBurst = 20
	guessEvery = time.Second
	// An address may connect connectBurst times at once, then once each connectEvery.
	// The burst lets a LAN party or a process full of bots join together.
	connectBurst = 256
	connectEvery = 100 * time.Millisecond
	// maxJoining bounds the players who are looking for a path at one time.
	maxJoining = 8192
	// maxListed bounds the list. The games with the most players come first.
	maxListed = 200
	// listEvery is how long one encoding of the list serves.
	listEvery = 250 * time.Millisecond
)

// Config is what a broker is made of.
type Config struct {
	Directory            Directory
	Relay                *relay.Relay
	MaxHosts, PerAddress int // hosts, in all and from one address
	Proxies              []netip.Prefix
	PoolKey              string // empty for no pool
	// Advertised, if it has a Host, is where this hub's relay is reached, and no other's.
	Advertised signal.Ticket
}

// Broker is safe for concurrent use.
type Broker struct {
	// Port is where the relay listens. A client that comes through a proxy is told it.
	Port atomic.Uint32
	// Sessions counts the players who were introduced to a host.
	Sessions atomic.Int64
	// Placements counts those of them for whom the hub chose the host, and Retries the hosts
	// that were asked in vain.
	Placements, Retries atomic.Int64

	config            Config
	started           time.Time
	hosts, joining    limit.Count
	guesses, connects limit.Rate
	opens             limit.Rate
	placer            pool.Placer
	heirs             heirs
	census            censusCache
	ctx               context.Context
	cancel            context.CancelFunc

	mu       sync.Mutex
	refusals map[string]int64
	list     []byte
	listedAt time.Time
}

// New returns a broker.
func New(config Config) *Broker {
	b := &Broker{
		config: config, started: time.Now(), refusals: map[string]int64{},
		hosts:   limit.Count{Total: config.MaxHosts, PerAddress: config.PerAddress},
		joining: limit.Count{Total: maxJoining, PerAddress: connectBurst},
		guesses: limit.Rate{Burst: guessBurst, Every: guessEvery}, connects: limit.Rate{Burst: connectBurst, Every: connectEvery},
		opens: limit.Rate{Burst: openBurst, Every: openEvery},
	}
	b.placer.Members = b.members
	b.ctx, b.cancel = context.WithCancel(context.Background())
	return b
}

// ServeHTTP serves the routes of package signal.
func (b *Broker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/" + signal.RouteHost:
		b.accept(w, r, b.serveHost)
	case "/" + signal.RouteJoin:
		b.accept(w, r, b.servePlayer)
	case "/" + signal.RouteGames:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Access-Control-Allow-Origin", "*")
		_, _ = w.Write(b.games()) // fails only if the reader left
	case "/" + signal.RouteRooms:
		b.serveRooms(w, r)
	default:
		http.NotFound(w, r)
	}
}

// client is a host or a player that is connected.
type client struct {
	*signal.Conn
	origin link.Origin
	query  url.Values
	local  netip.Addr // this end of its connection
	// relayPort is for its tickets: 0, or the relay's own port if a proxy stands between.
	relayPort uint16
}

// refuseVersion says which end must update. Versions have one digit, so they compare as text.
func refuseVersion(theirs string) *wire.Refusal {
	older := "your program"
	if theirs > signal.Version {
		older = "the hub"
	}
	return wire.Refuse(wire.CodeVersion, "the hub speaks version %s of its protocol and your program version %.8q: update %s", signal.Version, theirs, older)
}

// accept serves a WebSocket, and sends it the refusal that serve returns, if any.
func (b *Broker) accept(w http.ResponseWriter, r *http.Request, serve func(client) *wire.Refusal) {
	query := r.URL.Query()
	c := client{Conn: signal.Accept(w, r), origin: link.OriginOf(r, b.config.Proxies), query: query}
	if c.Conn == nil {
		return
	}
	defer c.Close()
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok {
		c.local = local.AddrPort().Addr().Unmap()
	}
	if r.Header.Get("X-Forwarded-For") != "" {
		c.relayPort = uint16(b.Port.Load())
	}
	var why *wire.Refusal
	switch version := query.Get("version"); {
	case version != signal.Version:
		why = refuseVersion(version)
	case !b.connects.Take(c.origin.Addr):
		why = wire.Refuse(wire.CodeBusy, "the hub has had too many connections from your address; try again in a moment")
	default:
		why = serve(c)
	}
	if why != nil {
		b.mu.Lock()
		b.refusals[string(why.Code)]++
		b.mu.Unlock()
		c.Refuse(why)
	}
}

func (b *Broker) games() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.listedAt) > listEvery {
		games := []signal.Listing{}
		for host := range b.config.Directory.All {
			if listing := host.Listing(); listing.Listed {
				games = append(games, listing)
			}
		}
		slices.SortFunc(games, func(a, b signal.Listing) int { return cmp.Or(b.Players-a.Players, cmp.Compare(a.Code, b.Code)) })
		b.list, _ = json.Marshal(signal.Games{Games: games[:min(len(games), maxListed)]}) // strings and numbers cannot fail
		b.listedAt = time.Now()
	}
	return b.list
}

// Hosts is the number of hosts that are connected to this hub.
func (b *Broker) Hosts() int { return b.hosts.Held() }

// Refusals counts the connections that were turned away, by code.
func (b *Broker) Refusals() map[string]int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.refusals)
}

// Close ends every connection.
func (b *Broker) Close() { b.cancel() }
