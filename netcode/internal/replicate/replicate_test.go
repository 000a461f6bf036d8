package replicate

import (
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// socket is a link for any number of streams. It counts what it is given.
type socket struct {
	link.Link
	queued, backlog int
	writes          []int // datagrams in each
}

func (s *socket) SendMessage(b []byte)              { s.backlog += len(b) }
func (s *socket) SendDatagram(b []byte)             { s.QueueDatagram(b).Flush() }
func (s *socket) QueueDatagram([]byte) link.Flusher { s.queued++; return s }
func (s *socket) Flush()                            { s.writes, s.queued = append(s.writes, s.queued), 0 }

type seesAll struct{}

func (seesAll) Hide(snapshot.Set)      {}
func (seesAll) Importance(int) float64 { return 1 }

func streamOn(s *socket) *Stream {
	stream := NewStream(StreamConfig{Link: s, Rate: 60, Budget: 1 << 20, Features: wire.Features{wire.Pacing}})
	stream.Ack(&wire.InputPacket{}, 0)
	return stream
}

func TestABroadcastLeavesInOneWrite(t *testing.T) {
	port, history := new(socket), snapshot.NewHistory(1)
	var to []Recipient
	for range 5 {
		to = append(to, Recipient{Stream: streamOn(port), Viewer: seesAll{}})
	}
	s := history.Begin(1, 1, 0)
	s.Grow(1)
	copy(s.Put(0), []int32{1, 7})
	New([]wire.Field{{Blend: wire.Linear}}, history).Broadcast(s, []bool{true}, to, time.Second)
	if !slices.Equal(port.writes, []int{5}) {
		t.Errorf("writes of %v datagrams", port.writes)
	}
}

func TestTheLastMessagesLeaveRoomForTheReason(t *testing.T) {
	for _, size := range []int{100, 50_000, wire.MaxEvent} {
		port := new(socket)
		stream := streamOn(port)
		for range MaxOutbox / size {
			stream.Send(make([]byte, size), false)
		}
		if stream.Flush(); port.backlog < link.MaxBacklog/3 || port.backlog > link.MaxBacklog-wire.MaxCommand {
			t.Errorf("messages of %d bytes: the link was given %d", size, port.backlog)
		}
	}
}
