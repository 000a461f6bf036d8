package netcode

import (
	"fmt"
	"io"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/record"
)

// maxTape bounds a tape, in bytes. Half of it is 50 minutes of a game of four, and 10 of one of 64.
const maxTape = 64 << 20

// Tape keeps the latest part of one client's recording in memory, so that a player can save a round
// after playing it. Give it as [ClientOptions.Record]. At 64 MB it forgets its older half.
// The zero value is ready to use, and it is safe for concurrent use.
type Tape struct {
	mu        sync.Mutex
	recording []byte
}

// Write takes what the client records.
func (t *Tape) Write(entries []byte) (n int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.recording = append(t.recording, entries...); len(t.recording) > maxTape {
		t.recording, err = record.Clip(t.recording, func(length time.Duration) time.Duration { return length / 2 })
	}
	return len(entries), err
}

// Save writes a recording for [NewReplay] of the tape's last stretch of time, or of all that it has.
// That starts up to 11 seconds early, at a keyframe, and ends up to half a second ago.
func (t *Tape) Save(to io.Writer, last time.Duration) error {
	t.mu.Lock()
	recording := t.recording // its bytes never change
	t.mu.Unlock()
	clip, err := record.Clip(recording, func(time.Duration) time.Duration { return last })
	if err == nil {
		_, err = to.Write(record.AppendEntry(clip, 0, record.End, nil))
	}
	if err != nil {
		return fmt.Errorf("netcode: cannot save the recording: %w", err)
	}
	return nil
}
