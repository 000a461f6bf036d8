package replicate

import (
	"testing"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// stalled is a link on which nothing leaves.
type stalled struct {
	link.Nowhere
	backlog int
}

func (s *stalled) SendMessage(b []byte) { s.backlog += len(b) }

func TestTheLastMessagesLeaveRoomForTheReason(t *testing.T) {
	for _, size := range []int{100, 50_000, wire.MaxEvent} {
		l := new(stalled)
		stream := NewStream(StreamConfig{Link: l, Batch: new(link.Batch), Rate: 60})
		for range MaxOutbox / size {
			stream.Send(make([]byte, size), false)
		}
		if stream.Flush(); l.backlog < link.MaxBacklog/3 || l.backlog > link.MaxBacklog-wire.MaxCommand {
			t.Errorf("messages of %d bytes: the link was given %d", size, l.backlog)
		}
	}
}
