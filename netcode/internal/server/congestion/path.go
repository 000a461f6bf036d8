package congestion

import "time"

const (
	// intervalLength is the least time between two updates of the rate: DELTA, in RFC 8698.
	intervalLength = 50 * time.Millisecond
	// intervalsKept covers the longest span that is asked for.
	intervalsKept = 16
	// maxStep bounds what one interval or one sample counts for, so that an outage moves little.
	maxStep = 250 * time.Millisecond
	// baseWindow is half of the time for which the least RTT is remembered.
	baseWindow = 5 * time.Second
	// spikeMemory is the time constant with which spikes are forgotten.
	spikeMemory = 8 * time.Second
	// The inverse of a new sample's weight in each smoothed figure.
	rttSmoothing, wobbleSmoothing, spikeSmoothing = 8, 16, 4
)

// span sums up consecutive acks.
type span struct {
	from, to                Ack           // from is the last ack before the span
	rtt                     time.Duration // the least
	acks, packets, received int
}

func (s span) length() time.Duration { return s.to.At - s.from.At }

// step is the seconds for which an interval moves the rate.
func (s span) step() float64 { return min(s.length(), maxStep).Seconds() }

// throughput is the bytes a second that left the path, whether they arrived or were lost. It is
// no more than was sent, even if the acks came in a bunch.
func (s span) throughput() float64 {
	return float64(s.to.Sent-s.from.Sent) / max(s.length(), s.to.SentAt-s.from.SentAt, time.Millisecond).Seconds()
}

func (s span) loss() float64 {
	return max(float64(s.packets-s.received), 0) / float64(max(s.packets, 1))
}

// receiveRate is the bytes a second that arrived.
func (s span) receiveRate() float64 { return s.throughput() * (1 - s.loss()) }

// path measures how late, how fast and how completely packets arrive.
type path struct {
	intervals [intervalsKept]span // a ring
	closed    int
	open      span

	rtt, lastRTT time.Duration // smoothed, and the latest sample
	// wobble is the mean step from one sample to the next. spike is the size of recent falls that
	// were too steep for a queue that drains.
	wobble, spike time.Duration

	// tailDrops counts the losses after which the RTT fell, less twice the others. A full queue drops
	// a packet that would have lengthened it, whereas random loss leaves the RTT as it is.
	tailDrops int

	// base is the RTT of the path with an empty queue. nextBase is the least since baseSince.
	base, nextBase, baseSince time.Duration
}

// add takes an ack, and reports whether it closes an interval.
func (p *path) add(a Ack) bool {
	rtt := max(a.At-a.SentAt, 0)
	if p.open.from.Sent == 0 {
		p.open, p.rtt, p.lastRTT = span{from: a, to: a}, rtt, rtt
		p.setBase(min(p.base, rtt), a.At)
		return false
	}
	p.rtt += (rtt - p.rtt) / rttSmoothing
	before := p.open.to
	p.wobble += (min((rtt-p.lastRTT).Abs(), maxStep/2) - p.wobble) / wobbleSmoothing
	p.spike -= time.Duration(float64(p.spike) * min(max(float64(a.At-before.At)/float64(spikeMemory), 0), 1))
	fall := min(2*(p.lastRTT-rtt)-(a.SentAt-before.SentAt), maxStep) // a probe sends half or more
	p.spike += max(fall-p.spike, 0) / spikeSmoothing
	if lost := a.Packets - a.Received; lost > 0 {
		if spacing := (a.SentAt - before.SentAt) / time.Duration(a.Packets); p.lastRTT-rtt > max(spacing/3, p.wobble) {
			p.tailDrops++
		} else {
			p.tailDrops = max(p.tailDrops-2, 0)
		}
	}
	p.lastRTT, p.base, p.nextBase = rtt, min(p.base, rtt), min(p.nextBase, rtt)

	s := &p.open
	if s.acks == 0 || rtt < s.rtt {
		s.rtt = rtt
	}
	s.to, s.acks, s.packets, s.received = a, s.acks+1, s.packets+a.Packets, s.received+a.Received
	if s.length() < intervalLength {
		return false
	}
	p.intervals[p.closed%intervalsKept] = *s
	p.closed++
	p.open = span{from: a, to: a}
	return true
}

// last returns the latest intervals as one: as many as it takes to have that length and that
// many acks, or all that are kept.
func (p *path) last(length time.Duration, acks int) span {
	sum := p.intervals[(p.closed-1)%intervalsKept]
	for n := 2; n <= min(p.closed, intervalsKept) && (sum.length() < length || sum.acks < acks); n++ {
		s := &p.intervals[(p.closed-n)%intervalsKept]
		sum.from, sum.rtt = s.from, min(sum.rtt, s.rtt)
		sum.acks, sum.packets, sum.received = sum.acks+s.acks, sum.packets+s.packets, sum.received+s.received
	}
	return sum
}

// above returns by how much a span's least RTT is over another RTT, beyond what jitter explains.
func (p *path) above(s span, rtt time.Duration) time.Duration { return max(s.rtt-rtt-p.jitter(), 0) }

// jitter is how far the RTT strays with no queue.
func (p *path) jitter() time.Duration { return max(p.wobble*3/2, p.spike) }

// RTT is the smoothed round-trip time, or 0 before the first ack.
func (p *path) RTT() time.Duration { return p.rtt }

func (p *path) setBase(rtt, now time.Duration) { p.base, p.nextBase, p.baseSince = rtt, rtt, now }

// ageBase forgets old samples, so that the base follows a path that has slowly become longer.
func (p *path) ageBase(now time.Duration) {
	if now-p.baseSince >= baseWindow {
		p.base, p.nextBase, p.baseSince = p.nextBase, p.lastRTT, now
	}
}
