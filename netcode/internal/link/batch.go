package link

import "slices"

// Batch lets the datagrams of one tick share a system call. The zero value is
// ready. It is not safe for concurrent use.
type Batch struct {
	sockets []Flusher // those with queued datagrams: one for each listener
}

// Flusher is a socket that has queued datagrams.
type Flusher interface {
	// Flush sends them without waiting for the network.
	Flush()
}

// SendDatagram is l.SendDatagram, but the datagram may wait for Flush. A link takes
// part through a method QueueDatagram, which returns nil if it queued nothing.
func (b *Batch) SendDatagram(l Link, datagram []byte) {
	batching, ok := l.(interface{ QueueDatagram([]byte) Flusher })
	if !ok {
		l.SendDatagram(datagram)
	} else if socket := batching.QueueDatagram(datagram); socket != nil && !slices.Contains(b.sockets, socket) {
		b.sockets = append(b.sockets, socket)
	}
}

// Flush sends all that waits.
func (b *Batch) Flush() {
	for _, socket := range b.sockets {
		socket.Flush()
	}
	b.sockets = slices.Delete(b.sockets, 0, len(b.sockets))
}
