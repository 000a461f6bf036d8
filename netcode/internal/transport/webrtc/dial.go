package webrtc

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// answerWithin is how long the bridge may take to answer an offer.
	answerWithin = 4500 * time.Millisecond
	// patience is how long after the answer UDP counts as blocked. The player is then on the
	// WebSocket within 3 s in all.
	patience = 1500 * time.Millisecond
	// openWithin is how long a peer may take to open. A handshake at 20% loss can take 8 s.
	openWithin = 10 * time.Second
	// WelcomeWithin is how long a link of [Dialer] may take to bring a welcome.
	WelcomeWithin = openWithin + answerWithin

	// On the WebSocket, the wait for the next attempt doubles from firstRetry to lastRetry.
	firstRetry = 5 * time.Second
	lastRetry  = 2 * time.Minute
)

var (
	errDeclined = errors.New("the host or the browser has no WebRTC")
	errFailed   = errors.New("WebRTC did not connect")
	errNoAnswer = errors.New("it does not answer: check the address, and that the host is running")
	errMoved    = errors.New("the session is moving to WebRTC")
)

// Dialer returns a dialer of the bridge at address, a valid URL that socket dials. Its links
// run on WebRTC, and on the WebSocket only where that fails. A link keeps one transport. To
// change, it ends, and the client resumes its seat on the next link.
func Dialer(socket link.Dialer, address string, meter *link.Meter) link.Dialer {
	d := &dialer{socket: socket, meter: meter}
	if u, err := url.Parse(address); err == nil {
		port, _ := strconv.ParseUint(u.Port(), 10, 16) // without one, 0
		d.host, d.port = u.Hostname(), uint16(port)
	}
	return func(r link.Receiver) link.Link {
		if peer := d.spare.Swap(nil); peer != nil {
			peer.Start(r)
			return peer
		}
		pending := link.NewPending(r)
		go d.choose(pending, r)
		return pending
	}
}

type dialer struct {
	socket link.Dialer
	host   string
	port   uint16
	meter  *link.Meter
	spare  atomic.Pointer[Peer] // an open peer that the last link has left for the next
}

// choose gives a link its transport. On the WebSocket it goes on trying WebRTC.
func (d *dialer) choose(pending *link.Pending, r link.Receiver) {
	ctx := pending.Context()
	var socket *fallback
	fallBack := sync.OnceFunc(func() {
		socket = dialFallback(d.socket, r)
		pending.Resolve(socket)
	})
	peer, err := d.attempt(ctx, fallBack)
	switch {
	case socket != nil:
	case err == nil:
		peer.Start(r)
		pending.Resolve(peer)
		return
	case ctx.Err() == nil && (errors.Is(err, errFailed) || errors.Is(err, errDeclined)):
		fallBack()
	default:
		if ctx.Err() == nil {
			r.Closed(err)
		}
		pending.Resolve(link.Nowhere{})
		return
	}
	for retry := firstRetry; err != nil; retry = min(2*retry, lastRetry) {
		if errors.Is(err, errDeclined) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retry):
			peer, err = d.attempt(ctx, func() {})
		}
	}
	select {
	case <-ctx.Done():
		peer.Close()
	case <-socket.seated:
		d.leaveSpare(peer)
		socket.replaced.Store(true)
		r.Closed(errMoved)
	}
}

// leaveSpare keeps a peer for the next dial, and closes it if none comes.
func (d *dialer) leaveSpare(peer *Peer) {
	d.spare.Store(peer)
	time.AfterFunc(answerWithin, func() {
		if d.spare.CompareAndSwap(peer, nil) {
			peer.Close()
		}
	})
}

// attempt returns an open peer. It calls blocked, and goes on, if UDP is slow to get through.
// An error other than errFailed and errDeclined is the bridge's own.
func (d *dialer) attempt(ctx context.Context, blocked func()) (*Peer, error) {
	addr, _ := netip.ParseAddr(d.host) // a name gives the zero Addr
	peer, err := NewPeer(Config{Settings: Settings(addr.IsLoopback() || d.host == "localhost"), Limit: wire.MaxEvent, Meter: d.meter})
	if err != nil {
		return nil, errDeclined
	}
	ctx, cancel := context.WithTimeout(ctx, openWithin)
	defer cancel()
	if err = d.signal(ctx, peer); err != nil {
		peer.Close()
		return nil, err
	}
	soon, cancelSoon := context.WithTimeout(ctx, patience)
	defer cancelSoon()
	if peer.AwaitOpen(soon) != nil && !peer.hasPath.Load() && ctx.Err() == nil {
		blocked()
	}
	if peer.AwaitOpen(ctx) != nil {
		peer.Close()
		return nil, errFailed
	}
	return peer, nil
}

// signal sends the peer's offer on a WebSocket of its own, and gives the peer the answer.
func (d *dialer) signal(ctx context.Context, peer *Peer) error {
	sdp, err := peer.Offer()
	if err != nil {
		return errDeclined
	}
	replies := make(firstReply, 1)
	socket := d.socket(replies)
	defer socket.Close()
	socket.SendMessage(signal{Offer: &offer{SDP: sdp, Host: d.host, Port: d.port}}.marshal())
	var got reply
	select {
	case got = <-replies:
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(answerWithin):
		return errNoAnswer
	}
	switch {
	case got.err != nil:
		return got.err
	case got.Bye != nil && (got.Bye.Code == wire.CodeNoWebRTC || got.Bye.Code == wire.CodeProtocol):
		return errDeclined
	case got.Bye != nil:
		return got.Bye.Cleaned()
	case got.Answer == nil || peer.Accept(got.Answer.SDP) != nil:
		return errFailed
	}
	for _, candidate := range got.Answer.Candidates[:min(len(got.Answer.Candidates), maxCandidates)] {
		peer.AddCandidate(candidate)
	}
	return nil
}

// reply is a message on a signalling WebSocket, or why that ended.
type reply struct {
	signal
	err error
}

// firstReply is a link.Receiver that keeps one reply.
type firstReply chan reply

func (firstReply) Datagram([]byte)    {}
func (f firstReply) Message(b []byte) { f.keep(reply{signal: parseSignal(b)}) }
func (f firstReply) Closed(err error) { f.keep(reply{err: err}) }

func (f firstReply) keep(r reply) {
	select {
	case f <- r:
	default:
	}
}

// fallback is a WebSocket that carries a session until WebRTC can.
type fallback struct {
	link.Link
	link.Receiver
	seated   chan struct{} // closed by the first snapshot: the client has a seat to resume
	seat     sync.Once
	replaced atomic.Bool
}

func dialFallback(dial link.Dialer, r link.Receiver) *fallback {
	f := &fallback{Receiver: r, seated: make(chan struct{})}
	f.Link = dial(f)
	return f
}

// Datagram implements link.Receiver.
func (f *fallback) Datagram(b []byte) {
	f.seat.Do(func() { close(f.seated) })
	f.Receiver.Datagram(b)
}

// Close implements link.Link. A replaced WebSocket stays open for a moment, so that the host
// sees a resume and no absence.
func (f *fallback) Close() {
	if f.replaced.Load() {
		time.AfterFunc(link.Linger, f.Link.Close)
	} else {
		f.Link.Close()
	}
}
