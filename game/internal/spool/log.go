package spool

import (
	"fmt"
	"io"
	"log/slog"
	"time"
)

// logLimit holds about 2,000 lines: far more than the log's rate limits let through
// in the minutes for which someone might pause a terminal.
const logLimit = 256 << 10

// Log is a lossy [Writer] for standard error, and a text [slog.Handler] on it. When
// the destination takes lines again, it is told how many were dropped.
type Log struct {
	*Writer
	slog.Handler
}

// NewLog returns a Log that writes to to. Close it.
func NewLog(to io.Writer) *Log {
	notes := &gapNotes{to: to}
	notes.spool = New(notes, logLimit)
	notes.spool.DropWhenFull()
	return &Log{notes.spool, slog.NewTextHandler(notes.spool, nil)}
}

// gapNotes writes the count of newly dropped lines before the next line.
type gapNotes struct {
	to    io.Writer
	spool *Writer
	noted int64
}

func (g *gapNotes) Write(line []byte) (int, error) {
	if dropped := g.spool.Dropped(); dropped > g.noted {
		const format = "time=%s level=WARN msg=\"the log was blocked\" dropped_lines=%d\n"
		if _, err := fmt.Fprintf(g.to, format, time.Now().Format(time.RFC3339), dropped-g.noted); err != nil {
			return 0, err
		}
		g.noted = dropped
	}
	return g.to.Write(line)
}
