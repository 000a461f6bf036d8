package udp

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// A socket that fails patience times in a row rests, so that a lasting fault
	// does not spin a core.
	patience = 100
	rest     = 5 * time.Millisecond
)

// port is the part of *net.UDPConn that a socket uses.
type port interface {
	ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
	Close() error
}

// socket is a UDP port behind the simulator and the meter. To its users every
// error is a lost packet.
type socket struct {
	port    port
	meter   *link.Meter
	sim     *link.Simulator // or nil
	in, out *link.Line
	reading sync.WaitGroup

	mu     sync.Mutex // held while handle runs
	handle func(b []byte, from netip.AddrPort)
}

func newSocket(p port, cfg Config) *socket {
	s := &socket{port: p, meter: cfg.Meter, sim: cfg.Sim}
	if s.meter == nil {
		s.meter = new(link.Meter)
	}
	if s.sim != nil {
		s.in, s.out = s.sim.Line(clock.Real{}), s.sim.Line(clock.Real{})
	}
	return s
}

// serve passes packets to handle, one at a time, until close. handle may
// change the bytes but not keep them.
func (s *socket) serve(handle func(b []byte, from netip.AddrPort)) {
	s.handle = handle
	s.reading.Go(s.read)
}

func (s *socket) read() {
	buf := make([]byte, wire.MaxPacket+1) // one more, to tell a packet that was cut
	for failures := 0; ; {
		n, from, err := s.port.ReadFromUDPAddrPort(buf)
		switch {
		case err == nil:
			failures = 0
			s.arrive(buf[:n], from)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			if failures++; failures%patience == 0 {
				time.Sleep(rest)
			}
		}
	}
}

func (s *socket) arrive(b []byte, from netip.AddrPort) {
	s.meter.In.Add(int64(len(b)))
	from = unmap(from)
	switch {
	case len(b) > wire.MaxPacket:
	case s.simulated():
		kept := bytes.Clone(b)
		s.in.Send(func() { s.deliver(bytes.Clone(kept), from) }) // it may come twice
	default:
		s.deliver(b, from)
	}
}

func (s *socket) deliver(b []byte, from netip.AddrPort) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handle != nil {
		s.handle(b, from)
	}
}

// send keeps none of the bytes, and is safe for concurrent use.
func (s *socket) send(b []byte, to netip.AddrPort) {
	if s.simulated() {
		kept := bytes.Clone(b)
		s.out.Send(func() { s.write(kept, to) })
		return
	}
	s.write(b, to)
}

func (s *socket) write(b []byte, to netip.AddrPort) {
	if _, err := s.port.WriteToUDPAddrPort(b, to); err == nil {
		s.meter.Out.Add(int64(len(b)))
	}
}

func (s *socket) simulated() bool { return s.sim != nil && !s.sim.Perfect() }

// close returns once the handler has run for the last time, so the handler
// must not call it.
func (s *socket) close() error {
	err := s.port.Close()
	s.reading.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handle = nil
	return err
}

// unmap gives an IPv4 address one form, whichever kind of socket reported it.
func unmap(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}
