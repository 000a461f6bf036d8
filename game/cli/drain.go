package cli

import (
	"context"
	"errors"

	"example.com/hindsight/game/internal/session"
)

// drainHost gives a host's players the time of -drain to finish. ended is the run's
// context, which has ended. The end of -duration waits for nobody.
func (r *run) drainHost(ended context.Context, server *session.Server) {
	cause := context.Cause(ended)
	if r.drain == 0 || errors.Is(cause, errDuration) {
		return
	}
	r.logger.Info("draining", "reason", cause, "limit", r.drain)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ended), r.drain)
	defer cancel()
	// Close reports the other errors, which are crashes of the rules.
	if err := server.Drain(ctx); errors.Is(err, context.DeadlineExceeded) {
		r.logger.Warn("the time to drain is over, and some are still playing")
	}
}

// untilDrained returns a context that ends once ctx has and the host has drained, so that
// the host's window stays open meanwhile. Call stop when the window has closed.
func (r *run) untilDrained(ctx context.Context, server *session.Server) (_ context.Context, stop func()) {
	drained, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() {
		r.drainHost(ctx, server)
		cancel()
	})
	return drained, func() {
		forget()
		cancel()
	}
}
