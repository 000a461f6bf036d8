package ws

import (
	"github.com/coder/websocket"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxDatagrams holds the largest snapshot. One more replaces them all.
	maxDatagrams = 256
	// keptBuffer is the largest buffer that is used again.
	keptBuffer = 32 << 10
)

// batch is a list of frames, whose bytes lie end to end.
type batch struct {
	bytes  []byte
	frames []frame
}

type frame struct {
	kind websocket.MessageType
	size int
}

func (b *batch) add(kind websocket.MessageType, payload []byte) {
	b.bytes = append(b.bytes, payload...)
	b.frames = append(b.frames, frame{kind, len(payload)})
}

func (b batch) all(yield func(websocket.MessageType, []byte) bool) {
	for _, f := range b.frames {
		if !yield(f.kind, b.bytes[:f.size]) {
			return
		}
		b.bytes = b.bytes[f.size:]
	}
}

func (b batch) emptied() batch { return batch{b.bytes[:0], b.frames[:0]} }

// outbox holds what waits for the writer, in the order in which it was sent.
type outbox struct {
	// snapshots says that datagrams are parts of snapshots, of which only the
	// newest is worth the wait.
	snapshots bool

	waiting   batch
	backlog   int    // bytes of the waiting messages
	datagrams int    // waiting
	seq       uint16 // of the latest snapshot
}

// addMessage reports whether there was room.
func (o *outbox) addMessage(b []byte) bool {
	cost := max(len(b), 1)
	if o.backlog+cost > link.MaxBacklog {
		return false
	}
	o.backlog += cost
	o.waiting.add(websocket.MessageText, b)
	return true
}

func (o *outbox) addDatagram(b []byte) {
	newer := false
	if o.snapshots {
		if part, _, err := wire.ParsePart(b); err == nil {
			newer, o.seq = part.Seq != o.seq, part.Seq
		}
	}
	if newer && o.datagrams > 0 || o.datagrams == maxDatagrams {
		o.dropDatagrams()
	}
	o.datagrams++
	o.waiting.add(websocket.MessageBinary, b)
}

func (o *outbox) dropDatagrams() {
	kept := o.waiting.emptied() // in place: writing never overtakes reading
	for kind, b := range o.waiting.all {
		if kind == websocket.MessageText {
			kept.add(kind, b)
		}
	}
	o.waiting, o.datagrams = kept, 0
}

// take returns all that waits, in exchange for a batch that has been sent.
func (o *outbox) take(sent batch) batch {
	if cap(sent.bytes) > keptBuffer {
		sent = batch{}
	}
	taken := o.waiting
	o.waiting, o.backlog, o.datagrams = sent.emptied(), 0, 0
	return taken
}
