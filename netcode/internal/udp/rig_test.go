package udp

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/linktest"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.(*TimedSched).run"),
		goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.postProcessWorker"))
}

var (
	locked   = Config{Password: "sesame"}
	configs  = map[string]Config{"open": {}, "password": locked}
	somebody = netip.MustParseAddrPort("127.0.0.1:1234")
)

// describe is too long, so that answers are as large as they get.
func describe() []byte { return bytes.Repeat([]byte("game"), 200) }

// listen starts a host on loopback, until the end of the test.
func listen(t testing.TB, lobby link.Lobby, cfg Config) *Listener {
	t.Helper()
	return listenAt(t, "127.0.0.1:0", lobby, cfg)
}

func listenAt(t testing.TB, addr string, lobby link.Lobby, cfg Config) *Listener {
	t.Helper()
	l, err := Listen(addr, lobby, describe, cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func (l *Listener) dialer(cfg Config) link.Dialer { return Dialer(l.Addr().String(), cfg) }

func (l *Listener) connections() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.conns)
}

// bind returns a loopback socket that lasts until the end of the test.
func bind(t testing.TB) *net.UDPConn {
	t.Helper()
	c, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// ask sends a packet and returns the reply, asking again if it is lost.
func ask(t testing.TB, c *net.UDPConn, to netip.AddrPort, packet []byte) control {
	t.Helper()
	buf := make([]byte, requestSize)
	for range 100 {
		_, _ = c.WriteToUDPAddrPort(packet, to)
		_ = c.SetReadDeadline(time.Now().Add(repeatEvery))
		if n, _, err := c.ReadFromUDPAddrPort(buf); err == nil {
			if reply, ok := parseControl(buf[:n]); ok {
				return reply
			}
		}
	}
	t.Fatal("no reply")
	return control{}
}

// tap records the packets of a host's port, and can make it fail.
type tap struct {
	port
	flaky bool         // every other call fails
	lose  atomic.Int64 // this many of the next packets out

	mu            sync.Mutex
	in, out       [][]byte
	from          netip.AddrPort // of the latest packet in
	reads, writes int
}

func listenTapped(t testing.TB, tap *tap, lobby link.Lobby, cfg Config) *Listener {
	c := bind(t)
	addr := localAddr(c)
	tap.port = hostPort(c)
	l := listenOn(tap, addr, lobby, describe, cfg)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func (p *tap) fails(calls *int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	*calls++
	return p.flaky && *calls%2 == 1
}

func (p *tap) ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error) {
	if p.fails(&p.reads) {
		return 0, netip.AddrPort{}, syscall.EMSGSIZE
	}
	n, from, err := p.port.ReadFromUDPAddrPort(b)
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.in, p.from = append(p.in, bytes.Clone(b[:n])), from
	}
	return n, from, err
}

func (p *tap) WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error) {
	if p.fails(&p.writes) || p.lose.Add(-1) >= 0 {
		return 0, errors.New("the network is unreachable")
	}
	p.mu.Lock()
	p.out = append(p.out, bytes.Clone(b))
	p.mu.Unlock()
	return p.port.WriteToUDPAddrPort(b, to)
}

func (p *tap) packets() (in, out [][]byte, from netip.AddrPort) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.in), slices.Clip(p.out), p.from
}

// void is a port without a network, for tests that call handlers themselves.
type void struct{}

func (void) ReadFromUDPAddrPort([]byte) (int, netip.AddrPort, error) {
	return 0, netip.AddrPort{}, net.ErrClosed
}
func (void) WriteToUDPAddrPort(b []byte, _ netip.AddrPort) (int, error) { return len(b), nil }
func (void) Close() error                                               { return nil }

// counter is a lobby and a receiver that cost nothing themselves.
type counter struct {
	linktest.Lobby
	datagrams atomic.Int64
}

func (c *counter) Datagram([]byte) { c.datagrams.Add(1) }
func (c *counter) Message([]byte)  {}
func (c *counter) Closed(error)    {}

func (c *counter) Accept(l link.Link, from link.Origin) (link.Receiver, error) {
	_, err := c.Lobby.Accept(l, from)
	return c, err
}
