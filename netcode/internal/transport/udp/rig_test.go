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
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/wire"
)

func TestMain(m *testing.M) {
	// kcp-go starts this scheduler when it is imported.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.(*TimedSched).run"))
}

// Each of these serves both ends.
var (
	open     = config(handshake.Credentials{})
	locked   = config(handshake.Credentials{Password: "sesame"})
	configs  = map[string]Config{"open": open, "password": locked}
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
func ask(t testing.TB, c *net.UDPConn, to netip.AddrPort, request handshake.Packet) handshake.Packet {
	t.Helper()
	buf := make([]byte, handshake.RequestSize)
	for range 100 {
		_, _ = c.WriteToUDPAddrPort(request.Marshal(), to)
		_ = c.SetReadDeadline(time.Now().Add(repeatEvery))
		if n, _, err := c.ReadFromUDPAddrPort(buf); err == nil {
			if reply, ok := handshake.Parse(buf[:n]); ok && reply.Nonce == request.Nonce && (reply.Kind != handshake.Challenge || reply.Cookie != request.Cookie) {
				return reply
			}
		}
	}
	t.Fatal("no reply")
	return handshake.Packet{}
}

// tap records the packets of a host's port, and can make it fail.
type tap struct {
	*net.UDPConn
	flaky   bool         // every other call fails
	lose    atomic.Int64 // this many of the next packets out
	batches atomic.Int64 // calls of Write

	mu            sync.Mutex
	in, out       [][]byte
	from          socket.Path // of the latest packet in
	reads, writes int
}

func listenTapped(t testing.TB, tap *tap, lobby link.Lobby, cfg Config) *Listener {
	tap.UDPConn = bind(t)
	return listenOn(t, tap, lobby, cfg)
}

func (p *tap) dialer(cfg Config) link.Dialer { return Dialer(p.LocalAddr().String(), cfg) }

func localAddr(c *net.UDPConn) netip.AddrPort { return socket.AddrPort(c.LocalAddr()) }

func listenOn(t testing.TB, p socket.Port, lobby link.Lobby, cfg Config) *Listener {
	l := newListener(socket.New(p, cfg.socketOptions()), lobby, cfg.Host)
	l.describe = describe
	l.serve()
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func (p *tap) fails(calls *int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	*calls++
	return p.flaky && *calls%2 == 1
}

func (p *tap) Read(deliver func([]byte, socket.Path)) error {
	if p.fails(&p.reads) {
		return syscall.EMSGSIZE
	}
	b := make([]byte, 2*wire.MaxPacket)
	n, remote, err := p.ReadFromUDPAddrPort(b)
	if err == nil {
		p.mu.Lock()
		p.in, p.from = append(p.in, bytes.Clone(b[:n])), socket.Path{Remote: remote}
		p.mu.Unlock()
		deliver(b[:n], socket.Path{Remote: remote})
	}
	return err
}

func (p *tap) Write(packets []socket.Packet) (sent int) {
	p.batches.Add(1)
	for i := range packets {
		if !p.fails(&p.writes) && p.lose.Add(-1) < 0 {
			p.mu.Lock()
			p.out = append(p.out, bytes.Clone(packets[i].Bytes))
			p.mu.Unlock()
			n, _ := p.WriteToUDPAddrPort(packets[i].Bytes, packets[i].To.Remote)
			sent += n
		}
	}
	return sent
}

func (p *tap) packets() (in, out [][]byte, from socket.Path) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.in), slices.Clip(p.out), p.from
}

// void is a port without a network, for tests that call handlers themselves.
type void struct{}

func (void) Read(func([]byte, socket.Path)) error { return net.ErrClosed }
func (void) Close() error                         { return nil }

func (void) Write(packets []socket.Packet) (sent int) {
	for _, p := range packets {
		sent += len(p.Bytes)
	}
	return sent
}

// admitted returns a host's conn that has skipped the handshake.
func (l *Listener) admitted() *conn {
	c, id := l.add()
	var key [handshake.KeySize]byte
	c.settle(new(counter), &session{socket: l.socket, id: id, cipher: handshake.NewCipher(key, key)})
	return c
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
