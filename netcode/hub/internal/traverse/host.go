package traverse

import (
	"context"
	"crypto/ed25519"
	"errors"
	"math/rand/v2"
	"net/url"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// The wait before registering again doubles from minRetry to maxRetry, and is spread
	// at random so that a hub's hosts do not all return at one moment.
	minRetry = 250 * time.Millisecond
	maxRetry = 2 * time.Second
	// statusEvery is how often the status is looked at. It is sent if it has changed.
	statusEvery = 500 * time.Millisecond
	// maxJoining bounds the players who look for a path at one time. It is more than the
	// hub lets one address start within a session's lifetime.
	maxJoining = 512
	// maxSignals bounds the messages that wait for one of them. The hub passes on no more.
	maxSignals = 32
)

// HostConfig is what a host needs.
type HostConfig struct {
	Hub    []string // the URLs at which it may be, which end in a slash; see [signal.Locate]
	Lobby  link.Lobby
	UDP    udp.Config // with the Host
	Status func() signal.Status
	Pool   *pool.Seats // or nil
	// Hidden registers under another code, whose players come by the relay alone and so learn
	// none of the host's addresses.
	Hidden bool
	// Report is told the invitation each time that the host has registered, and the reason
	// each time that it is not for a new one.
	Report func(invitation string, err error)
}

// Host keeps a server registered at a hub, and lets in the players who come by it.
type Host struct {
	transport.None

	config       HostConfig
	key          ed25519.PrivateKey // these two are set once, when the hub has been found
	invitation   invite.Invitation
	deeds        signal.Deeds // of an inherited code
	will         will
	joining      chan struct{} // has a value for each player who is looking for a path
	ctx          context.Context
	cancel       context.CancelFunc
	running      sync.WaitGroup
	reporting    sync.Mutex
	earlyReports rate.Sometimes // of the load, after a room was opened
}

// StartHost starts to register.
func StartHost(config HostConfig) *Host {
	h := newHost(context.Background(), config)
	h.running.Go(h.stayRegistered)
	return h
}

func newHost(ctx context.Context, config HostConfig) *Host {
	h := &Host{config: config, joining: make(chan struct{}, maxJoining), earlyReports: rate.Sometimes{Interval: statusEvery / 5}}
	h.ctx, h.cancel = context.WithCancel(ctx)
	return h
}

// Close leaves the hub, and waits while the players' last messages go out.
func (h *Host) Close() {
	h.finishWill()
	h.cancel()
	h.running.Wait()
}

func (h *Host) stayRegistered() {
	var reported string
	for retry := minRetry; ; retry = min(2*retry, maxRetry) {
		err := h.register(func() {
			reported, retry = "", minRetry
			h.report(h.invitation.String(), nil)
		})
		if h.ctx.Err() != nil {
			return
		}
		if err.Error() != reported {
			reported = err.Error()
			h.report("", err)
		}
		if errors.Is(err, &wire.Refusal{Code: wire.CodeReplaced}) && h.deeds == nil {
			return // or the two would take turns for ever
		}
		select {
		case <-h.ctx.Done():
			return
		case <-time.After(retry/2 + rand.N(retry/2)):
		}
	}
}

// locate finds the hub, unless that has been done. The code depends on the server's key and the hub's
// URL alone. It differs between hubs, so one hub cannot pass a host's proof on to another.
func (h *Host) locate() error {
	if h.key != nil {
		return nil
	}
	hub, err := signal.Locate(h.ctx, h.config.Hub)
	if err != nil {
		return err
	}
	purpose := "hub " + hub
	if h.config.Hidden {
		purpose = "hidden at " + purpose
	}
	h.key = ed25519.NewKeyFromSeed(h.config.UDP.Host.Secret(purpose))
	h.invitation = invite.Invitation{Hub: hub, Code: invite.CodeOf(h.key.Public().(ed25519.PublicKey))}
	return nil
}

// register serves one connection to the hub, and returns why it ended.
func (h *Host) register(registered func()) error {
	if err := h.locate(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	dialing, dialed := context.WithTimeout(ctx, hubWithin)
	defer dialed()
	hub, err := signal.Dial(dialing, h.invitation.Hub, signal.RouteHost, url.Values{})
	if err != nil {
		return err
	}
	defer hub.Close()

	var sessions sync.Map // of those who are joining: number → chan signal.Message
	for isRegistered := false; ; {
		m, err := hub.Receive(ctx)
		if _, refused := errors.AsType[*wire.Refusal](err); refused {
			return err
		}
		switch inbox, known := sessions.Load(m.Session); {
		case err != nil:
			return errors.New("the connection to the hub was lost")
		case m.Challenge != nil:
			answer := signal.Message{Register: signal.Sign(h.key, signal.ForRegistration, m.Challenge)}
			if h.deeds != nil {
				answer.Inherits = h.invitation.Code
			}
			if seats := h.config.Pool; seats != nil {
				answer.PoolProof = signal.PoolProof(seats.Key, m.Challenge, h.invitation.Code)
				hub.AllowLoads()
			}
			hub.Send(answer)
		case m.Registered != "" && !isRegistered:
			isRegistered = true
			h.declareWill(hub)
			h.running.Go(func() { h.sendStatus(ctx, hub) })
			registered()
		case known:
			select {
			case inbox.(chan signal.Message) <- m:
			default:
			}
		case m.Start != nil:
			h.startGuest(hub, m, &sessions)
		}
	}
}

func (h *Host) sendStatus(ctx context.Context, hub *signal.Conn) {
	var sent signal.Status
	for first := true; ; first = false {
		h.reportLoad(hub, first)
		if status := h.config.Status(); status != sent {
			sent = status
			hub.Send(signal.Message{Status: &status})
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(statusEvery):
		}
	}
}

// startGuest serves a player for as long as it plays, which may be longer than the hub lives.
func (h *Host) startGuest(hub *signal.Conn, start signal.Message, sessions *sync.Map) {
	g := &guest{host: h, start: *start.Start, inbox: make(chan signal.Message, maxSignals), send: func(m signal.Message) {
		m.Session = start.Session
		hub.Send(m)
	}}
	select {
	case h.joining <- struct{}{}:
	default:
		g.send(signal.Message{Bye: wire.Refuse(wire.CodeBusy, "too many players are joining this host; try again in a moment")})
		return
	}
	if !g.grant(hub) {
		<-h.joining
		return
	}
	sessions.Store(start.Session, g.inbox)
	h.running.Go(func() {
		defer g.settle()
		play := g.connect()
		sessions.Delete(start.Session)
		<-h.joining
		if play != nil {
			play()
		}
	})
}
