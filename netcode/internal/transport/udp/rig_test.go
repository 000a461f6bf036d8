package udp

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
)

func TestMain(m *testing.M) {
	// kcp-go starts this scheduler when it is imported.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.(*TimedSched).run"))
}

// Each of these serves both ends.
var (
	open     = config(handshake.Credentials{})
	locked   = config(handshake.Credentials{Password: "sesame"})
	configs  = map[string]Config{"open": open, "password": locked, "sealed": config(handshake.Credentials{Seal: true})}
	somebody = netip.MustParseAddrPort("127.0.0.1:1234")
)

func config(credentials handshake.Credentials) Config {
	host, _ := handshake.NewHost(credentials.Password, nil) // only a key can be bad
	return Config{Host: host, Credentials: credentials}
}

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
func ask(t testing.TB, c *net.UDPConn, to netip.AddrPort, packet []byte) handshake.Packet {
	t.Helper()
	buf := make([]byte, handshake.RequestSize)
	for range 100 {
		_, _ = c.WriteToUDPAddrPort(packet, to)
		_ = c.SetReadDeadline(time.Now().Add(repeatEvery))
		if n, _, err := c.ReadFromUDPAddrPort(buf); err == nil {
			if reply, ok := handshake.Parse(buf[:n]); ok {
				return reply
			}
		}
	}
	t.Fatal("no reply")
	return handshake.Packet{}
}

// tap records the packets of a host's port, and can make it fail.
type tap struct {
	port
	flaky   bool         // every other call fails
	lose    atomic.Int64 // this many of the next packets out
	batches atomic.Int64 // calls of write

	mu            sync.Mutex
	in, out       [][]byte
	from          path // of the latest packet in
	reads, writes int
}

func listenTapped(t testing.TB, tap *tap, lobby link.Lobby, cfg Config) *Listener {
	c := bind(t)
	addr := localAddr(c)
	var err error
	if tap.port, err = hostPort(c); err != nil {
		t.Fatal(err)
	}
	l := listenOn(t, tap, lobby, cfg)
	l.addr = addr
	return l
}

func listenOn(t testing.TB, p port, lobby link.Lobby, cfg Config) *Listener {
	l := newListener(p, lobby, cfg)
	l.describe = describe
	l.socket.serve(l.handle)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func (p *tap) fails(calls *int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	*calls++
	return p.flaky && *calls%2 == 1
}

func (p *tap) read(deliver func([]byte, path)) error {
	if p.fails(&p.reads) {
		return syscall.EMSGSIZE
	}
	return p.port.read(func(b []byte, from path) {
		p.mu.Lock()
		p.in, p.from = append(p.in, bytes.Clone(b)), from
		p.mu.Unlock()
		deliver(b, from)
	})
}

func (p *tap) write(packets []packet) (sent int) {
	p.batches.Add(1)
	for i := range packets {
		if !p.fails(&p.writes) && p.lose.Add(-1) < 0 {
			p.mu.Lock()
			p.out = append(p.out, bytes.Clone(packets[i].bytes))
			p.mu.Unlock()
			sent += p.port.write(packets[i : i+1])
		}
	}
	return sent
}

func (p *tap) packets() (in, out [][]byte, from path) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.in), slices.Clip(p.out), p.from
}

// void is a port without a network, for tests that call handlers themselves.
type void struct{}

func (void) read(func([]byte, path)) error { return net.ErrClosed }
func (void) Close() error                  { return nil }

func (void) write(packets []packet) (sent int) {
	for _, p := range packets {
		sent += len(p.bytes)
	}
	return sent
}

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
