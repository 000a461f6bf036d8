//go:build unix

package e2e_test

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
)

// relay is a home router on loopback: it gives each client a port of its own
// towards the host.
type relay struct {
	inside *net.UDPConn
	host   string
	down   atomic.Bool // drops everything

	mu      sync.Mutex
	outside map[netip.AddrPort]net.Conn
}

func newRelay(t *testing.T, host string) *relay {
	t.Helper()
	inside, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	r := &relay{inside: inside, host: host, outside: map[netip.AddrPort]net.Conn{}}
	var running sync.WaitGroup
	running.Go(func() {
		defer r.forget()
		for packet := make([]byte, 1500); ; {
			n, client, err := inside.ReadFromUDPAddrPort(packet)
			if err != nil {
				return
			}
			if !r.down.Load() {
				r.forward(packet[:n], client)
			}
		}
	})
	t.Cleanup(func() {
		_ = inside.Close()
		running.Wait()
	})
	return r
}

func (r *relay) addr() string { return r.inside.LocalAddr().String() }

// forward treats each error as a lost packet.
func (r *relay) forward(packet []byte, client netip.AddrPort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outside[client] == nil {
		port, err := net.Dial("udp", r.host)
		if err != nil {
			return
		}
		r.outside[client] = port
		go r.answer(port, client)
	}
	_, _ = r.outside[client].Write(packet)
}

func (r *relay) answer(port net.Conn, client netip.AddrPort) {
	for packet := make([]byte, 1500); ; {
		n, err := port.Read(packet)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil && !r.down.Load() {
			_, _ = r.inside.WriteToUDPAddrPort(packet[:n], client)
		}
	}
}

// forget drops the mappings, so that each client's next packet leaves from a new port.
func (r *relay) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, port := range r.outside {
		_ = port.Close()
	}
	clear(r.outside)
}
