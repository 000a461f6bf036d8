// Package fallback dials a host by UDP, and by the WebSocket on the same port if UDP
// gets no answer.
package fallback

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/transport/ws"
)

// Patience is the usual Config.Patience: ten knocks, and more than a satellite's RTT.
const Patience = 2 * time.Second

// Config is what a dialer needs.
type Config struct {
	Credentials handshake.Credentials
	Sim         *link.Simulator
	Meter       *link.Meter
	// Patience is how long UDP may go unanswered before the WebSocket is used.
	Patience time.Duration
	// FellBack, unless nil, is called when a link takes the WebSocket.
	FellBack func()
}

// grace is how long an open WebSocket waits for UDP: more than the time between two
// knocks. When a host or a network comes back, both transports do, and UDP must win.
func (c *Config) grace() time.Duration { return c.Patience / 7 }

// Dialer returns a dialer of hostport. Each link tries UDP afresh. Credentials are
// proved in the same way on either transport, or the link fails.
func Dialer(hostport string, cfg Config) link.Dialer {
	return func(to link.Receiver) link.Link {
		r := &race{cfg: cfg, hostport: hostport, to: to, pending: link.NewPending(to), started: time.Now()}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.links[byUDP] = udp.Dialer(hostport, udp.Config{
			Credentials: cfg.Credentials, Sim: cfg.Sim, Meter: cfg.Meter,
			Proceed: func() bool { return r.choose(byUDP) },
		})(receiver{to, r.udpEnded})
		r.timer = time.AfterFunc(cfg.Patience-cfg.grace(), r.startWebSocket)
		context.AfterFunc(r.pending.Context(), func() { r.choose(byUDP) })
		return r.pending
	}
}

// transport is an index of race.links.
type transport int

const (
	byUDP transport = iota
	byWebSocket
)

// race hands whichever transport is answered first to the pending link. Only that one
// goes on to join.
type race struct {
	cfg      Config
	hostport string
	to       link.Receiver
	pending  *link.Pending
	started  time.Time

	mu      sync.Mutex
	links   [2]link.Link // the WebSocket is nil until it is tried
	winner  transport
	decided bool
	timer   *time.Timer
}

// receiver passes on all that arrives, and gives a link's end to closed.
type receiver struct {
	link.Receiver
	closed func(error)
}

func (r receiver) Closed(err error) { r.closed(err) }

func (r *race) startWebSocket() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.decided {
		return
	}
	bridge := url.URL{Scheme: "ws", Host: r.hostport, Path: "/ws"}
	dial := ws.Dialer(bridge.String(), ws.DialConfig{
		Credentials: r.cfg.Credentials, Meter: r.cfg.Meter, TryTLS: true, Proceed: r.webSocketOpened,
	})
	r.links[byWebSocket] = link.Impair(dial, r.cfg.Sim, clock.Real{})(receiver{r.to, r.webSocketEnded})
}

func (r *race) webSocketOpened() (chosen bool) {
	time.Sleep(r.cfg.grace())
	if chosen = r.choose(byWebSocket); chosen && r.cfg.FellBack != nil {
		r.cfg.FellBack()
	}
	return chosen
}

// choose decides for t and closes the other, unless the race is over. It reports
// whether t is the choice.
func (r *race) choose(t transport) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.decided {
		r.timer.Stop()
		if other := r.links[1-t]; other != nil {
			other.Close()
		}
		r.decided, r.winner = true, t
		r.pending.Resolve(r.links[t])
	}
	return r.winner == t
}

func (r *race) udpEnded(err error) {
	if r.choose(byUDP) {
		r.to.Closed(err)
	}
}

// webSocketEnded reports the end of a chosen WebSocket at once. One that could not be
// used leaves UDP as long again to be answered. What it met is then told as no
// refusal, so that a client with a seat keeps trying.
func (r *race) webSocketEnded(err error) {
	if r.won(byWebSocket) {
		r.to.Closed(err)
		return
	}
	time.AfterFunc(2*r.cfg.Patience-time.Since(r.started), func() {
		if r.choose(byWebSocket) {
			r.to.Closed(errors.New("UDP gets no answer, and its TCP port does not serve either: " + err.Error()))
		}
	})
}

func (r *race) won(t transport) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.decided && r.winner == t
}
