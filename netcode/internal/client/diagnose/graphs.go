package diagnose

import (
	"math"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/stats"
)

const (
	sampleStep       = 50 * time.Millisecond
	samplesPerSecond = int64(time.Second / sampleStep)
	samplesShown     = 10 * samplesPerSecond
	// samplesKept leaves a second before the oldest shown, for its rate of bytes.
	samplesKept = samplesShown + samplesPerSecond + 1

	// noMargin is the margin of a step in which no frame was drawn.
	noMargin = time.Duration(math.MaxInt64)
)

// graphs keeps a sample for each step of the last seconds.
type graphs struct {
	meter     *link.Meter
	roundTrip time.Duration // the latest
	bandwidth int           // likewise

	samples         [samplesKept]sample // a ring, by step
	firstStep, step int64               // step is still open
	started         bool
}

// sample is one step of the graphs, with the totals at its end.
type sample struct {
	stats.Sample
	bytesIn, bytesOut, frames int64
}

func (g *graphs) at(step int64) *sample { return &g.samples[step%samplesKept] }

// advance closes the steps before now, with the given total of frames, and returns the
// step that is open.
func (g *graphs) advance(now time.Duration, frames int64) *sample {
	step := int64(now / sampleStep)
	if !g.started {
		g.started, g.firstStep, g.step = true, step, step
		g.at(step).Margin = noMargin
	}
	for g.step = max(g.step, step-samplesKept); g.step < step; g.step++ {
		s := g.at(g.step)
		s.RoundTrip, s.Bandwidth = g.roundTrip, g.bandwidth
		s.bytesIn, s.bytesOut, s.frames = g.meter.In.Load(), g.meter.Out.Load(), frames
		*g.at(g.step + 1) = sample{Sample: stats.Sample{Margin: noMargin}}
	}
	return g.at(g.step)
}

// rates returns the bytes and frames of the second that ends with a closed step.
func (g *graphs) rates(step int64) (in, out int, frames float64) {
	steps := min(step-g.firstStep, samplesPerSecond)
	if steps <= 0 {
		return 0, 0, 0
	}
	from, to := g.at(step-steps), g.at(step)
	return int((to.bytesIn - from.bytesIn) * samplesPerSecond / steps),
		int((to.bytesOut - from.bytesOut) * samplesPerSecond / steps),
		float64((to.frames-from.frames)*samplesPerSecond) / float64(steps)
}

// history returns the closed steps from the first frame on, oldest first. A step
// without a frame repeats the margin of the one before.
func (g *graphs) history() []stats.Sample {
	history := make([]stats.Sample, 0, samplesShown)
	margin := noMargin
	for step := max(g.firstStep, g.step-samplesShown); step < g.step; step++ {
		s := g.at(step).Sample
		if s.Margin != noMargin {
			margin = s.Margin
		}
		if margin != noMargin {
			s.Margin = margin
			s.BytesIn, _, _ = g.rates(step)
			history = append(history, s)
		}
	}
	return history
}
