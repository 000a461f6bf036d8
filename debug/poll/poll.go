// Package poll waits for a condition, in tests and benchmarks that run on real time.
package poll

import "time"

// Patience is how long Until waits. It is ample for a busy machine, and no test times anything by it.
const Patience = time.Minute

// Within polls until done reports true, or gives up after limit and returns false.
func Within(limit time.Duration, done func() bool) bool {
	// Start briskly, since most conditions soon hold, and then ask less often, since asking has a cost.
	pause := time.Millisecond
	for deadline := time.Now().Add(limit); !done(); pause = min(2*pause, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// T is the part of [testing.TB] that Until uses.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Until polls until done reports true. After Patience it fails the test, and says what it waited for.
func Until(t T, what string, done func() bool) {
	t.Helper()
	if !Within(Patience, done) {
		t.Fatalf("gave up waiting for: %s", what)
	}
}
