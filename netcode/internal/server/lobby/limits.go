package lobby

import (
	"cmp"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// helloTimeout is how long a connection may go without a hello.
	helloTimeout = 5 * time.Second
	// minConnections is the least limit on connections that follows from the seats.
	minConnections = 256
	// spareLingering is how many closed links an address may have beyond twice its limit on
	// open ones. That leaves room for all its players to quit and come back at once.
	spareLingering = 16
)

// address is what one address prefix uses of the host.
type address struct {
	connections int
	unseated    int // of those, as mostExpendable last counted them
	hooks       int // calls of Admit that have not returned
	// lingering holds, oldest first, the times at which its links were closed. Each takes
	// memory for link.Linger more.
	lingering []time.Duration
}

// limited reports whether MaxPerAddress applies. Loopback may be a proxy for everyone.
func (c *connection) limited() bool {
	return c.prefix.IsValid() && !c.origin.Addr.Unmap().IsLoopback()
}

// Accept implements link.Lobby.
func (l *Lobby) Accept(out link.Link, from link.Origin) (link.Receiver, error) {
	c := &connection{
		lobby: l, link: out, origin: from, prefix: link.PrefixOf(from.Addr), opened: l.Clock.Now(),
		messages: clock.Allowance{Burst: messageBurst, Every: messageEvery},
	}
	c.deadline = c.opened + from.Opening + helloTimeout
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	if why := l.checkLimits(c); why != nil {
		l.countRefusal(from.Addr, why)
		return nil, why
	}
	if l.addresses[c.prefix] == nil {
		l.addresses[c.prefix] = &address{}
	}
	c.address = l.addresses[c.prefix]
	c.address.connections++
	l.connections[c] = struct{}{}
	l.keepSweeping()
	return c, nil
}

func (l *Lobby) checkLimits(c *connection) *wire.Refusal {
	switch {
	case l.closing.Load() == shutdown:
		return shutdown
	case c.origin.Local:
		return nil
	}
	if a := l.addresses[c.prefix]; a != nil && c.limited() {
		a.forgetLingering(c.opened)
		switch {
		case a.connections >= l.MaxPerAddress:
			return wire.Refuse(wire.CodeBusy, "the host takes at most %d connections from one address", l.MaxPerAddress)
		case len(a.lingering) >= 2*l.MaxPerAddress+spareLingering:
			return wire.Refuse(wire.CodeBusy, "your address has opened and closed too many connections; try again in a second")
		}
	}
	limit := l.MaxConnections
	if limit == 0 {
		limit = max(minConnections, 2*l.capacity)
	}
	if len(l.connections) < limit {
		return nil
	}
	busy := wire.Refuse(wire.CodeBusy, "the host has all the connections that it takes (%d); try again later", limit)
	idle := l.mostExpendable()
	if idle == nil {
		return busy
	}
	idle.end(busy)
	l.removeConnection(idle)
	return nil
}

// mostExpendable returns the connection that gives way when the host is full: the oldest
// without a seat, of the address that has most such. It returns nil if all have seats.
func (l *Lobby) mostExpendable() *connection {
	unseated := make([]*connection, 0, minConnections)
	for c := range l.connections {
		if c.state != seated && !c.origin.Local {
			unseated = append(unseated, c)
			c.address.unseated = 0
		}
	}
	for _, c := range unseated {
		c.address.unseated++
	}
	var worst *connection
	for _, c := range unseated {
		if worst == nil || cmp.Or(c.address.unseated-worst.address.unseated, cmp.Compare(worst.opened, c.opened)) > 0 {
			worst = c
		}
	}
	return worst
}

// removeConnection undoes Accept, if that is still to be done.
func (l *Lobby) removeConnection(c *connection) {
	if c.state == gone {
		return
	}
	c.state = gone
	delete(l.connections, c)
	c.address.connections--
	if c.limited() {
		c.address.lingering = append(c.address.lingering, l.Clock.Now())
	}
}

func (a *address) forgetLingering(now time.Duration) {
	a.lingering = slices.DeleteFunc(a.lingering, func(closed time.Duration) bool { return now-closed >= link.Linger })
}

func (l *Lobby) sweepConnections(now time.Duration) {
	for c := range l.connections {
		if now >= c.deadline {
			c.endIf(overdue[c.state])
		}
	}
	for prefix, a := range l.addresses {
		if a.forgetLingering(now); a.connections+a.hooks+len(a.lingering) == 0 {
			delete(l.addresses, prefix)
		}
	}
}
