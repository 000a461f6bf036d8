package link

import (
	"time"

	"example.com/hindsight/netcode/internal/clock"
)

// Impair puts a simulated network on top of a transport that has no packets of its
// own to lose, such as a WebSocket.
func Impair(dial Dialer, sim *Simulator, c clock.Clock) Dialer {
	return func(r Receiver) Link {
		var uncounted Meter
		down := &pipeEnd{line: sim.Line(c), bytes: &uncounted.In, far: r}
		inner := dial(arriving{down})
		return &leaving{
			pipeEnd: pipeEnd{line: sim.Line(c), bytes: &uncounted.Out, far: sending{inner}},
			inner:   inner, down: down,
		}
	}
}

// arriving is a Receiver that passes everything down a line.
type arriving struct{ down *pipeEnd }

func (a arriving) Datagram(b []byte) { a.down.SendDatagram(b) }
func (a arriving) Message(b []byte)  { a.down.SendMessage(b) }
func (a arriving) Closed(err error)  { a.down.line.SendReliably(func() { a.down.far.Closed(err) }) }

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

// Close closes the real link behind the last message, or without it if the
// simulated one is too slow.
func (l *leaving) Close() {
	l.pipeEnd.Close()
	l.down.Close()
	l.line.SendReliably(l.inner.Close)
	l.line.clock.At(l.line.clock.Now()+Linger+time.Millisecond, l.inner.Close)
}

func (l *leaving) Route() Route          { return RouteOf(l.inner) }
func (l *leaving) Done() <-chan struct{} { return Done(l.inner) }
