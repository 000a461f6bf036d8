// Package cluster lets several hubs serve as one, by way of NATS. A host that is registered
// at any of them is reached through any other: by its code, in the list, or in the pool.
//
//	server, err := hub.NewServer(hub.ServerOptions{
//		Cluster:   cluster.NATS("tls://nats.internal:4222", nil, nats.UserCredentials("hub.creds")),
//		Advertise: "hub-1.example.com",
//	})
//
// Hubs store nothing and agree on nothing. Each announces its own hosts again and again,
// and forgets those of the others that it no longer hears of. docs/fleet.md has the set-up.
package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/netcode/hub/internal/broker"
	"example.com/hindsight/netcode/internal/transport/invite"
)

// The subjects. The version in them keeps apart hubs that could not understand each other.
const (
	subjectHosts = "hindsight.v1.hosts" // an announcement, to all hubs
	subjectHello = "hindsight.v1.hello" // a hub has connected, and knows no hosts
	// subjectHub, a hub's id and one of the following make the subject of a session's envelope.
	subjectHub = "hindsight.v1.hub."
	toHost     = ".host"
	toPlayer   = ".player"
	// undelivered is followed by a session's number. NATS answers there if the other hub has gone.
	undelivered = ".undelivered."
)

const (
	// reconnectEvery is the pause after each round of attempts at the NATS servers.
	reconnectEvery = 250 * time.Millisecond
	// A server that has left maxPings pings unanswered, one each pingEvery, is given up.
	pingEvery = time.Second
	maxPings  = 2
	// maxQueued bounds the messages that wait to be published. Further ones are dropped: a
	// join then times out, and an announcement is repeated.
	maxQueued = 1 << 14
)

// NATS returns the cluster of the hubs on the NATS servers at urls, which are separated by
// commas. The options are those of the nats.go client, for credentials and TLS. Hubs use the
// subjects under "hindsight.", and trust whoever may publish there.
//
// [hub.NewServer] fails for a bad URL or option, but not because NATS is away: the hub then
// serves its own hosts, and keeps trying. The logger, or if it is nil [slog.Default], hears of that.
func NATS(urls string, logger *slog.Logger, options ...nats.Option) hub.Cluster {
	return broker.ClusterFunc(func() (broker.SharedDirectory, error) {
		d, err := connect(urls, cmp.Or(logger, slog.Default()), options)
		if err != nil {
			return nil, fmt.Errorf("cannot use NATS: %w", err)
		}
		return d, nil
	})
}

// directory is a broker.SharedDirectory.
type directory struct {
	broker.Local
	id     string
	logger *slog.Logger
	dial   func() (*nats.Conn, error)
	conn   atomic.Pointer[nats.Conn]
	queue  chan *nats.Msg

	connected   atomic.Bool
	announceAll atomic.Bool
	complaints  rate.Sometimes
	ctx         context.Context
	cancel      context.CancelFunc
	running     sync.WaitGroup

	mu       sync.RWMutex
	heard    map[registration]*remoteHost
	remote   map[invite.Code]*remoteHost // of those, the one to use for each code
	sessions sessions
}

// checkURLs quotes no URL in its error, since one may hold a password.
func checkURLs(urls string) error {
	for text := range strings.SplitSeq(urls, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.Scheme != "nats" && u.Scheme != "tls" && u.Scheme != "ws" && u.Scheme != "wss" {
			return errors.New("give URLs such as nats://HOST:4222 or tls://HOST:4222, separated by commas")
		}
	}
	return nil
}

func connect(urls string, logger *slog.Logger, options []nats.Option) (*directory, error) {
	if err := checkURLs(urls); err != nil {
		return nil, err
	}
	d := &directory{
		id: rand.Text(), logger: logger, queue: make(chan *nats.Msg, maxQueued),
		complaints: rate.Sometimes{Interval: 30 * time.Second},
		heard:      map[registration]*remoteHost{}, remote: map[invite.Code]*remoteHost{},
	}
	d.ctx, d.cancel = context.WithCancel(context.Background())
	d.dial = func() (*nats.Conn, error) { return nats.Connect(urls, append(d.options(), options...)...) }
	if err := d.subscribe(); err != nil {
		d.cancel()
		return nil, err
	}
	if !d.conn.Load().IsConnected() {
		logger.Warn(awayLine)
	}
	d.running.Go(d.publishQueued)
	d.running.Go(d.keepAnnouncing)
	return d, nil
}

// subscribe makes a connection the directory's own. That reconnects by itself, until it is closed.
func (d *directory) subscribe() error {
	conn, err := d.dial()
	if err != nil {
		return err
	}
	for subject, handler := range map[string]nats.MsgHandler{
		subjectHosts:             d.hear,
		subjectHello:             func(*nats.Msg) { d.announceAll.Store(true) },
		subjectHub + d.id + ".>": d.deliver,
	} {
		if _, err := conn.Subscribe(subject, handler); err != nil {
			conn.Close()
			return err
		}
	}
	if d.conn.Store(conn); d.ctx.Err() != nil {
		conn.Close() // Close has missed it
	}
	return nil
}

const awayLine = "NATS is away: serving only the hosts of this hub"

func (d *directory) options() []nats.Option {
	complain := func(err error) {
		d.complaints.Do(func() { d.logger.Warn("trouble with NATS", "error", err) })
	}
	return []nats.Option{
		nats.Name("hindsight hub"), nats.NoEcho(),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectEvery), nats.ReconnectJitter(reconnectEvery, reconnectEvery),
		nats.PingInterval(pingEvery), nats.MaxPingsOutstanding(maxPings), nats.FlusherTimeout(maxPings * pingEvery),
		nats.ReconnectBufSize(-1), // what waited through an outage would be stale
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) { complain(err) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { complain(err) }),
	}
}

// watchConnection notes when NATS comes and goes. It reads the client's state, where
// handlers could be replaced by the caller's options.
func (d *directory) watchConnection(reconnects *uint64) {
	conn := d.conn.Load()
	connected, count := conn.IsConnected(), conn.Stats().Reconnects
	if conn.IsClosed() && d.ctx.Err() == nil { // as it does for any error of the server that it does not know
		err := errors.Join(conn.LastError(), d.subscribe())
		d.complaints.Do(func() { d.logger.Warn("NATS has closed the connection; dialling again", "error", err) })
	}
	switch was := d.connected.Swap(connected); {
	case connected && (!was || count != *reconnects):
		*reconnects = count
		d.logger.Info("connected to NATS", "server", conn.ConnectedAddr())
		d.announceAll.Store(true)
		d.enqueue(&nats.Msg{Subject: subjectHello})
	case !connected && was:
		d.logger.Warn(awayLine)
	}
}

// publish never blocks, as the client's own Publish may.
func (d *directory) publish(subject, reply string, value any) {
	data, _ := json.Marshal(value) // our messages always encode
	d.enqueue(&nats.Msg{Subject: subject, Reply: reply, Data: data})
}

func (d *directory) enqueue(m *nats.Msg) {
	select {
	case d.queue <- m:
	default:
	}
}

func (d *directory) publishQueued() {
	for {
		select {
		case <-d.ctx.Done():
			return
		case m := <-d.queue:
			_ = d.conn.Load().PublishMsg(m) // fails while NATS is away, which watchConnection reports
		}
	}
}

func (d *directory) Connected() bool { return d.connected.Load() }

// Close leaves the cluster. The other hubs forget this one's hosts in time.
func (d *directory) Close() {
	d.cancel()
	d.conn.Load().Close()
	d.running.Wait()
}
