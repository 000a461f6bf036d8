// Package diagnose explains a client's picture: what became of each snapshot, why
// frames went bad, and which delay would have saved them. A Monitor is fed plain
// events and knows nothing of the client that sends them.
package diagnose

import (
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/netcode/stats"
)

// Arrival is the event that one part of a snapshot has arrived.
type Arrival struct {
	wire.Part
	Snapshot int64         // Part.Seq, widened
	Time     time.Duration // the snapshot's server time
	Bytes    int
	Lateness time.Duration // behind the schedule of arrivals
	Passed   bool          // the render time was beyond it already
	Stalled  bool          // the host sent it late
	// Needed is the delay that would have bridged the wait for it. It is set for the
	// first part of a new newest snapshot.
	Needed    time.Duration
	Delay     time.Duration // in force when it arrived
	Transport string        // that carried it, such as link.UDP
}

// Frame is the event that a frame was drawn.
type Frame struct {
	timeline.Moment
	Live    bool // false if it repeats the last picture, because the link is down
	Starved bool
}

// State is what a report needs to know of the client at the moment of asking.
type State struct {
	Render, Now, Delay time.Duration // as in netcode.Stats
	Drawn              bool          // there has been a picture
	Drawing            timeline.Drawing
}

// Monitor keeps what a report is made of. It allocates only when asked for one. Times
// named now are on the client's own clock. It is not safe for concurrent use.
type Monitor struct {
	replay    bool
	transport string // of the last arrival
	totals    stats.Totals
	marks     marks
	causes    causes
	graphs    graphs
}

// NewMonitor returns a monitor that reads the traffic from meter. In a replay, the time
// between frames says nothing of the machine that recorded it, and is not judged.
func NewMonitor(meter *link.Meter, replay bool) *Monitor {
	return &Monitor{replay: replay, graphs: graphs{meter: meter}}
}

// Welcomed starts a new stream of snapshots.
func (m *Monitor) Welcomed(welcome *wire.Welcome) {
	m.causes.reconnected(welcome, &m.marks, &m.totals)
	m.marks = marks{rate: welcome.Rate, ticks: welcome.TickRate, newestTime: m.marks.newestTime}
	m.Narrowed(0)
}

// Narrowed takes the host's estimate of a narrow line in bits a second, or 0 for a wide one.
func (m *Monitor) Narrowed(bandwidth int) {
	m.graphs.bandwidth, m.causes.narrow = bandwidth, bandwidth > 0
}

// Arrived takes each part of a snapshot.
func (m *Monitor) Arrived(now time.Duration, part Arrival) {
	if !m.marks.started || part.Snapshot > m.marks.newest {
		m.causes.endRun(now, &part, &m.marks)
	}
	m.marks.add(&part, &m.totals)
	m.transport, m.graphs.roundTrip = part.Transport, part.RoundTrip
	s := m.graphs.advance(now, m.totals.Frames)
	s.TickCost = max(s.TickCost, part.TickCost)
}

// Corrected takes the error of a prediction, in the entity's own units.
func (m *Monitor) Corrected(by float64) {
	s := m.graphs.at(m.graphs.step)
	s.Correction = max(s.Correction, by)
}

// Drew takes each frame, from the first picture on.
func (m *Monitor) Drew(now time.Duration, f Frame) {
	if paused := m.replay && f.Live && f.Elapsed == 0; paused {
		return
	}
	s := m.graphs.advance(now, m.totals.Frames)
	s.Margin = min(s.Margin, m.marks.newestTime-f.Render)
	m.totals.Frames++
	if f.Starved {
		m.totals.StarvedFrames++
	}
	hitch := !m.replay && f.Live && m.causes.checkHitch(f.Moment, &m.totals)
	if f.Starved && !hitch {
		m.causes.starved(f.Render)
	}
	m.causes.conclude(now, &m.marks, &m.totals)
}

// Report returns the figures that the monitor keeps, as they stand. The caller owns its slices.
func (m *Monitor) Report(now time.Duration, state State) stats.Client {
	m.graphs.advance(now, m.totals.Frames)
	r := stats.Client{
		RenderTime: state.Render, Now: state.Now, Delay: state.Delay,
		Rate: m.marks.rate, From: -1, To: -1, RoundTrip: m.graphs.roundTrip, Bandwidth: m.graphs.bandwidth,
		Timeline: m.marks.timeline(), History: m.graphs.history(), Totals: m.totals,
	}
	r.Totals.BytesIn, r.Totals.BytesOut = m.graphs.meter.In.Load(), m.graphs.meter.Out.Load()
	r.BytesIn, r.BytesOut, r.FrameRate = m.graphs.rates(m.graphs.step - 1)
	for _, snapshot := range r.Timeline {
		switch {
		case snapshot.Bytes == 0: // it never arrived
		case snapshot.Time <= state.Render:
			r.From = snapshot.Seq
		default:
			if r.Buffered++; r.To < 0 {
				r.To = snapshot.Seq
			}
		}
	}
	m.causes.report(&r, state)
	r.Verdict = m.verdict(&r, state)
	return r
}
