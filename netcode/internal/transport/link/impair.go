package link

import (
	"bytes"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/clock"
)

// Impair puts a simulated network on top of a transport that has no packets of its
// own to lose, such as a WebSocket. While that carries the datagrams, a lost one is
// resent, and holds up all that is behind it, as it would in TCP.
func Impair(dial Dialer, sim *Simulator, c clock.Clock) Dialer {
	return func(r Receiver) Link {
		var uncounted Meter
		down := &pipeEnd{line: sim.Line(c), bytes: &uncounted.In, far: r}
		dialled := new(atomic.Pointer[leaving])
		inner := dial(arriving{down, dialled})
		l := &leaving{
			pipeEnd: pipeEnd{line: sim.Line(c), bytes: &uncounted.Out, far: sending{inner}},
			inner:   inner, down: down,
		}
		dialled.Store(l)
		return l
	}
}

// arriving is a Receiver that passes everything down a line.
type arriving struct {
	down    *pipeEnd
	dialled *atomic.Pointer[leaving] // nil until the dialer has returned
}

func (a arriving) Datagram(b []byte) {
	if l := a.dialled.Load(); l != nil {
		l.carry(a.down, b)
	}
}

func (a arriving) Message(b []byte) { a.down.SendMessage(b) }
func (a arriving) Closed(err error) { a.down.line.SendReliably(0, func() { a.down.far.Closed(err) }) }

// sending is the far end of a line that goes on over a real link.
type sending struct{ Link }

func (s sending) Datagram(b []byte) { s.SendDatagram(b) }
func (s sending) Message(b []byte)  { s.SendMessage(b) }
func (s sending) Closed(error)      {}

// leaving is the Link that Impair returns.
type leaving struct {
	pipeEnd
	inner Link
	down  *pipeEnd
}

func (l *leaving) SendDatagram(b []byte) { l.carry(&l.pipeEnd, b) }

// carry sends a datagram in one direction, as the present transport would.
func (l *leaving) carry(direction *pipeEnd, b []byte) {
	if l.Route().Transport != WebSocket {
		direction.SendDatagram(b)
	} else if !direction.closed.Load() {
		b = bytes.Clone(b)
		direction.line.SendReliably(len(b), func() { direction.far.Datagram(b) }) // a full line drops it
	}
}

// Close closes the real link behind the last message, or without it if the
// simulated one is too slow.
func (l *leaving) Close() {
	l.pipeEnd.Close()
	l.down.Close()
	l.line.SendReliably(0, l.inner.Close)
	l.line.clock.At(l.line.clock.Now()+Linger+time.Millisecond, l.inner.Close)
}

func (l *leaving) Route() Route          { return l.inner.Route() }
func (l *leaving) Done() <-chan struct{} { return l.inner.Done() }
