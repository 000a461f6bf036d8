// Package clock is the only source of time and of goroutines for the state
// machines, so that a test can replace both.
package clock

import (
	"math/rand/v2"
	"time"
)

// Clock tells the time and runs work at given times. A time is the duration
// since the clock's own zero; times of different clocks do not compare.
type Clock interface {
	Now() time.Duration
	// At calls f once, at t or soon after, and never from within At.
	At(t time.Duration, f func())
	// Loop calls step soon, then at each time that step returns, until it
	// returns false. Calls never overlap and never come from within Loop.
	Loop(step Step)
	// Seed returns a new seed for simulated luck, which repeats if time does.
	Seed() uint64
}

// Step does the work that is due and says when more will be.
type Step func(now time.Duration) (next time.Duration, again bool)

// Real is the machine's monotonic clock. Each Loop has its own goroutine.
type Real struct{}

var processStart = time.Now()

// Now implements Clock.
func (Real) Now() time.Duration { return time.Since(processStart) }

// At implements Clock.
func (c Real) At(t time.Duration, f func()) { time.AfterFunc(t-c.Now(), f) }

// Loop implements Clock.
func (c Real) Loop(step Step) {
	go func() {
		for {
			next, again := step(c.Now())
			if !again {
				return
			}
			time.Sleep(next - c.Now())
		}
	}()
}

// Seed implements Clock.
func (Real) Seed() uint64 { return rand.Uint64() }
