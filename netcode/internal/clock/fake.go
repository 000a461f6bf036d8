package clock

import "time"

// Fake is simulated time, in which one goroutine runs everything in a
// repeatable order. The zero value starts at zero.
type Fake struct {
	now time.Duration
	due Agenda[func()]
}

// Now implements Clock.
func (f *Fake) Now() time.Duration { return f.now }

// At implements Clock.
func (f *Fake) At(t time.Duration, work func()) { f.due.Add(max(t, f.now), work) }

// Loop implements Clock.
func (f *Fake) Loop(step Step) { loopOn(f, step) }

// Advance moves time on by d and runs all that falls due on the way.
func (f *Fake) Advance(d time.Duration) {
	end := f.now + d
	for {
		t, ok := f.due.Next()
		if !ok || t > end {
			break
		}
		f.now = t
		f.due.Take()()
	}
	f.now = end
}

// Machine is one computer's view of a Fake: its crystal may be off, and it may
// freeze.
type Machine struct {
	World *Fake
	Drift float64       // 0.01 runs 1% fast
	thaw  time.Duration // in the world's time
}

// Now implements Clock.
func (m *Machine) Now() time.Duration {
	return m.World.now + time.Duration(float64(m.World.now)*m.Drift)
}

// At implements Clock.
func (m *Machine) At(t time.Duration, work func()) {
	wait := time.Duration(float64(t-m.Now()) / (1 + m.Drift))
	m.World.At(m.World.now+wait, func() {
		switch {
		case m.World.now < m.thaw:
			m.World.At(m.thaw, func() { m.At(t, work) })
		case m.Now() < t: // rounding woke us early
			m.World.At(m.World.now+1, func() { m.At(t, work) })
		default:
			work()
		}
	})
}

// Loop implements Clock.
func (m *Machine) Loop(step Step) { loopOn(m, step) }

// Freeze puts off all of the machine's work for d, while its time runs on.
func (m *Machine) Freeze(d time.Duration) { m.thaw = m.World.now + d }

func loopOn(c Clock, step Step) {
	var run func()
	run = func() {
		if next, again := step(c.Now()); again {
			c.At(next, run)
		}
	}
	c.At(c.Now(), run)
}
