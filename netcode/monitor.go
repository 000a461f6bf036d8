package netcode

import (
	"math"
	"time"

	"example.com/hindsight/netcode/internal/client"
	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	sampleStep       = 50 * time.Millisecond
	samplesPerSecond = int64(time.Second / sampleStep)
	samplesShown     = 10 * samplesPerSecond
	// samplesKept leaves a second before the oldest shown, for its rate of bytes.
	samplesKept = samplesShown + samplesPerSecond + 1
)

// monitor watches a client's machine, and keeps what [Stats] is made of. It does not
// allocate until it is asked.
type monitor struct {
	machine   *client.Machine
	meter     *link.Meter
	replay    bool
	recording *record.Writer // or nil

	totals Totals
	marks  marks
	causes causes
	watch  watch

	samples         [samplesKept]sample // a ring, by step
	firstStep, step int64
	sampling        bool
	roundTrip       time.Duration
}

// sample is one step of the graphs, with the totals at its end.
type sample struct {
	Sample
	bytesIn, bytesOut, frames int64
}

const noMargin = time.Duration(math.MaxInt64)

func (m *monitor) Welcomed(now time.Duration, welcome *wire.Welcome) {
	m.causes.reconnected(welcome, &m.marks, &m.totals)
	m.marks, m.watch = marks{rate: welcome.Rate, newestTime: m.marks.newestTime}, watch{}
	if m.recording != nil {
		public := *welcome
		public.Token = ""
		m.recording.Add(now, record.Message, wire.Message{Welcome: &public}.Marshal())
	}
}

func (m *monitor) Received(now time.Duration, datagram bool, b []byte) {
	if m.recording == nil {
		return
	}
	kind := record.Message
	if datagram {
		kind = record.Datagram
	}
	m.recording.Add(now, kind, b)
}

func (m *monitor) Arrived(now time.Duration, part client.Arrival) {
	if !m.marks.started || part.Snapshot > m.marks.newest {
		m.causes.fed(now, &part, &m.marks, m.machine.Delay())
	}
	m.marks.add(&part, &m.totals)
	m.roundTrip = part.RoundTrip
	s := m.sampleAt(now)
	s.TickCost = max(s.TickCost, part.TickCost)
}

func (m *monitor) Corrected(by float64) {
	s := m.sample(m.step)
	s.Correction = max(s.Correction, by)
}

// drew takes each frame.
func (m *monitor) drew(now time.Duration, p *client.Picture) {
	if paused := m.replay && p.Live && p.Moment.Elapsed == 0; paused || !p.Drawn || m.machine.Err() != nil {
		return
	}
	s := m.sampleAt(now)
	s.Margin = min(s.Margin, m.marks.newestTime-p.Moment.Render)
	m.totals.Frames++
	if p.Starved {
		m.totals.StarvedFrames++
	}
	// How a replay is stepped says nothing of the machine that recorded it.
	hitch := !m.replay && p.Live && m.causes.hitched(p.Moment, &m.totals)
	if p.Starved && !hitch {
		m.causes.starved(p.Moment.Render)
	}
	m.causes.conclude(now, &m.marks, &m.totals)
	m.watch.follow(m.machine, p)
}

func (m *monitor) sample(step int64) *sample { return &m.samples[step%samplesKept] }

// sampleAt closes the steps before now, and returns the one that is open.
func (m *monitor) sampleAt(now time.Duration) *sample {
	step := int64(now / sampleStep)
	if !m.sampling {
		m.sampling, m.firstStep, m.step = true, step, step
		m.sample(step).Margin = noMargin
	}
	for m.step = max(m.step, step-samplesKept); m.step < step; m.step++ {
		s := m.sample(m.step)
		s.RoundTrip = m.roundTrip
		s.bytesIn, s.bytesOut, s.frames = m.meter.In.Load(), m.meter.Out.Load(), m.totals.Frames
		*m.sample(m.step + 1) = sample{Sample: Sample{Margin: noMargin}}
	}
	return m.sample(m.step)
}

// rates returns the bytes and frames of the second that ends with a closed step.
func (m *monitor) rates(step int64) (in, out int, frames float64) {
	steps := min(step-m.firstStep, samplesPerSecond)
	if steps <= 0 {
		return 0, 0, 0
	}
	from, to := m.sample(step-steps), m.sample(step)
	return int((to.bytesIn - from.bytesIn) * samplesPerSecond / steps),
		int((to.bytesOut - from.bytesOut) * samplesPerSecond / steps),
		float64((to.frames-from.frames)*samplesPerSecond) / float64(steps)
}

func (m *monitor) history() []Sample {
	history := make([]Sample, 0, samplesShown)
	margin := noMargin
	for step := max(m.firstStep, m.step-samplesShown); step < m.step; step++ {
		s := m.sample(step).Sample
		if s.Margin == noMargin { // no frame fell in it
			s.Margin = margin
		}
		if margin = s.Margin; margin == noMargin {
			continue // nor in any before it
		}
		s.BytesIn, _, _ = m.rates(step)
		history = append(history, s)
	}
	return history
}

func (m *monitor) stats(now time.Duration) Stats {
	m.sampleAt(now)
	machine := m.machine
	s := Stats{
		RenderTime: machine.Clock.Render(), Now: machine.Clock.Now(now), Delay: machine.Delay(),
		ClockSpeed: machine.Clock.Speed(), Rate: m.marks.rate, From: -1, To: -1,
		RoundTrip: m.roundTrip, Jitter: machine.Clock.Jitter(),
		Timeline: m.marks.timeline(), History: m.history(),
		Watched: m.watch.report(machine), Totals: m.totals,
	}
	s.BytesIn, s.BytesOut, s.FrameRate = m.rates(m.step - 1)
	for _, mark := range s.Timeline {
		switch {
		case mark.Bytes == 0:
		case mark.Time <= s.RenderTime:
			s.From = mark.Seq
		default:
			if s.Buffered++; s.To < 0 {
				s.To = mark.Seq
			}
		}
	}
	m.causes.report(&s, s.Now-m.marks.newestTime, machine.Picture().Drawn)

	t, counts := &s.Totals, machine.Counts
	t.BytesIn, t.BytesOut = m.meter.In.Load(), m.meter.Out.Load()
	t.Packets, t.Dropped, t.Duplicates = counts.Packets, counts.Dropped, counts.Duplicates
	t.Predictions, t.Corrections = counts.Predictions, counts.Corrections
	t.ClockJumps, t.Reconnects = counts.ClockJumps, counts.Reconnects
	return s
}
