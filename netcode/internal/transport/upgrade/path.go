package upgrade

import "time"

const (
	// heartbeatAfter is how long an end may send nothing on the channel.
	heartbeatAfter = 200 * time.Millisecond
	// silence is how long without a packet until the channel is left. It outlasts short
	// outages, in which TCP would do worse, and leaves a second to get back onto the
	// WebSocket before a client gives up the connection.
	silence = time.Second
)

// A heartbeat is one byte on the channel, which says whether its sender hears the far
// end. A datagram is longer, and says that it does.
const (
	deaf    = 0
	hearing = 1
)

// path judges whether a data channel passes packets both ways. Each end has one and
// follows its own, so a change of transport needs no message. The zero value has heard
// nothing. assets/web/net/link/path.js is its twin.
type path struct {
	heardAt, sentAt time.Time
	farEndHears     bool
}

// received takes a packet from the channel, and reports whether it is a datagram.
func (p *path) received(now time.Time, b []byte) bool {
	datagram := len(b) > 1
	p.heardAt, p.farEndHears = now, datagram || len(b) == 1 && b[0] == hearing
	return datagram
}

func (p *path) hears(now time.Time) bool { return now.Sub(p.heardAt) < silence }

// works reports whether datagrams are to go on the channel.
func (p *path) works(now time.Time) bool { return p.farEndHears && p.hears(now) }

// heartbeat returns the one to send, or nil if none is due.
func (p *path) heartbeat(now time.Time) []byte {
	if now.Sub(p.sentAt) < heartbeatAfter {
		return nil
	}
	p.sentAt = now
	if p.hears(now) {
		return []byte{hearing}
	}
	return []byte{deaf}
}
