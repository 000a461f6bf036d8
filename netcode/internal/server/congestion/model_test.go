package congestion

import (
	"math/rand/v2"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
)

const (
	ms      = time.Millisecond
	tick    = time.Second / 60
	headers = 28
)

// network is one bottleneck, for flows whose packets have sizes and no content. A minute on it takes
// a hundredth of the time that it takes with a real world.
type network struct {
	*clock.Fake
	line  *link.Line
	group Group
	dice  *rand.Rand
}

func newNetwork(seed uint64, kbits int, queue time.Duration) *network {
	n := &network{Fake: &clock.Fake{}, dice: rand.New(rand.NewPCG(seed, 1))}
	n.line = link.NewSimulator(link.Conditions{Bandwidth: 1000 * kbits, Queue: queue}, seed).Line(n.Fake)
	return n
}

// flow is a host that has a snapshot for each tick, and a client that acks them. Behind the
// bottleneck it has a link of its own.
type flow struct {
	*Controller
	n        *network
	sim      *link.Simulator
	down, up *link.Line

	// The host:
	size, acked, gap int // gap is in ticks
	credit           float64
	packets          []sentPacket // by number, from 1
	heldBack         bool

	// The client:
	newest               int
	bits                 uint32
	arrivedAt, busyUntil time.Duration

	outcome
}

type sentPacket struct {
	at    time.Duration
	sent  int64
	acked bool
}

// outcome is how a flow has fared. withheld and narrow count ticks.
type outcome struct {
	withheld, narrow, bytes int
	delays                  []time.Duration
}

func (o outcome) delay95() time.Duration {
	return slices.Sorted(slices.Values(o.delays))[len(o.delays)*95/100]
}

// join starts a flow with snapshots of that size. Half of all clients are idle, and ack every fourth tick.
func (n *network) join(size int, c link.Conditions) *flow {
	f := &flow{Controller: New(), n: n, size: size, sim: link.NewSimulator(c, n.dice.Uint64()), packets: make([]sentPacket, 1)}
	f.down, f.up = f.sim.Line(n.Fake), f.sim.Line(n.Fake)
	n.At((n.Now()+3*c.Lag).Truncate(tick)+tick, func() {
		f.Start(n.Now(), time.Second, &n.group)
		n.Loop(func(now time.Duration) (time.Duration, bool) {
			f.send(now)
			return now + tick, true
		})
	})
	ticks, every := 0, 1+3*n.dice.IntN(2)
	n.Loop(func(now time.Duration) (time.Duration, bool) {
		if ticks++; now >= f.busyUntil && ticks%max(every, f.gap) == 0 {
			f.sendAck()
		}
		return now + tick + 7*time.Microsecond, true // its crystal is not the host's
	})
	return f
}

// send paces snapshots as package replicate does: fewer of them, and from 20 a second smaller ones.
func (f *flow) send(now time.Duration) {
	if f.Bandwidth() > 0 {
		f.narrow++
	}
	size, last := f.size, f.packets[len(f.packets)-1]
	if f.Congested() {
		f.credit = min(max(f.credit, -f.rate/4), 0) + f.rate*tick.Seconds()
		if f.credit < 0 && now-last.at < 250*ms {
			f.heldBack, f.withheld = true, f.withheld+1
			return
		}
		size = min(size, max(int(f.rate/20), 120))
		f.heldBack, f.credit = f.heldBack || size < f.size, f.credit-float64(size)
	}
	number := len(f.packets)
	f.packets, f.gap = append(f.packets, sentPacket{at: now, sent: last.sent + int64(size)}), min(int((now-last.at+ms)/tick), 6)
	arrive := func() {
		f.bytes, f.delays = f.bytes+size, append(f.delays, f.n.Now()-now)
		f.n.At(max(f.n.Now(), f.busyUntil), func() { f.receive(number) })
	}
	f.n.At(now+time.Duration(f.n.dice.IntN(100)), func() { // so that no flow is always last
		f.n.line.Send(size-headers, func() { f.down.Send(size-headers, arrive) })
	})
}

func (f *flow) receive(number int) {
	if number > f.newest {
		f.newest, f.bits, f.arrivedAt = number, f.bits<<(number-f.newest), f.n.Now()
	}
	f.bits |= 1 << (f.newest - number)
}

func (f *flow) sendAck() {
	newest, bits, held := f.newest, f.bits, f.n.Now()-f.arrivedAt
	f.up.Send(20, func() {
		if newest <= f.acked {
			return
		}
		p := f.packets[newest]
		a := Ack{SentAt: p.at, At: f.n.Now() - held, Sent: p.sent, Packets: min(newest-f.acked, 32), Limited: f.heldBack}
		for i := range min(32, newest) {
			if p := &f.packets[newest-i]; bits>>i&1 == 1 && !p.acked {
				p.acked = true
				a.Received++
			}
		}
		f.acked, f.heldBack = newest, false
		f.Acked(a)
	})
}
