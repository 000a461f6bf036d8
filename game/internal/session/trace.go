package session

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"example.com/hindsight/game/internal/spool"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// Tracer writes a line of JSON for each frame or tick, in the format that
// docs/command-line.md gives. A nil Tracer writes nothing.
//
// It writes in the background. If the file falls 16 MiB behind, [Tracer.Frame]
// waits for it, unless [Tracer.DropWhenFull] has been called.
type Tracer struct {
	file    *traceFile
	out     *spool.Writer
	onError func(error)

	mu       sync.Mutex
	line     []byte
	dropping bool // a dropped line has been reported
}

// traceBacklog, in bytes, is about half a minute of the scene hello.
const traceBacklog = 16 << 20

// CreateTracer starts a trace in a file, which is new, empty or an earlier trace. What it
// holds is kept until the first line replaces it, so a run that fails to start
// destroys nothing.
func CreateTracer(path string) (*Tracer, error) {
	file, err := openTraceFile(path)
	if err != nil {
		return nil, err
	}
	t := &Tracer{file: file, out: spool.New(file, traceBacklog), onError: func(error) {}}
	file.report = func(err error) { t.onError(err) }
	return t, nil
}

// OnError has report called as soon as the trace fails or first drops a line, on any
// goroutine. report must not block. Call OnError before the first line.
func (t *Tracer) OnError(report func(error)) { t.onError = report }

// DropWhenFull makes the tracer drop lines rather than wait for its file, as a live
// game needs. [Tracer.Close] then gives up on a file that is blocked.
func (t *Tracer) DropWhenFull() {
	if t != nil {
		t.out.DropWhenFull()
	}
}

// dropped counts the lines that were not written.
func (t *Tracer) dropped() int64 {
	if t == nil {
		return 0
	}
	return t.out.Dropped()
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

	b := appendNumber(t.line[:0], traceStart, float64(now.UnixMicro())/1e3, 1e3)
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

	before := t.out.Dropped()
	_, _ = t.out.Write(b) // never fails
	if !t.dropping && t.out.Dropped() > before && !t.file.failed.Load() {
		t.dropping = true
		t.onError(errors.New("the trace is losing lines, because its file or pipe does not keep up"))
	}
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
	err := t.out.Close()
	if err != nil {
		go t.file.Close() // this may block for as long as the write does
	} else {
		err = errors.Join(t.file.err, t.file.Close())
	}
	if dropped := t.dropped(); err == nil && dropped > 0 {
		err = fmt.Errorf("%d lines were dropped, because its file or pipe did not keep up", dropped)
	}
	if err != nil {
		return fmt.Errorf("the trace is incomplete: %w", err)
	}
	return nil
}
