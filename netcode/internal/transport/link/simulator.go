package link

import (
	"cmp"
	"math/rand/v2"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/wire"
)

// Conditions describe one direction of a bad network. See netcode.Link.
type Conditions struct {
	Lag, Jitter time.Duration
	Loss        float64
	Burst       float64
	Duplicate   float64
	Reorder     float64
	Bandwidth   int
	Queue       time.Duration
}

const (
	// overtaken is how long a reordered packet is held back: enough for the next
	// one at 60 Hz to pass it.
	overtaken = 25 * time.Millisecond
	// resendAfter is added to a round trip for each loss of a reliable packet.
	resendAfter = 30 * time.Millisecond
	// maxInFlight bounds a Line. Past it, datagrams are dropped as by a router.
	maxInFlight = 1 << 14
	// defaultQueue stands for a Queue of zero.
	defaultQueue = time.Second
	// headerSize is what UDP and IP add to each wire.MaxPacket bytes, or fewer.
	headerSize = 28
)

// Simulator holds the conditions and the dice that its Lines share. It is safe
// for concurrent use.
type Simulator struct {
	mu         sync.Mutex
	conditions Conditions
	dice       *rand.Rand
}

// NewSimulator returns a simulator whose luck depends on seed alone.
func NewSimulator(c Conditions, seed uint64) *Simulator {
	return &Simulator{conditions: c, dice: rand.New(rand.NewPCG(seed, 0))}
}

// Set changes the conditions for packets sent from now on.
func (s *Simulator) Set(c Conditions) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conditions = c
}

// Perfect reports whether packets may go around the simulator.
func (s *Simulator) Perfect() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conditions == Conditions{}
}

// lost rolls for one packet. With bursts, losses follow a two-state chain whose
// runs average Burst packets and whose share is still Loss.
func (s *Simulator) lost(previousLost bool) bool {
	c := s.conditions
	chance := c.Loss
	if c.Burst > 1 && c.Loss < 1 {
		// A share near 1 cannot be reached with short runs.
		run := max(c.Burst, c.Loss/(1-c.Loss))
		chance = c.Loss / (1 - c.Loss) / run
		if previousLost {
			chance = 1 - 1/run
		}
	}
	return s.dice.Float64() < chance
}

// travel rolls for one packet's time on the way.
func (s *Simulator) travel() time.Duration {
	c := s.conditions
	d := c.Lag + time.Duration((2*s.dice.Float64()-1)*float64(c.Jitter))
	if s.dice.Float64() < c.Reorder {
		d += overtaken + 2*c.Jitter
	}
	return max(d, 0)
}

// Line is one direction of a simulated network. A packet is the function that
// delivers it; those run one at a time, in order of arrival, and never from
// within a Line's methods. A Line is safe for concurrent use.
type Line struct {
	sim   *Simulator
	clock clock.Clock
	cut   func() bool // unless nil, says whether all is lost just now

	delivering sync.Mutex

	// Guarded by sim.mu.
	flying       clock.Agenda[func()]
	previousLost bool
	waiting      []func()      // reliable packets, the first of which is being resent
	lastReliable time.Duration // arrival of the latest reliable packet
	busyUntil    time.Duration // when the queue for the bandwidth will be empty
}

// Line returns a new line that delivers on c.
func (s *Simulator) Line(c clock.Clock) *Line { return &Line{sim: s, clock: c} }

func (l *Line) isCut() bool { return l.cut != nil && l.cut() }

// enqueue puts size bytes in the queue for the bandwidth.
func (l *Line) enqueue(size int) {
	now, bandwidth := l.clock.Now(), l.sim.conditions.Bandwidth
	if bandwidth == 0 {
		l.busyUntil = now
		return
	}
	size += (size/wire.MaxPacket + 1) * headerSize
	l.busyUntil = max(l.busyUntil, now) + time.Duration(8*size)*time.Second/time.Duration(bandwidth)
}

// Send calls deliver after the journey of a packet of size bytes: never if it is lost,
// twice if it is duplicated.
func (l *Line) Send(size int, deliver func()) {
	l.sim.mu.Lock()
	defer l.sim.mu.Unlock()
	l.previousLost = l.sim.lost(l.previousLost)
	c := l.sim.conditions
	overflows := c.Bandwidth > 0 && l.busyUntil-l.clock.Now() > cmp.Or(c.Queue, defaultQueue)
	if l.previousLost || overflows || l.isCut() || l.flying.Len() >= maxInFlight {
		return
	}
	l.enqueue(size)
	l.launch(l.busyUntil+l.sim.travel(), deliver)
	if l.sim.dice.Float64() < l.sim.conditions.Duplicate {
		l.launch(l.busyUntil+l.sim.travel(), deliver)
	}
}

// SendReliably calls deliver once, after all earlier reliable packets. Each
// loss costs a round trip. It returns false, and sends nothing, if the line is
// full.
func (l *Line) SendReliably(size int, deliver func()) bool {
	l.sim.mu.Lock()
	defer l.sim.mu.Unlock()
	if len(l.waiting)+l.flying.Len() >= 2*maxInFlight {
		return false
	}
	l.enqueue(size)
	l.waiting = append(l.waiting, deliver)
	if len(l.waiting) == 1 {
		l.flush()
	}
	return true
}

// Abandon stops resending: reliable packets that have not got through never will.
func (l *Line) Abandon() {
	l.sim.mu.Lock()
	defer l.sim.mu.Unlock()
	l.waiting = nil
}

// flush sends the waiting reliable packets as one, or tries again later.
func (l *Line) flush() {
	now := l.clock.Now()
	if len(l.waiting) > 0 && (l.sim.dice.Float64() < l.sim.conditions.Loss || l.isCut()) {
		l.clock.At(now+2*l.sim.conditions.Lag+resendAfter, func() {
			l.sim.mu.Lock()
			defer l.sim.mu.Unlock()
			l.flush()
		})
		return
	}
	l.lastReliable = max(l.lastReliable, max(now, l.busyUntil)+l.sim.travel())
	for _, deliver := range l.waiting {
		l.launch(l.lastReliable, deliver)
	}
	l.waiting = nil
}

func (l *Line) launch(arrival time.Duration, deliver func()) {
	l.flying.Add(arrival, deliver)
	l.clock.At(arrival, l.land)
}

// land delivers all that is due. Timers fire in any order; the agenda does not.
func (l *Line) land() {
	l.delivering.Lock()
	defer l.delivering.Unlock()
	for deliver := l.takeDue(); deliver != nil; deliver = l.takeDue() {
		deliver()
	}
}

func (l *Line) takeDue() func() {
	l.sim.mu.Lock()
	defer l.sim.mu.Unlock()
	if t, ok := l.flying.Next(); !ok || t > l.clock.Now() {
		return nil
	}
	return l.flying.Take()
}
