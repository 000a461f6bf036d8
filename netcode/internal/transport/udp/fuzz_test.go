package udp

import (
	"bytes"
	"slices"
	"testing"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/transport/socket"
)

func addControlSeeds(f *testing.F) {
	for k := range handshake.Answer + 2 {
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
	lobby := new(linktest.Lobby)
	l := newListener(socket.New(void{}, socket.Options{}), lobby, locked.Host)
	l.describe = describe
	f.Fuzz(func(t *testing.T, b []byte) {
		if l.handle(bytes.Clone(b), socket.Path{Remote: somebody}); len(l.requests) > 0 {
			r := <-l.requests
			if reply := l.reply(&r.Packet, r.from); len(reply) > len(b) {
				t.Errorf("%d bytes were answered with %d", len(b), len(reply))
			}
		}
		if l.connections() > 0 || lobby.PasswordAttempts.Load() > 0 {
			t.Error("it reached the lobby")
		}
	})
}
