package host

import (
	"errors"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// A client may send messageBurst messages at once, then one each messageEvery.
	// Ours keeps to half of that, so that a link that bunches them does no harm.
	messageBurst = 2 * wire.CommandBurst
	messageEvery = wire.CommandEvery / 2
	// maxWaiting bounds an inbox between two ticks. Further datagrams are dropped.
	// Messages get room for a whole burst more, and then end the connection.
	maxWaiting = 64
)

// peer is one connection. It is the link.Receiver that transports call.
type peer struct {
	lobby  *Lobby
	link   link.Link
	origin link.Origin
	opened time.Duration
	room   *Room // guarded by lobby.mu; nil before the hello

	mu        sync.Mutex
	greeted   bool
	neglected bool // the room has not collected the inbox since expire last ran
	messages  clock.Allowance
	inbox     inbox
	ended     bool
	why       *wire.Refusal // nil if the link just broke
}

// inbox is what has arrived since the last tick. Its memory is reused.
type inbox struct {
	items []item
	bytes []byte
}

type item struct {
	at         time.Duration
	start, end int           // of a datagram in bytes, or else
	command    *wire.Payload // a command
}

func newPeer(l *Lobby, out link.Link, from link.Origin) *peer {
	return &peer{lobby: l, link: out, origin: from, opened: l.Clock.Now(), messages: clock.Allowance{Burst: messageBurst, Every: messageEvery}}
}

func (p *peer) Datagram(b []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if in := &p.inbox; p.greeted && !p.ended && len(in.items) < maxWaiting && len(b) <= wire.MaxDatagram {
		in.items = append(in.items, item{at: p.lobby.Clock.Now(), start: len(in.bytes), end: len(in.bytes) + len(b)})
		in.bytes = append(in.bytes, b...)
	}
}

func (p *peer) Message(b []byte) {
	hello, no := p.read(b)
	if hello != nil {
		no = p.lobby.greet(p, hello)
	}
	if no != nil {
		p.end(no)
	}
}

// read queues a command, or returns a hello to answer or a reason to end.
func (p *peer) read(b []byte) (*wire.Hello, *wire.Refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.ended:
		return nil, nil
	case len(b) > wire.MaxCommand:
		return nil, refusal(wire.CodeProtocol, "a message of %d bytes is over the limit of %d", len(b), wire.MaxCommand)
	case !p.messages.Take(p.lobby.Clock.Now()) || len(p.inbox.items) >= maxWaiting+messageBurst:
		return nil, refusal(wire.CodeProtocol, "too many messages: the limit is %d a second", time.Second/messageEvery)
	}
	m, err := wire.ParseMessage(b)
	switch {
	case err != nil:
		return nil, refusal(wire.CodeProtocol, "%v", err)
	case m.Bye != nil:
		return nil, &wire.Refusal{Code: wire.CodeQuit}
	case p.greeted == (m.Hello != nil):
		return nil, refusal(wire.CodeProtocol, "a hello must come first, and once")
	case m.Command != nil:
		p.inbox.items = append(p.inbox.items, item{command: m.Command})
	}
	p.greeted = true
	return m.Hello, nil
}

func (p *peer) Closed(err error) {
	var why *wire.Refusal
	errors.As(err, &why)
	p.end(why)
}

// expire ends a connection that has not said hello, or whose room hangs and so can
// time out nobody. Otherwise it comes again.
func (p *peer) expire() {
	p.mu.Lock()
	greeted, ended, neglected := p.greeted, p.ended, p.neglected
	p.neglected = true
	p.mu.Unlock()
	switch {
	case ended:
	case !greeted:
		p.end(refusal(wire.CodeTimeout, "no hello came within %v", helloTimeout))
	case neglected:
		p.end(refusal(wire.CodeTimeout, "the room does not answer"))
	default:
		p.lobby.Clock.At(p.lobby.Clock.Now()+helloTimeout, p.expire)
	}
}

// end tells the client why, if there is a reason, and closes the link. Only the
// first call counts. The room finds out in its next tick.
func (p *peer) end(why *wire.Refusal) {
	p.mu.Lock()
	already := p.ended
	if !already {
		p.ended, p.why = true, why
	}
	p.mu.Unlock()
	if already {
		return
	}
	if why != nil && why.Code != wire.CodeQuit {
		p.link.SendMessage(wire.Message{Bye: why}.Marshal())
		if why.Code != wire.CodeShutdown && why.Code != wire.CodeReplaced {
			p.lobby.journal.refused(p.origin.Addr, why)
		}
	}
	p.link.Close()
	p.lobby.exit(p)
}

// collect swaps the inbox for spare, and says whether and why the connection ended.
func (p *peer) collect(spare *inbox) (ended bool, why *wire.Refusal) {
	clear(spare.items)
	spare.items, spare.bytes = spare.items[:0], spare.bytes[:0]
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inbox, *spare, p.neglected = *spare, p.inbox, false
	return p.ended, p.why
}
