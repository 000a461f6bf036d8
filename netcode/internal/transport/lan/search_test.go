package lan

import (
	"bytes"
	"context"
	"encoding/binary"
	"net/netip"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/transport/udp"
)

var somebody = netip.MustParseAddrPort("127.0.0.1:1234")

// describe is too long, so that answers are as large as they get.
func describe() []byte { return bytes.Repeat([]byte("game"), 200) }

// listen starts a host, until the end of the test.
func listen(t *testing.T, addr string) *udp.Listener {
	l, err := udp.Listen(addr, new(linktest.Lobby), describe, udp.Config{Host: linktest.Host})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func TestASearchListsEachHostOnce(t *testing.T) {
	a, b := listen(t, "127.0.0.1:0"), listen(t, "127.0.0.1:0")
	var found []Found
	for wait := searchEvery; len(found) < 2 && wait < time.Minute; wait *= 2 {
		ctx, cancel := context.WithTimeout(t.Context(), wait)
		s, err := socket.Open("udp4", somebody.Addr(), socket.Options{})
		if err != nil {
			t.Fatal(err)
		}
		found = search(ctx, s, []netip.AddrPort{a.Addr(), b.Addr(), a.Addr()})
		cancel()
	}
	if len(found) != 2 || found[0].Addr == found[1].Addr || found[0].Ping > found[1].Ping {
		t.Fatalf("found %+v", found)
	}
	if !bytes.Equal(found[0].Description, describe()[:handshake.MaxText]) {
		t.Errorf("the description is %q", found[0].Description)
	}
}

func TestASearchKeepsFewAnswersAndOneForEachAddress(t *testing.T) {
	for ports, want := range map[int]int{3: 3, 1000: maxFound} {
		f := findings{asked: map[uint64]time.Time{}, hosts: map[[8]byte]Found{}}
		request, _ := handshake.Parse(f.ask())
		for i := range 1000 {
			answer := handshake.Packet{Kind: handshake.Answer, Nonce: request.Nonce, Host: [8]byte{byte(i), byte(i >> 8)}}
			f.take(answer.Marshal(), netip.AddrPortFrom(somebody.Addr(), uint16(i%ports)))
		}
		if len(f.hosts) != want {
			t.Errorf("%d ports gave %d hosts", ports, len(f.hosts))
		}
	}
}

func FuzzSearchAnswer(f *testing.F) {
	for kind := range handshake.Answer + 2 {
		f.Add(handshake.Packet{Kind: kind, Nonce: 1, Text: describe()}.Marshal())
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		found := findings{asked: map[uint64]time.Time{1: time.Now()}, hosts: map[[8]byte]Found{}}
		found.take(b, somebody)
		for _, host := range found.hosts {
			if len(host.Description) > handshake.MaxText || handshake.Kind(b[6]) != handshake.Answer || binary.LittleEndian.Uint64(b[7:]) != 1 {
				t.Errorf("%x was taken for an answer", b)
			}
		}
	})
}
