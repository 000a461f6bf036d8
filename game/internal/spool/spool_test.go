package spool

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// terminal takes nothing until resumed is closed, and then a line each delay.
type terminal struct {
	resumed chan struct{}
	delay   time.Duration
	text    strings.Builder
}

func (t *terminal) Write(line []byte) (int, error) {
	<-t.resumed
	time.Sleep(t.delay)
	return t.text.Write(line)
}

func TestAStoppedTerminalBlocksNobodyAndLearnsWhatItMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &terminal{resumed: make(chan struct{})}
		log := NewLog(out)
		const lines = 10_000
		for range lines {
			slog.New(log).Info("joined")
		}
		close(out.resumed)
		if err := log.Close(); err != nil {
			t.Fatal(err)
		}
		written, dropped := int64(strings.Count(out.text.String(), "msg=joined\n")), log.Dropped()
		if dropped == 0 || written+dropped != lines || !strings.Contains(out.text.String(), " dropped_lines=") {
			t.Errorf("of %d lines, %d were written and %d dropped", lines, written, dropped)
		}
	})
}

func TestCloseGivesUpOnlyOnALossyWriterThatIsStuck(t *testing.T) {
	for _, c := range []struct {
		lossy bool
		delay time.Duration
		want  error
	}{{true, patience / 2, nil}, {true, time.Hour, ErrStuck}, {false, time.Hour, nil}} {
		synctest.Test(t, func(t *testing.T) {
			out := &terminal{resumed: make(chan struct{}), delay: c.delay}
			close(out.resumed)
			w := New(out, 100)
			if c.lossy {
				w.DropWhenFull()
			}
			for range 10 {
				_, _ = io.WriteString(w, "line\n")
			}
			if err := w.Close(); !errors.Is(err, c.want) {
				t.Errorf("%+v: got %v", c, err)
			}
			<-w.done
		})
	}
}

func TestALosslessWriterWaitsUntilItIsToldToDrop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &terminal{resumed: make(chan struct{})}
		w, sent := New(out, 4), make(chan int, 5)
		go func() {
			for n := range 5 {
				_, _ = fmt.Fprintln(w, n)
				sent <- n
			}
		}()
		if synctest.Wait(); len(sent) != 2 || w.Dropped() != 0 {
			t.Errorf("%d writes returned, and %d were dropped", len(sent), w.Dropped())
		}
		w.DropWhenFull()
		synctest.Wait()
		close(out.resumed)
		if err := w.Close(); err != nil || out.text.String() != "0\n1\n" || w.Dropped() != 3 {
			t.Errorf("wrote %q and dropped %d: %v", &out.text, w.Dropped(), err)
		}
	})
}
