package record

import (
	"errors"
	"io"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// flushEvery bounds what a crash loses.
	flushEvery = 500 * time.Millisecond
	// maxUnwritten bounds what waits for a slow disk. Past it the recording stops.
	maxUnwritten = 16 << 20
)

// Writer streams a recording. It writes on a loop of its own, so that a slow disk
// holds up no frame. It is safe for concurrent use.
type Writer struct {
	writing sync.Mutex // held around each write
	to      io.Writer
	spare   []byte

	mu        sync.Mutex
	secrets   secrets
	unwritten []byte
	last      time.Duration
	started   bool
	closed    bool
	err       error
}

// NewWriter starts a recording of the named game.
func NewWriter(to io.Writer, game string, c clock.Clock) *Writer {
	w := &Writer{to: to, unwritten: AppendHeader(nil, game)}
	c.Loop(func(now time.Duration) (time.Duration, bool) { return now + flushEvery, w.flush() })
	return w
}

// Add records what arrived at now.
func (w *Writer) Add(now time.Duration, kind Kind, content []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.unwritten) > maxUnwritten && w.err == nil {
		w.err = errors.New("the disk could not keep up")
	}
	if w.closed || w.err != nil {
		return
	}
	if now = now.Truncate(time.Microsecond); !w.started {
		w.last, w.started = now, true
	}
	w.unwritten = AppendEntry(w.unwritten, now-w.last, kind, content)
	w.last = now
}

// AddMessage records a message, without what is secret in it: a recording is passed around.
func (w *Writer) AddMessage(now time.Duration, m wire.Message) {
	w.mu.Lock()
	m = w.secrets.withhold(m)
	w.mu.Unlock()
	w.Add(now, Message, m.Marshal())
}

// flush writes what waits, and reports whether more may come.
func (w *Writer) flush() bool {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.mu.Lock()
	w.spare, w.unwritten = w.unwritten, w.spare[:0]
	w.mu.Unlock()

	var err error
	if len(w.spare) > 0 {
		_, err = w.to.Write(w.spare)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.err, w.unwritten = err, nil
	}
	return !w.closed && w.err == nil
}

// Close ends the recording, and writes what waits.
func (w *Writer) Close() {
	w.mu.Lock()
	if !w.closed && w.err == nil {
		w.unwritten = AppendEntry(w.unwritten, 0, End, nil)
	}
	w.closed = true
	w.mu.Unlock()

	w.flush()
}

// Err returns the error that has cut the recording short, if any.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}
