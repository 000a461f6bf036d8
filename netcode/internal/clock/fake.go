package clock

import "time"

// Fake is simulated time, in which one goroutine runs everything in a
// repeatable order. The zero value starts at zero.
type Fake struct {
	Luck uint64 // from which seeds are drawn

	now time.Duration
	due Agenda[func()]
}

// Now implements Clock.
func (f *Fake) Now() time.Duration { return f.now }

// At implements Clock.
func (f *Fake) At(t time.Duration, work func()) { f.due.Add(max(t, f.now), work) }

// Loop implements Clock.
func (f *Fake) Loop(step Step) { loopOn(f, step) }

// Seed implements Clock.
func (f *Fake) Seed() uint64 {
	f.Luck = f.Luck*6364136223846793005 + 1442695040888963407 // Knuth's MMIX generator
	return f.Luck
}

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

	drift float64
	// These three are in the world's time.
	since, gained time.Duration // when the drift was set, and its lead by then
	thaw          time.Duration
}

// Now implements Clock.
func (m *Machine) Now() time.Duration {
	return m.World.now + m.gained + time.Duration(float64(m.World.now-m.since)*m.drift)
}

// SetDrift makes the machine's time run fast from now on, by 1% for 0.01.
func (m *Machine) SetDrift(drift float64) {
	m.gained, m.since, m.drift = m.Now()-m.World.now, m.World.now, drift
}

// At implements Clock.
func (m *Machine) At(t time.Duration, work func()) {
	wait := time.Duration(float64(t-m.Now()) / (1 + m.drift))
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

// Seed implements Clock.
func (m *Machine) Seed() uint64 { return m.World.Seed() }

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
