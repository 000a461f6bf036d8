package link

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"
)

// Pending is the Link of a dialer that has yet to choose among several. It keeps the
// messages that it is given, and drops the datagrams, until the dialer hands it the winner.
type Pending struct {
	receiver Receiver
	life     context.Context
	end      context.CancelFunc
	done     chan struct{}
	winner   atomic.Pointer[Link] // set under mu

	mu      sync.Mutex
	waiting [][]byte
	backlog int // in bytes
}

// NewPending returns a link whose winner will deliver to r. The dialer must call Resolve.
func NewPending(r Receiver) *Pending {
	p := &Pending{receiver: r, done: make(chan struct{})}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// Context ends when the link is closed or done. The dialer should then stop choosing.
func (p *Pending) Context() context.Context { return p.life }

// Resolve gives the winner the waiting messages, and from now on every call. If p has been
// closed, it closes the winner instead. Call it exactly once, with Nowhere if nothing won.
func (p *Pending) Resolve(winner Link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		winner.Close()
	}
	for _, message := range p.waiting {
		winner.SendMessage(message)
	}
	p.waiting = nil
	p.winner.Store(&winner)
	go func() {
		<-winner.Done()
		p.end()
		close(p.done)
	}()
}

func (p *Pending) current() Link {
	if winner := p.winner.Load(); winner != nil {
		return *winner
	}
	return Nowhere{}
}

// SendMessage implements Link.
func (p *Pending) SendMessage(b []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.winner.Load() != nil:
		p.current().SendMessage(b)
	case p.life.Err() != nil:
	case p.backlog+len(b) > MaxBacklog:
		p.end()
		go p.receiver.Closed(ErrBacklog)
	default:
		p.waiting, p.backlog = append(p.waiting, bytes.Clone(b)), p.backlog+max(len(b), 1)
	}
}

// Close implements Link.
func (p *Pending) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end()
	p.current().Close()
}

// SendDatagram implements Link.
func (p *Pending) SendDatagram(b []byte) { p.current().SendDatagram(b) }

// Hold implements Link.
func (p *Pending) Hold() Held { return p.current().Hold() }

// Route implements Link.
func (p *Pending) Route() Route { return p.current().Route() }

// Done implements Link.
func (p *Pending) Done() <-chan struct{} { return p.done }
