package broker

import (
	"maps"
	"sync"
	"time"

	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/internal/transport/invite"
)

const (
	// silenceLimit is how long a host of the pool may be silent before it counts as gone. That
	// outlasts a dead hub, which a host notices within 15 s, and leaves its players time to be
	// placed anew before they give up.
	silenceLimit = 30 * time.Second
	// leastWait is for a host whose silence the hub noticed late, being paused itself.
	leastWait = 5 * time.Second
)

// Departures remembers the hosts of the pool that have lately left a directory. One that hung
// up has gone. One that fell silent is missing: it may be back, with its rooms and seats. The
// zero value is ready, and safe for concurrent use.
type Departures struct {
	mu     sync.Mutex
	byCode map[invite.Code]departure
}

type departure struct {
	member       *pool.Member
	at           time.Time
	missingUntil time.Time
}

// Wait returns how much longer a host that was last heard at that time counts as missing.
func Wait(heard time.Time) time.Duration { return max(silenceLimit-time.Since(heard), leastWait) }

// Add notes that a host has left, and is missing for wait. A nil member is not of the pool.
func (d *Departures) Add(m *pool.Member, wait time.Duration) {
	if m == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byCode == nil {
		d.byCode = map[invite.Code]departure{}
	}
	now := time.Now()
	maps.DeleteFunc(d.byCode, func(_ invite.Code, old departure) bool { return now.Sub(old.at) > silenceLimit })
	d.byCode[m.Code] = departure{m, now, now.Add(wait)}
}

// Remove notes that a host is back.
func (d *Departures) Remove(code invite.Code) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.byCode, code)
}

// Of returns how much longer a host counts as missing, and whether it is known to have left.
func (d *Departures) Of(code invite.Code) (wait time.Duration, known bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	left, known := d.byCode[code]
	return max(time.Until(left.missingUntil), 0), known
}

// Missing yields the hosts that are missing, as they last reported.
func (d *Departures) Missing(yield func(*pool.Member) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, left := range d.byCode {
		if time.Now().Before(left.missingUntil) && !yield(left.member) {
			return
		}
	}
}
