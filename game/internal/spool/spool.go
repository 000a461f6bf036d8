// Package spool writes lines in the background, so that a stopped terminal, a full
// pipe or a slow disk holds up no tick and no frame.
package spool

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"time"
)

// patience is how long Close waits for one line of a lossy Writer. A working
// destination takes a line in far less.
const patience = time.Second

// ErrStuck says that Close gave up on a destination that takes nothing.
var ErrStuck = errors.New("the file or pipe is blocked")

// Writer queues each Write as one line, which reaches the destination in one write
// or not at all. While the queue is full Write waits, or drops the line once
// [Writer.DropWhenFull] has been called. It is safe for concurrent use.
type Writer struct {
	to    io.Writer
	limit int // bytes in the queue; one line of any size always fits
	done  chan struct{}

	mu            sync.Mutex
	changed       sync.Cond
	queue         [][]byte // the first is being written
	size          int
	lossy, closed bool
	finished      int64 // lines that have left the queue
	dropped       int64
}

// New returns a Writer that queues up to limit bytes for to. Close it.
func New(to io.Writer, limit int) *Writer {
	w := &Writer{to: to, limit: limit, done: make(chan struct{})}
	w.changed.L = &w.mu
	go w.run()
	return w
}

// DropWhenFull makes Write never wait, also one that is waiting already.
func (w *Writer) DropWhenFull() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lossy = true
	w.changed.Broadcast()
}

// Write queues a copy of line. It never fails: see [Writer.Dropped].
func (w *Writer) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	full := func() bool { return w.size > 0 && w.size+len(line) > w.limit }
	for full() && !w.lossy && !w.closed {
		w.changed.Wait()
	}
	if full() || w.closed {
		w.dropped++
		return len(line), nil
	}
	w.queue, w.size = append(w.queue, bytes.Clone(line)), w.size+len(line)
	w.changed.Broadcast()
	return len(line), nil
}

// Dropped counts the lines that found the queue full, or that the destination refused.
func (w *Writer) Dropped() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.dropped
}

func (w *Writer) run() {
	defer close(w.done)
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.queue) > 0 || !w.closed {
		if len(w.queue) == 0 {
			w.changed.Wait()
			continue
		}
		line := w.queue[0]
		w.mu.Unlock()
		_, err := w.to.Write(line)
		w.mu.Lock()
		if err != nil {
			w.dropped++
		}
		w.queue[0] = nil
		w.queue, w.size, w.finished = w.queue[1:], w.size-len(line), w.finished+1
		w.changed.Broadcast()
	}
}

// Close waits for the queue to be written. After DropWhenFull it returns
// [ErrStuck] when a second passes in which no line is.
func (w *Writer) Close() error {
	w.mu.Lock()
	w.closed = true
	before := w.finished
	w.changed.Broadcast()
	w.mu.Unlock()
	for {
		select {
		case <-w.done:
			return nil
		case <-time.After(patience):
		}
		w.mu.Lock()
		stuck := w.lossy && w.finished == before
		before = w.finished
		w.mu.Unlock()
		if stuck {
			return ErrStuck
		}
	}
}
