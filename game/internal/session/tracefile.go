package session

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// traceStart is how each line of a trace begins.
const traceStart = `{"wall":`

// traceFile is a trace's destination. Its first write empties it, and after its
// first error it takes nothing more.
type traceFile struct {
	*os.File
	stale  bool        // it is a regular file, and still holds what it held before
	err    error       // belongs to the writing goroutine
	failed atomic.Bool // err is set
	report func(error)
}

func openTraceFile(path string) (*traceFile, error) {
	info, err := os.Stat(path)
	regular := err == nil && info.Mode().IsRegular() // reading a pipe would block
	if regular && info.Size() > 0 && !isTrace(path) {
		return nil, fmt.Errorf("%s holds something that is no trace, and is left as it is: pick another name", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot trace: %w", err)
	}
	return &traceFile{File: file, stale: regular}, nil
}

func isTrace(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(traceStart))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == traceStart
}

func (f *traceFile) Write(line []byte) (n int, err error) {
	if f.err != nil {
		return 0, f.err
	}
	if f.stale {
		f.stale, f.err = false, f.Truncate(0)
	}
	if f.err == nil {
		n, f.err = f.File.Write(line)
	}
	if f.err != nil && !errors.Is(f.err, os.ErrClosed) {
		f.failed.Store(true)
		f.report(fmt.Errorf("the trace has stopped: %w", f.err))
	}
	return n, f.err
}
