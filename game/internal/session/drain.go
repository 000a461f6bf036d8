package session

import (
	"context"
	"fmt"
	"time"

	"example.com/hindsight/scenes/scene"
)

// Drain admits nobody new, tells the players that the host is shutting down, and waits
// until they have left. The host's own bots and spectators are not waited for. It returns
// ctx's error if that ends first; the players are shown the time to ctx's deadline. Call
// [Server.Close] afterwards in either case.
func (s *Server) Drain(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok {
		s.drainDeadline.Store(&deadline)
	}
	return s.game.Drain(ctx)
}

// drainLeft is how much longer a drain will wait, or 0 if it has no deadline.
func (s *Server) drainLeft() time.Duration {
	if deadline := s.drainDeadline.Load(); deadline != nil {
		return max(time.Until(*deadline), 0)
	}
	return 0
}

func (r *room) drain() {
	notice := "The host is shutting down once you have finished"
	if left := r.drainLeft(); left > 0 {
		notice = "The host is shutting down in " + spoken(left)
		r.evening.Closes, r.roster.changed = r.Time()+left, true
	}
	r.draining = true
	r.broadcast(scene.Line{Text: notice})
	call(r.rules.Drain)
}

// spoken writes a time as "45 s" or "10 min".
func spoken(d time.Duration) string {
	if d < 2*time.Minute {
		return fmt.Sprintf("%.0f s", max(d.Seconds(), 1))
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

// endIfDrained ends a draining room in which only the host's own bots still play, or whose
// players can move to another host and have no round to finish. It also ends a private room whose
// guests have gone and left their bots behind.
func (r *room) endIfDrained() {
	guest := func(m *member) bool { return !m.bot || !m.Local() }
	plays := func(m *member) bool { return !m.Spectator() && guest(m) }
	switch {
	case r.draining && (r.roster.first(plays) == nil || r.pooled && r.rules.Drain == nil):
		r.End("the host left")
	case r.Private() && len(r.roster.members) > 0 && r.roster.first(guest) == nil:
		r.End("everyone has left")
	}
}
