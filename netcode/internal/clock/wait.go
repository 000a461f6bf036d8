package clock

import (
	"context"
	"time"
)

// waitStep is how far Wait moves simulated time between two looks at its channel.
const waitStep = 10 * time.Millisecond

// fakeOf returns the simulated time that c runs on, or nil.
func fakeOf(c Clock) *Fake {
	switch c := c.(type) {
	case *Fake:
		return c
	case *Machine:
		return c.World
	}
	return nil
}

// Simulated reports whether all of c's work runs on the caller's own goroutine, which
// therefore cannot block until some of it is done.
func Simulated(c Clock) bool { return fakeOf(c) != nil }

// Wait blocks until done is closed or ctx ends, and reports whether done is closed.
// Simulated time passes meanwhile, so do not call it from that clock's own work.
func Wait(ctx context.Context, c Clock, done <-chan struct{}) bool {
	fake := fakeOf(c)
	for {
		select {
		case <-done:
			return true
		default:
		}
		switch {
		case ctx.Err() != nil:
			return false
		case fake != nil:
			fake.Advance(waitStep)
		default:
			select {
			case <-done:
			case <-ctx.Done():
			}
		}
	}
}
