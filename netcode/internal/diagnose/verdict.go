package diagnose

import (
	"fmt"
	"slices"
	"time"
)

// verdict says in one line how the last seconds went. The rest of r is filled in.
func (m *Monitor) verdict(r *Report, state State) string {
	starving := m.causes.open.Frames > 0
	silence := state.Now - m.marks.newestTime
	lastSecond := r.Timeline[max(len(r.Timeline)-r.Rate, 0):]
	switch {
	case !state.Drawn:
		return "Waiting for the first snapshots."
	case starving && silence > state.Delay+reorderWindow+time.Second/time.Duration(r.Rate):
		return fmt.Sprintf("Nothing has come from the host for %.1f s.", silence.Seconds())
	case r.Cause != NoCause:
		return blame(r.Cause, m.causes.recent(state.Render).frames[r.Cause]) + advice(r.Cure)
	case starving || len(m.causes.suspects) > 0:
		return "Frames have just starved; the cause will show in a moment."
	case slices.ContainsFunc(lastSecond, func(s Snapshot) bool { return s.Fate == Withheld }):
		return "The host is sending less than all, to spare the link: some entities are guessed."
	default:
		return "Smooth: every frame lay between two snapshots."
	}
}

func blame(cause Cause, frames int) string {
	count := fmt.Sprint(frames, " frames")
	if frames == 1 {
		count = "1 frame"
	}
	return count + [...]string{
		Loss:   " starved because snapshots were lost.",
		Jitter: " starved because snapshots came late (jitter).",
		Stall:  " starved because the host stalled.",
		Hitch:  " came late because this machine hitched. The network is not to blame.",
		Sparse: " starved because snapshots are sent too rarely.",
	}[cause]
}

func advice(cure time.Duration) string {
	if cure == 0 {
		return ""
	}
	return fmt.Sprintf(" A delay of %d ms would have hidden it.", cure.Milliseconds())
}
