package link

import (
	"bytes"
	"errors"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/wire"
)

// Linger is how long a closed link keeps trying to deliver its last messages.
const Linger = 500 * time.Millisecond

// MaxBacklog bounds the bytes of messages that wait to be sent. Past it a link ends
// with ErrBacklog.
const MaxBacklog = 4 * wire.MaxEvent

// ErrBacklog ends a link whose far end does not take its messages.
var ErrBacklog = errors.New("too many messages are waiting to be sent")

// Pipe is an in-memory transport through a Simulator.
type Pipe struct {
	Lobby  Lobby
	Origin Origin
	Sim    *Simulator
	Meter  *Meter // the client's

	// Packets arrive by the clock of the end that they go to.
	HostClock, ClientClock clock.Clock
	// Board, unless nil, may cut the two ends off from each other.
	Board *Switchboard
}

// Dial is a Dialer.
func (p Pipe) Dial(client Receiver) Link {
	up := &pipeEnd{line: p.Sim.Line(p.HostClock), bytes: &p.Meter.Out}
	down := &pipeEnd{line: p.Sim.Line(p.ClientClock), bytes: &p.Meter.In, far: client}
	// Datagrams that overtake the opening of the connection find nobody there.
	up.far = deaf{}
	if p.Board != nil {
		cut := func() bool { return p.Board.cut(p.HostClock, p.ClientClock) }
		up.line.cut, down.line.cut = cut, cut
	}
	up.line.SendReliably(0, func() {
		if up.closed.Load() {
			return // like a handshake that was given up
		}
		p.Origin.Transport = Memory
		server, err := p.Lobby.Accept(down, p.Origin)
		if err != nil {
			down.line.SendReliably(0, func() { client.Closed(err) })
			return
		}
		up.far = server
	})
	return up
}

// pipeEnd is one direction of a pipe.
type pipeEnd struct {
	Nowhere // there is nothing to batch or to wait for

	line   *Line
	bytes  *atomic.Int64
	far    Receiver // used by deliveries alone, which run one at a time
	closed atomic.Bool
}

func (e *pipeEnd) SendDatagram(b []byte) {
	if e.closed.Load() {
		return
	}
	b = bytes.Clone(b)
	e.line.Send(len(b), func() {
		e.bytes.Add(int64(len(b)))
		e.far.Datagram(b)
	})
}

func (e *pipeEnd) SendMessage(b []byte) {
	if e.closed.Load() {
		return
	}
	b = bytes.Clone(b)
	sent := e.line.SendReliably(len(b), func() {
		e.bytes.Add(int64(len(b)))
		e.far.Message(b)
	})
	if !sent {
		e.Close() // both ends find out by the silence
	}
}

func (e *pipeEnd) Route() Route { return Route{Transport: Memory} }

func (e *pipeEnd) Close() {
	if !e.closed.Swap(true) {
		e.line.clock.At(e.line.clock.Now()+Linger, e.line.Abandon)
	}
}

type deaf struct{}

func (deaf) Datagram([]byte) {}
func (deaf) Message([]byte)  {}
func (deaf) Closed(error)    {}
