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

const (
	// choppyOver is the usual time between frames from which motion does not look smooth.
	choppyOver = time.Second / 24
	// swampedOver is the usual time between frames from which a page, having one thread, acks so
	// late that the host may take it for a queue.
	swampedOver = time.Second / 8
	// inputWait is about how many ticks an input waits, at both ends together.
	inputWait = 2
)

// verdict says in one line how the last seconds went. The rest of r is filled in.
func (m *Monitor) verdict(r *stats.Client, state State, t trouble) string {
	starving := m.causes.open.Frames > 0
	silence := state.Now - m.marks.newestTime
	lastSecond := r.Timeline[max(len(r.Timeline)-r.Rate, 0):]
	frameRate := max(1/m.causes.usualStep.Seconds(), 1)
	switch {
	case !state.Drawn:
		return "Waiting for the first snapshots."
	case starving && silence > state.Delay+reorderWindow+time.Second/time.Duration(r.Rate):
		return fmt.Sprintf("Nothing has come from the host for %.1f s.", silence.Seconds())
	case state.Drawing == timeline.Newest:
		return "Drawing the newest snapshot as it is: each late or lost one shows as a stutter."
	case state.Drawing == timeline.Extrapolated:
		return "Drawing a guess of the present: each turn overshoots until a snapshot corrects it."
	case r.Bandwidth > 0 && r.Cause != stats.CauseStall && m.causes.usualStep > swampedOver:
		return fmt.Sprintf("The host sends less: your line is narrow, or this machine, at %.0f frames a second, is too busy.", frameRate)
	case r.Bandwidth > 0 && r.Cause != stats.CauseStall:
		return fmt.Sprintf("Your line carries about %d kbit/s, so the host sends less.", roughly(r.Bandwidth))
	case state.ExtraDelay > 0 && (r.Cause == stats.NoCause || r.Cause == stats.CauseHitch):
		return "The host is sending fewer snapshots, to see whether the line is full."
	case r.Cause != stats.NoCause:
		return m.blame(t) + advice(r.Cure, r.RoundTrip+inputWait*m.marks.ticks.Length())
	case starving || len(m.causes.suspects) > 0:
		return "Frames have just starved; the cause will show in a moment."
	case t.cured > 0:
		return fmt.Sprintf("The delay now covers what starved %s.", frames(t.cured))
	case slices.ContainsFunc(lastSecond, func(s stats.Snapshot) bool { return s.Fate == stats.Withheld }):
		return "The host is sending less than all, to spare the link: some entities are guessed."
	case m.causes.usualStep > choppyOver:
		return fmt.Sprintf("The network keeps up, but this machine draws only %.0f frames a second.", frameRate)
	default:
		return "Smooth: every frame lay between two snapshots."
	}
}

func frames(count int) string {
	if count == 1 {
		return "1 frame"
	}
	return fmt.Sprint(count, " frames")
}

func wholeMillis(d time.Duration) int64 { return d.Round(time.Millisecond).Milliseconds() }

func (m *Monitor) blame(t trouble) string {
	count, cause := frames(t.frames), t.cause
	if m.transport == link.WebSocket && (cause == stats.CauseLoss || cause == stats.CauseJitter) {
		return count + " starved because snapshots came late. On a WebSocket, TCP holds them up while it resends a lost packet."
	}
	return count + [...]string{
		stats.CauseLoss:   " starved because snapshots were lost.",
		stats.CauseJitter: " starved because snapshots came late (jitter).",
		stats.CauseStall:  " starved because the host stalled.",
		stats.CauseHitch:  " came late because this machine hitched. The network is not to blame.",
		stats.CauseSparse: " starved because snapshots are sent too rarely.",
		stats.CauseNarrow: " starved because the line was too narrow.",
	}[cause]
}

// roughly turns bits into kbit, to two digits.
func roughly(bits int) int {
	unit := 1000
	for bits/unit >= 100 {
		unit *= 10
	}
	return max((bits+unit/2)/unit*(unit/1000), 1)
}

// advice offers a delay. It warns if the picture would then be older, by the time that an
// input reaches the rules, than lag compensation can look back.
func advice(cure, inputLag time.Duration) string {
	switch {
	case cure == 0:
		return ""
	case cure+inputLag > wire.MaxRewind:
		return fmt.Sprintf(" A delay of %d ms would have hidden it, but aim would miss: that is beyond lag compensation.", cure.Milliseconds())
	default:
		return fmt.Sprintf(" A delay of %d ms would have hidden it.", cure.Milliseconds())
	}
}
