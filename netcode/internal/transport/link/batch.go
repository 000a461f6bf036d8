package link

import "slices"

// Batch lets all that one tick sends share packets and system calls. The zero value is
// ready. It is not safe for concurrent use.
type Batch struct {
	held    []Held
	sockets []Flusher // one for each listener
}

// Held is a link that is keeping back what it is given, until it is released or closed.
type Held interface {
	// Release sends what was kept, or leaves it with the socket that it returns.
	Release() Flusher
}

// Flusher is a socket that has queued packets.
type Flusher interface {
	// Flush sends them without waiting for the network.
	Flush()
}

// Add lets what is sent on l wait for Flush, and returns l.
func (b *Batch) Add(l Link) Link {
	if held := l.Hold(); held != nil {
		b.held = append(b.held, held)
	}
	return l
}

// Flush sends all that waits.
func (b *Batch) Flush() {
	for _, held := range b.held {
		if socket := held.Release(); socket != nil && !slices.Contains(b.sockets, socket) {
			b.sockets = append(b.sockets, socket)
		}
	}
	for _, socket := range b.sockets {
		socket.Flush()
	}
	b.held, b.sockets = slices.Delete(b.held, 0, len(b.held)), slices.Delete(b.sockets, 0, len(b.sockets))
}
