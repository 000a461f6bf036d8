package udp

import "time"

const (
	// gather is how long a busy host lets packets collect before it reads them:
	// under half a tick, and input waits for the next tick in any case.
	gather = 8 * time.Millisecond
	// A host is busy above busyAbove packets in a busyPeriod, which takes about
	// six players at 60 Hz. Smaller games pay for the wake-ups and never wait.
	busyAbove  = 80
	busyPeriod = 250 * time.Millisecond
	// A round of more than floodAbove packets is half of what Linux buffers by
	// default. For floodLasts after one, packets are read as they come.
	floodAbove = 256
	floodLasts = time.Second
)

// pace decides whether a reader that has emptied its socket waits for the next
// packet or lets several collect.
type pace struct {
	round int // packets read since the last wait; counted by the reader

	period                int // packets
	periodEnds, floodEnds time.Duration
	busy                  bool
}

// gathers ends a round.
func (p *pace) gathers(now time.Duration) bool {
	if p.round > floodAbove {
		p.floodEnds = now + floodLasts
	}
	p.period, p.round = p.period+p.round, 0
	if now >= p.periodEnds {
		p.busy, p.period, p.periodEnds = p.period > busyAbove, 0, now+busyPeriod
	}
	return p.busy && now >= p.floodEnds
}
