//go:build !js

package ws

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

type pipeResponse struct {
	http.ResponseWriter
	conn net.Conn
}

func (p pipeResponse) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return p.conn, bufio.NewReadWriter(bufio.NewReader(p.conn), bufio.NewWriter(p.conn)), nil
}

// overPipe opens a WebSocket in memory, inside a synctest bubble.
func overPipe(t *testing.T) (client net.Conn, host *linktest.End) {
	client, server := net.Pipe()
	lobby, r := new(linktest.Lobby), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	r.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"},
		"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	go Handler(lobby, Config{}).ServeHTTP(pipeResponse{httptest.NewRecorder(), server}, r)
	synctest.Wait()
	return client, lobby.Ends()[0]
}

func TestAStalledWriteTimesOutButSilenceDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, host := overPipe(t)
		host.SendDatagram([]byte("read"))
		_, _ = client.Read(make([]byte, 100))
		time.Sleep(time.Hour)
		stalled := time.Now()
		host.SendDatagram([]byte("never read"))
		host.AwaitDone(t)
		if took, err := time.Since(stalled), host.AwaitClosed(t); took < writeTimeout || took > writeTimeout+link.Linger || !errors.Is(err, link.ErrBacklog) {
			t.Errorf("ended after %v with %v", took, err)
		}
	})
}

func FuzzFrames(f *testing.F) {
	const text, binary, ping, closing, masked = 0x81, 0x82, 0x89, 0x88, 0x80
	mask := []byte{0, 0, 0, 0}
	for _, opcode := range []byte{text, binary, ping, closing, 0x01} {
		f.Add(slices.Concat([]byte{opcode, masked | 2}, mask, []byte("{}")))
		f.Add(slices.Concat([]byte{opcode, masked | 126, 0x20, 0}, mask, make([]byte, 0x2000)))
		f.Add(slices.Concat([]byte{opcode, masked | 127, 0x7f, 0, 0, 0, 0, 0, 0, 0}, mask))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		synctest.Test(t, func(t *testing.T) {
			client, host := overPipe(t)
			go func() { _, _ = io.Copy(io.Discard, client) }()
			_, _ = client.Write(stream)
			_ = client.Close()
			host.AwaitDone(t)
			over := func(limit int) func([]byte) bool { return func(b []byte) bool { return len(b) > limit } }
			if slices.ContainsFunc(host.Messages(), over(wire.MaxCommand)) || slices.ContainsFunc(host.Datagrams(), over(wire.MaxDatagram)) {
				t.Error("an oversized frame was delivered")
			}
			if len(host.Errors()) != 1 {
				t.Errorf("told %v", host.Errors())
			}
		})
	})
}

func FuzzHeaders(f *testing.F) {
	f.Add("https://game.test", "game.test:443, x", "127.0.0.1, [fe80::1%eth0]:80")
	f.Add("null", "[", ",")
	f.Fuzz(func(t *testing.T, origin, forwarded, hops string) {
		r := &http.Request{URL: new(url.URL), RemoteAddr: "192.0.2.1:5", Header: http.Header{
			"Origin": {origin}, "X-Forwarded-Host": {forwarded}, "X-Forwarded-For": {hops},
		}}
		if sameHost(r) && forwarded == "" {
			t.Error("an origin matches no host at all")
		}
		if got := link.OriginOf(r, nil).Addr; got.String() != "192.0.2.1" {
			t.Errorf("a stranger passed for %v", got)
		}
		if !link.OriginOf(r, []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}).Addr.IsValid() {
			t.Error("a proxied client has no address")
		}
	})
}
