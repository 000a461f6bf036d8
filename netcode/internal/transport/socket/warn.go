package socket

import (
	"sync"
	"time"
)

// warnEvery is the least time between two warnings with the same message, so that
// strangers cannot fill a log.
const warnEvery = time.Minute

// warnings holds the messages that are being logged, or have been lately.
type warnings struct {
	mu   sync.Mutex
	next map[string]time.Time // when each may be logged again; zero while it is being logged
}

// Warn logs one of a few constant messages, unless that was logged within the last minute.
// It does not wait for the logger, so a handler may call it.
func (s *Socket) Warn(message string, args ...any) {
	w := &s.warnings
	w.mu.Lock()
	defer w.mu.Unlock()
	if next, known := w.next[message]; s.logger == nil || known && (next.IsZero() || time.Now().Before(next)) {
		return
	}
	w.next[message] = time.Time{}
	go func() {
		s.logger.Warn(message, args...)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.next[message] = time.Now().Add(warnEvery)
	}()
}
