package socket

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"syscall"
)

const (
	// hostBuffer is asked of the system each way, for a tick's burst to hundreds
	// of clients and for their input during a flood.
	hostBuffer = 4 << 20
	// clientBuffer holds the parts of the largest snapshot, which come in one burst.
	clientBuffer = 1 << 20
)

// Listen binds a host's socket to an address such as ":7777". Its writes never block.
func Listen(addr string, options Options) (*Socket, error) {
	local, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return nil, err
	}
	c, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	// Smaller buffers still work, and the port says when they overflow.
	_ = c.SetReadBuffer(hostBuffer)
	_ = c.SetWriteBuffer(hostBuffer)
	s := New(nil, options)
	s.addr = AddrPort(c.LocalAddr())
	if s.port, err = hostPort(c, s.Warn); err != nil {
		return nil, err
	}
	return s, nil
}

// Open binds a client's socket to any free port. network is "udp", "udp4" or "udp6". If
// the peer is on loopback, the socket touches no other interface.
func Open(network string, peer netip.Addr, options Options) (*Socket, error) {
	var local net.UDPAddr
	if peer.IsLoopback() {
		local.IP = net.IPv6loopback
		if peer.Is4() {
			local.IP = net.IPv4(127, 0, 0, 1)
		}
	}
	c, err := net.ListenUDP(network, &local)
	if err != nil {
		return nil, err
	}
	_ = c.SetReadBuffer(clientBuffer) // a smaller one still works
	s := New(&plainPort{UDPConn: c}, options)
	s.addr = AddrPort(c.LocalAddr())
	return s, nil
}

// Over returns a socket on any connection that carries one packet in each Read and Write,
// such as a path that ICE has found. All packets seem to come from remote.
func Over(c net.Conn, remote netip.AddrPort, options Options) *Socket {
	return New(newQueuedPort(&connPort{conn: c, remote: remote}), options)
}

// AddrPort converts a *net.UDPAddr, with IPv4 in its plain form. Anything else gives the
// zero AddrPort.
func AddrPort(addr net.Addr) netip.AddrPort {
	udp, _ := addr.(*net.UDPAddr)
	return unmap(udp.AddrPort())
}

// connPort is a Port with one far end.
type connPort struct {
	conn   net.Conn
	remote netip.AddrPort
	buffer [readSize]byte
}

func (p *connPort) Read(deliver func([]byte, Path)) error {
	n, err := p.conn.Read(p.buffer[:])
	if err == nil {
		deliver(p.buffer[:n], Path{Remote: p.remote})
		return nil
	}
	if _, passing := errors.AsType[syscall.Errno](err); passing || errors.Is(err, io.ErrShortBuffer) {
		return err
	}
	return fmt.Errorf("%w: %w", net.ErrClosed, err) // each library has its own word for closed
}

func (p *connPort) Write(packets []Packet) (sent int) {
	for _, packet := range packets {
		n, _ := p.conn.Write(packet.Bytes) // an error is a lost packet
		sent += n
	}
	return sent
}

func (p *connPort) Close() error { return p.conn.Close() }
