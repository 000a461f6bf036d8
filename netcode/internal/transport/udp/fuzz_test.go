package udp

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	kcp "github.com/xtaci/kcp-go/v5"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

func addControlSeeds(f *testing.F) {
	for k := range handshake.KeyedJoin + 2 {
		b := (&handshake.Packet{Kind: k, Nonce: 1, Text: []byte("busy try later")}).Marshal()
		f.Add(b)
		f.Add(b[:len(b)-1])
		f.Add(b[:15])
		f.Add(slices.Concat(b[:4], []byte{9, 9}, b[6:]))
		f.Add(append(b, describe()...))
	}
	f.Add([]byte{channelStream, 1, 2, 3, 4})
}

// FuzzStranger checks that no packet from an unverified address is amplified or
// reaches the lobby.
func FuzzStranger(f *testing.F) {
	addControlSeeds(f)
	lobby, cfg := new(linktest.Lobby), locked
	cfg.Meter = new(link.Meter)
	l := listenOn(f, void{}, lobby, cfg)
	f.Fuzz(func(t *testing.T, b []byte) {
		l.socket.arrive(bytes.Clone(b), path{remote: somebody})
		if sent := cfg.Meter.Out.Swap(0); sent > int64(len(b)) {
			t.Errorf("%d bytes were answered with %d", len(b), sent)
		}
		if l.connections() > 0 || lobby.PasswordAttempts.Load() > 0 {
			t.Error("it reached the lobby")
		}
	})
}

func FuzzSearchAnswer(f *testing.F) {
	addControlSeeds(f)
	f.Fuzz(func(t *testing.T, b []byte) {
		found := findings{asked: map[uint64]time.Time{1: time.Now()}, hosts: map[[8]byte]Found{}}
		found.take(b, path{remote: somebody})
		for _, host := range found.hosts {
			if len(host.Description) > handshake.MaxText || handshake.Kind(b[6]) != handshake.Answer || le.Uint64(b[7:]) != 1 {
				t.Errorf("%x was taken for an answer", b)
			}
		}
	})
}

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

// admitted returns a function that feeds a host's conn a payload, and has it send a
// message.
func admitted(t *testing.T, cipher *handshake.Cipher) func(channel byte, payload []byte) {
	l := listenOn(t, void{}, nil, open)
	c, _ := l.add()
	s := &session{socket: l.socket, cipher: cipher}
	c.settle(new(counter), s)
	t.Cleanup(c.stopLingering)
	c.SendMessage(make([]byte, (sendWindow-1)*segmentSize-prefixSize))
	return func(channel byte, payload []byte) {
		c.receive(s, append([]byte{channel, 0, 0, 0, 0}, payload[:min(len(payload), wire.MaxPacket-dataHeaderSize)]...))
		c.SendMessage([]byte("event"))
		if len(c.inbox) > prefixSize+wire.MaxCommand+wire.MaxPacket {
			t.Fatalf("%d bytes are kept", len(c.inbox))
		}
	}
}

// FuzzAdmittedPeer sends packets, each after a byte that gives its length.
func FuzzAdmittedPeer(f *testing.F) {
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
		f.Add(bytes.Repeat(append([]byte{byte(len(packet))}, packet...), 100), false)
		f.Add(append([]byte{byte(len(packet))}, packet...), true)
	}
	f.Fuzz(func(t *testing.T, packets []byte, sealed bool) {
		var s *handshake.Cipher
		if sealed {
			s = handshake.NewCipher(make([]byte, 32), make([]byte, 32))
		}
		feed := admitted(t, s)
		for len(packets) > 0 {
			end := min(len(packets), 1+int(packets[0]))
			feed(channelDatagram, packets[1:end])
			feed(channelStream, packets[1:end])
			packets = packets[end:]
		}
	})
}

func TestGarbageFromAnAdmittedPeerCostsBoundedMemory(t *testing.T) {
	feed, before := admitted(t, nil), heap()
	dice, data := rand.New(rand.NewPCG(1, 2)), make([]byte, segmentSize)
	commands := []byte{kcp.IKCP_CMD_PUSH, kcp.IKCP_CMD_ACK, kcp.IKCP_CMD_WASK, kcp.IKCP_CMD_WINS, 0xf1}
	some := func() uint32 { return dice.Uint32() >> dice.IntN(33) }
	for range 50_000 {
		// Segment 0 never comes, so that all the others have to be kept.
		packet := rawSegment(commands[dice.IntN(len(commands))], byte(dice.IntN(2)), uint16(some()),
			max(some(), 1), some(), data[:dice.IntN(2)*len(data)])
		feed(channelStream, packet)
	}
	if grown := heap() - before; grown > 2e6 {
		t.Errorf("the heap grew by %.0f bytes", grown)
	}
}
