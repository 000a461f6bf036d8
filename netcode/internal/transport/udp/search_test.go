package udp

import (
	"bytes"
	"context"
	"net/netip"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
)

func TestASearchListsEachHostOnce(t *testing.T) {
	a, b := listen(t, nil, open), listen(t, nil, locked)
	var found []Found
	for wait := searchEvery; len(found) < 2 && wait < time.Minute; wait *= 2 {
		ctx, cancel := context.WithTimeout(t.Context(), wait)
		found = search(ctx, newSocket(&plainPort{UDPConn: bind(t)}, Config{}), []netip.AddrPort{a.Addr(), b.Addr(), a.Addr()})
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
			f.take(answer.Marshal(), path{remote: netip.AddrPortFrom(somebody.Addr(), uint16(i%ports))})
		}
		if len(f.hosts) != want {
			t.Errorf("%d ports gave %d hosts", ports, len(f.hosts))
		}
	}
}
