package lobby

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// tickPatience is how long Close waits for rooms to come out of their ticks.
	tickPatience = 2 * time.Second
	// closePatience is how much longer it waits for rules that are closing, which may be
	// saving a result. Service managers kill after 30 s or more.
	closePatience = 10 * time.Second
)

var (
	shutdown = wire.Refuse(wire.CodeShutdown, "the host left")
	draining = wire.Refuse(wire.CodeDraining, "the host is shutting down and takes no new players; try again soon")
)

func (l *Lobby) signalIfFinished() {
	select {
	case <-l.finished:
	default:
		if l.closing.Load() != nil && len(l.unfinished) == 0 {
			close(l.finished)
		}
	}
}

// Drain admits no more newcomers, tells the rooms, and waits until all have finished or ctx
// ends. It reports the rooms that crashed meanwhile.
func (l *Lobby) Drain(ctx context.Context) error {
	l.mu.Lock()
	l.handleEvents()
	if l.closing.CompareAndSwap(nil, draining) {
		for _, in := range slices.Clone(l.ordered) {
			if in.state == running {
				in.room.Drain()
				l.stopIfIdle(in)
			}
		}
		l.signalIfFinished()
	}
	l.mu.Unlock()

	if !clock.Wait(ctx, l.Clock, l.finished) {
		return ctx.Err()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(l.failures...)
}

// Close says goodbye to everyone and ends the rooms. It reports those that crashed, or did not
// finish in time.
func (l *Lobby) Close() error {
	l.mu.Lock()
	l.handleEvents()
	l.closing.Store(shutdown)
	for _, in := range slices.Clone(l.ordered) {
		l.stop(in, shutdown)
	}
	connections := slices.Collect(maps.Keys(l.connections))
	for _, c := range connections {
		c.end(shutdown)
	}
	l.signalIfFinished()
	l.mu.Unlock()

	l.awaitRooms()

	ctx, cancel := context.WithTimeout(context.Background(), link.Linger)
	defer cancel()
	for _, c := range connections {
		clock.Wait(ctx, clock.Real{}, c.link.Done())
	}
	l.mu.Lock()
	l.handleEvents()
	problems := slices.Clone(l.failures)
	for _, in := range l.sortedUnfinished() {
		problems = append(problems, fmt.Errorf("the rules of room %s have not finished, so what their Close saves may be lost", in.Name))
	}
	l.mu.Unlock()
	l.log.flush()
	return errors.Join(problems...)
}

// awaitRooms waits for rooms that have been stopped.
func (l *Lobby) awaitRooms() {
	unfinished := func() []*instance {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.handleEvents()
		return l.sortedUnfinished()
	}
	if clock.Simulated(l.Clock) {
		// This is the rooms' goroutine too, and closing takes no simulated time.
		for _, in := range unfinished() {
			in.room.Step(l.Clock.Now())
		}
		return
	}
	wait := func(patience time.Duration) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		clock.Wait(ctx, l.Clock, l.finished)
	}
	wait(tickPatience)
	if slices.ContainsFunc(unfinished(), func(in *instance) bool { return in.room.Status().Closing }) {
		wait(closePatience)
	}
}

// sortedUnfinished returns the rooms that have not finished, oldest first.
func (l *Lobby) sortedUnfinished() []*instance {
	return slices.SortedFunc(maps.Keys(l.unfinished), func(a, b *instance) int { return a.serial - b.serial })
}
