// Package diagnose explains a client's picture: what became of each snapshot, why
// frames went bad, and which delay would have saved them. A Monitor is fed plain
// events and knows nothing of the client that sends them.
package diagnose

import (
	"fmt"
	"slices"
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
	Render, Now, Delay, ExtraDelay time.Duration // as in stats.Client
	Drawn                          bool          // there has been a picture
	Drawing                        timeline.Drawing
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
	traffic   traffic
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
	m.traffic.fields, m.traffic.bits = welcome.Entity, nil
	m.Throttled(0, false)
}

// Throttled takes the host's word on what it holds back: its estimate of a narrow line in bits a
// second, or 0 for a wide one, and whether the delay is raised.
func (m *Monitor) Throttled(bandwidth int, raised bool) {
	m.graphs.bandwidth, m.causes.narrow, m.causes.throttled = bandwidth, bandwidth > 0, raised
}

// Arrived takes each part of a snapshot.
func (m *Monitor) Arrived(now time.Duration, part Arrival) {
	if !m.marks.started || part.Snapshot > m.marks.newest {
		m.causes.followDelay(now, part.Delay)
		m.causes.endRun(now, &part, &m.marks)
		m.causes.roughness.observe(&part, time.Second/time.Duration(m.marks.rate))
	}
	m.marks.add(&part, &m.totals)
	m.traffic.addPart(now, m.graphs.meter.In.Load())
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
	m.causes.drewAt = now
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
		RenderTime: state.Render, Now: state.Now, Delay: state.Delay, ExtraDelay: state.ExtraDelay,
		Rate: m.marks.rate, From: -1, To: -1, RoundTrip: m.graphs.roundTrip, Bandwidth: m.graphs.bandwidth,
		Timeline: m.marks.timeline(), History: m.graphs.history(), Totals: m.totals,
	}
	r.Totals.BytesIn, r.Totals.BytesOut = m.graphs.meter.In.Load(), m.graphs.meter.Out.Load()
	r.Traffic = m.traffic.report(now, r.Totals.BytesIn)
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
	r.BadFrames = slices.Clone(m.causes.runs[max(len(m.causes.runs)-runsShown, 0):])
	trouble := m.causes.trouble(state.Render, state.Delay-state.ExtraDelay, m.causes.roughness.at(m.marks.newestTime))
	if r.Cause = trouble.cause; state.Drawing == timeline.Interpolated && r.Bandwidth == 0 {
		r.Cure = trouble.cure // the other ways to draw have no delay, and on a narrow line it rises by itself
	}
	r.Verdict = m.verdict(&r, state, trouble)
	if state.ExtraDelay > 0 && state.Drawing == timeline.Interpolated {
		r.Verdict += fmt.Sprintf(" The delay is raised from %d to %d ms.", wholeMillis(state.Delay-state.ExtraDelay), wholeMillis(state.Delay))
	}
	return r
}
