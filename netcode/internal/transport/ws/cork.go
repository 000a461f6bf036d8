package ws

import (
	"io"
	"sync"
)

// cork joins several frames in one write, as TCP_CORK would. The library flushes after each
// frame, which costs a system call and a segment. A nil cork does nothing.
type cork struct {
	to io.Writer

	mu   sync.Mutex // the library answers pings on the reader's goroutine
	held bool
	kept []byte
}

// Write implements io.Writer.
func (c *cork) Write(b []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.held {
		return c.to.Write(b)
	}
	c.kept = append(c.kept, b...)
	return len(b), nil
}

// hold keeps what is written until release.
func (c *cork) hold() {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.held = true
	}
}

func (c *cork) release() (err error) {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.kept) > 0 {
		_, err = c.to.Write(c.kept)
	}
	c.held, c.kept = false, c.kept[:0]
	return err
}
