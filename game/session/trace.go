package session

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"sync"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// Tracer writes a line of JSON for each frame or tick, in the format that
// docs/command-line.md gives. A nil Tracer writes nothing.
type Tracer struct {
	mu      sync.Mutex
	file    *os.File
	out     *bufio.Writer // remembers the first error, for Close
	line    []byte
	flushed time.Time // zero until the first line
	emptied error     // of removing what the file held
}

const (
	// traceBuffer holds some frames of a large world, to spare system calls.
	traceBuffer = 256 << 10
	// traceFlush is how stale a trace may be for someone who follows it.
	traceFlush = 250 * time.Millisecond
)

// CreateTracer starts a trace in a file. What the file holds is kept until the first
// line replaces it, so a run that fails to start destroys nothing.
func CreateTracer(path string) (*Tracer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot trace: %w", err)
	}
	return &Tracer{file: file, out: bufio.NewWriterSize(file, traceBuffer)}, nil
}

// Frame traces a frame that is being drawn now, unless it has no picture. Call it
// before changing the frame's entities.
func (t *Tracer) Frame(frame scene.Frame) {
	if t == nil || frame.Setup == nil || frame.State == netcode.Connecting {
		return
	}
	t.write(frame.Time, frame.Starved, frame.Own, func(yield func(netcode.ID, *scene.Shape) bool) {
		for i := range frame.Entities {
			yield(frame.Entities[i].ID, &frame.Entities[i].State)
		}
	})
}

// tick traces a room as its rules have left it, unquantised.
func (t *Tracer) tick(room *scene.Room) {
	if t != nil {
		t.write(room.Time(), false, 0, room.All())
	}
}

func (t *Tracer) write(at time.Duration, starved bool, own netcode.ID, shapes func(func(netcode.ID, *scene.Shape) bool)) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()

	b := appendNumber(t.line[:0], `{"wall":`, float64(now.UnixMicro())/1e3, 1e3)
	b = appendNumber(b, `,"time":`, milliseconds(at), 1e3)
	b = strconv.AppendBool(append(b, `,"starved":`...), starved)
	b = append(b, `,"entities":[`...)
	comma := ""
	for id, shape := range shapes {
		b = append(append(b, comma...), `{"id":`...)
		b = strconv.AppendInt(b, int64(id), 10)
		b = appendNumber(b, `,"x":`, shape.X, 1e4)
		b = appendNumber(b, `,"y":`, shape.Y, 1e4)
		if angle := shape.Angle - 2*math.Pi*math.Floor(shape.Angle/(2*math.Pi)); angle != 0 {
			b = appendNumber(b, `,"angle":`, angle, 1e4)
		}
		if id == own {
			b = append(b, `,"own":true`...)
		}
		b, comma = append(b, '}'), ","
	}
	b = append(b, "]}\n"...)
	t.line = b // for its memory

	if t.flushed.IsZero() {
		if info, err := t.file.Stat(); err == nil && info.Mode().IsRegular() { // not a pipe
			t.emptied = t.file.Truncate(0)
		}
	}
	// A line is never split between two writes, so a killed process leaves whole ones.
	if len(b) > t.out.Available() || now.Sub(t.flushed) > traceFlush {
		_ = t.out.Flush()
		t.flushed = now
	}
	_, _ = t.out.Write(b)
}

// appendNumber appends a key and a value that is rounded to 1/steps.
func appendNumber(b []byte, key string, value, steps float64) []byte {
	value = math.Round(value*steps) / steps
	if math.IsNaN(value) || math.IsInf(value, 0) {
		value = 0 // JSON has neither
	}
	return strconv.AppendFloat(append(b, key...), value, 'f', -1, 64)
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Close ends the trace, and returns the first error that writing it met.
func (t *Tracer) Close() error {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	flushed, closed := t.out.Flush(), t.file.Close()
	if err := errors.Join(t.emptied, flushed, closed); err != nil {
		return fmt.Errorf("the trace is incomplete: %w", err)
	}
	return nil
}
