package replicate

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxCompared bounds the search for an encoding to share. Where more differ, most do.
	maxCompared = 64
	// Work is counted in skipped slots, of which one that is sent is worth rowWork.
	rowWork = 16
	// workPerCore, about half a millisecond, is the least that is worth waking a core for.
	workPerCore = 250_000
)

// encoder makes the different encodings of one snapshot, on several cores if there is much to do.
type encoder struct {
	fields  []wire.Field
	history *snapshot.History
	codecs  []*snapshot.Codec // one for each goroutine

	snapshot  *snapshot.Snapshot
	encodings []*snapshot.Encoding // the first used are of this snapshot
	used      int
	work      int
	taken     atomic.Int64 // encodings that a goroutine has started on
}

func newEncoder(fields []wire.Field, history *snapshot.History) encoder {
	return encoder{fields: fields, history: history, codecs: []*snapshot.Codec{snapshot.NewCodec(fields, history)}}
}

// begin gives up the encodings of the snapshot before s.
func (e *encoder) begin(s *snapshot.Snapshot) {
	e.snapshot, e.used, e.work = s, 0, 0
	e.codecs[0].NoteResting(s)
}

// request returns the encoding by those spans and blanks, which run will fill in. Clients whose
// tails are small share it.
func (e *encoder) request(spans snapshot.Spans, blanks *snapshot.Blanks, tail *snapshot.Tail) *snapshot.Encoding {
	if tail.Small() {
		tail = nil
	}
	for _, encoding := range e.encodings[:min(e.used, maxCompared)] {
		if encoding.Tail == tail && encoding.Serves(e.snapshot.Seq, spans, blanks) {
			return encoding
		}
	}
	if e.used == len(e.encodings) {
		e.encodings = append(e.encodings, new(snapshot.Encoding))
	}
	encoding := e.encodings[e.used]
	encoding.Spans, encoding.Blanks, encoding.Tail = append(encoding.Spans[:0], spans...), blanks, tail
	e.used++

	first := 0
	for _, span := range spans {
		if span.Plan.Present() {
			e.work += (span.End - first) * rowWork
		} else {
			e.work += span.End - first
		}
		first = span.End
	}
	return encoding
}

// run fills in the encodings that were requested.
func (e *encoder) run() {
	e.taken.Store(0)
	if cores := min(e.work/workPerCore, e.used); cores > 1 {
		e.runOn(min(cores, runtime.GOMAXPROCS(0)))
	} else {
		e.takeTurns(e.codecs[0])
	}
}

// runOn shares the work between this goroutine and cores-1 others. If one of those panics, this
// one does, so that the room ends and the server does not.
func (e *encoder) runOn(cores int) {
	for len(e.codecs) < cores {
		e.codecs = append(e.codecs, snapshot.NewCodec(e.fields, e.history))
	}
	var workers sync.WaitGroup
	var failure atomic.Value
	defer func() {
		workers.Wait()
		if cause := failure.Load(); cause != nil {
			panic(cause)
		}
	}()
	for _, codec := range e.codecs[1:cores] {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
				}
			}()
			e.takeTurns(codec)
		})
	}
	e.takeTurns(e.codecs[0])
}

// takeTurns fills in encodings that no other goroutine has taken, until none is left.
func (e *encoder) takeTurns(codec *snapshot.Codec) {
	for i := e.taken.Add(1); i <= int64(e.used); i = e.taken.Add(1) {
		codec.Encode(e.encodings[i-1], e.snapshot)
	}
}

// encodeNow fills in an encoding that is not shared.
func (e *encoder) encodeNow(encoding *snapshot.Encoding) { e.codecs[0].Encode(encoding, e.snapshot) }
