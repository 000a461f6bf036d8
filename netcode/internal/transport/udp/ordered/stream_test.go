package ordered

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	kcp "github.com/xtaci/kcp-go/v5"

	"example.com/hindsight/netcode/internal/transport/linktest"
)

// FuzzFrames checks that where a stream is cut makes no difference.
func FuzzFrames(f *testing.F) {
	const limit = 8
	f.Add(appendFrame(appendFrame(appendFrame(nil, []byte("one")), nil), []byte("12345678")), uint8(2))
	f.Add(appendFrame(nil, []byte("123456789")), uint8(0))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff}, uint8(200))
	f.Fuzz(func(t *testing.T, stream []byte, step uint8) {
		read := func(step int) (messages []string, refused bool) {
			var inbox []byte
			for piece := range slices.Chunk(stream, step) {
				inbox = append(inbox, piece...)
				used, refusal := cutFrames(inbox, limit, func(b []byte) { messages = append(messages, string(b)) })
				if refusal != nil {
					return messages, true
				}
				if inbox = discard(inbox, used); len(inbox) >= prefixSize+limit {
					t.Fatalf("%d bytes are kept", len(inbox))
				}
			}
			return messages, false
		}
		whole, refusedWhole := read(len(stream) + 1)
		if cut, refusedCut := read(int(step) + 1); !slices.Equal(whole, cut) || refusedWhole != refusedCut {
			t.Errorf("whole: %q, %v; in pieces: %q, %v", whole, refusedWhole, cut, refusedCut)
		}
	})
}

func rawSegment(command, fragment byte, window uint16, number, una uint32, data []byte) []byte {
	b := le.AppendUint16(append(le.AppendUint32(nil, conv), command, fragment), window)
	for _, n := range []uint32{0, number, una, uint32(len(data))} {
		b = le.AppendUint32(b, n)
	}
	return append(b, data...)
}

const mtu, maxMessage, maxBacklog = 1171, 4 << 10, 1 << 20

// busy returns a function that feeds a packet to a stream whose window is nearly full, and
// has it send a message.
func busy(t *testing.T) func(packet []byte) {
	s := New(mtu, func([]byte) {})
	s.Send(make([]byte, (sendWindow-1)*s.segmentSize-prefixSize), maxBacklog)
	s.Flush()
	var inbox Inbox
	return func(packet []byte) {
		if inbox = s.Input(packet, inbox); inbox.Deliver(maxMessage, func([]byte) {}) != nil {
			inbox = nil // its link would end
		}
		s.Send([]byte("event"), maxBacklog)
		if s.Flush(); len(inbox) >= prefixSize+maxMessage {
			t.Fatalf("%d bytes are kept", len(inbox))
		}
	}
}

// FuzzInput sends packets, each after a byte that gives its length.
func FuzzInput(f *testing.F) {
	for _, packet := range [][]byte{
		rawSegment(kcp.IKCP_CMD_PUSH, 0, 32, 0, 0, appendFrame(nil, []byte("hello"))),
		rawSegment(kcp.IKCP_CMD_PUSH, 0, 32, 0, 0, []byte("too long")),
		rawSegment(kcp.IKCP_CMD_PUSH, 255, 32, 0, 0, []byte("fragment")),
		rawSegment(kcp.IKCP_CMD_ACK, 0, 0, 3, 20, nil),
		rawSegment(kcp.IKCP_CMD_ACK, 0, 0, 0, 1000, nil),
		rawSegment(kcp.IKCP_CMD_WASK, 0, 0xffff, 0, 1<<31, nil),
		rawSegment(0xf1, 0, 0, 0, 0, []byte("no such command")),
		rawSegment(kcp.IKCP_CMD_ACK, 0, 0, 0, 0, nil)[:7],
	} {
		f.Add(bytes.Repeat(append([]byte{byte(len(packet))}, packet...), 100))
		f.Add(append([]byte{byte(len(packet))}, packet...))
	}
	f.Fuzz(func(t *testing.T, packets []byte) {
		feed := busy(t)
		for len(packets) > 0 {
			end := min(len(packets), 1+int(packets[0]))
			feed(packets[1:end])
			packets = packets[end:]
		}
	})
}

func TestGarbageFromThePeerCostsBoundedMemory(t *testing.T) {
	feed, before := busy(t), linktest.Heap()
	dice, data := rand.New(rand.NewPCG(1, 2)), make([]byte, mtu-kcp.IKCP_OVERHEAD)
	commands := []byte{kcp.IKCP_CMD_PUSH, kcp.IKCP_CMD_ACK, kcp.IKCP_CMD_WASK, kcp.IKCP_CMD_WINS, 0xf1}
	some := func() uint32 { return dice.Uint32() >> dice.IntN(33) }
	for range 50_000 {
		// Segment 0 never comes, so that all the others have to be kept.
		packet := rawSegment(commands[dice.IntN(len(commands))], byte(dice.IntN(2)), uint16(some()),
			max(some(), 1), some(), data[:dice.IntN(2)*len(data)])
		feed(packet)
	}
	if grown := linktest.Heap() - before; grown > 2e6 {
		t.Errorf("the heap grew by %.0f bytes", grown)
	}
}
