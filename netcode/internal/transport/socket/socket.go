// Package socket moves UDP packets, and knows nothing of what is in them. A Socket meters
// and batches them, and gives each that arrives to its handler, or else to its shares.
// Under it a Port makes the system calls.
package socket

import (
	"bytes"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
)

const (
	// After each failuresPerPause failed reads in a row the reader pauses, so that a
	// lasting fault does not spin a core. One failure must cost nothing: on Windows each
	// oversized packet is one.
	failuresPerPause = 100
	failurePause     = 5 * time.Millisecond
)

// Options configure a Socket. Each may be nil.
type Options struct {
	// Sim, unless perfect, carries each packet in and out.
	Sim *link.Simulator
	// Meter counts the UDP payload.
	Meter *link.Meter
	// Logger hears what is given to Warn.
	Logger *slog.Logger
}

// Handler sees each packet first, and reports whether it was its own. It may change the
// bytes of one that is, but not keep them.
type Handler func(b []byte, from Path) (taken bool)

// Socket is a Port behind the simulator, the meter and a queue. To its users every
// error is a lost packet. It is safe for concurrent use.
type Socket struct {
	port    Port
	addr    netip.AddrPort
	meter   *link.Meter
	sim     *link.Simulator // or nil
	in, out *link.Line
	reading sync.WaitGroup
	ended   chan struct{} // closed when the reader has stopped

	logger   *slog.Logger
	warnings warnings

	handling sync.Mutex // held while handle runs
	handle   Handler

	sharing sync.RWMutex
	shares  []*Share

	queueing sync.Mutex
	queued   packetQueue
	flushDue atomic.Bool // at the end of the batch that is being read

	flushing sync.Mutex // taken before queueing
	writing  packetQueue
}

// New returns a socket on a port. It reads nothing before Serve.
func New(p Port, options Options) *Socket {
	s := &Socket{port: p, meter: options.Meter, sim: options.Sim, logger: options.Logger, ended: make(chan struct{})}
	s.warnings.next = map[string]time.Time{}
	if s.meter == nil {
		s.meter = new(link.Meter)
	}
	if s.sim != nil {
		s.in, s.out = s.sim.Line(clock.Real{}), s.sim.Line(clock.Real{})
	}
	return s
}

// Addr is the address that the socket is bound to, if Listen or Open made it.
func (s *Socket) Addr() netip.AddrPort { return s.addr }

// Ended closes when the port has been closed, from either end.
func (s *Socket) Ended() <-chan struct{} { return s.ended }

// Serve starts to pass packets to handle, one at a time, until Close.
func (s *Socket) Serve(handle Handler) {
	s.handle = handle
	s.reading.Go(s.read)
}

func (s *Socket) read() {
	defer close(s.ended)
	arrive := s.arrive
	for failures := 0; ; {
		err := s.port.Read(arrive)
		if s.flushDue.Swap(false) {
			s.Flush()
		}
		switch {
		case err == nil:
			failures = 0
		case errors.Is(err, net.ErrClosed):
			return
		default:
			if failures++; failures%failuresPerPause == 0 {
				time.Sleep(failurePause)
			}
		}
	}
}

func (s *Socket) arrive(b []byte, from Path) {
	s.meter.In.Add(int64(len(b)))
	switch {
	case len(b) == readSize:
	case s.simulated():
		kept := bytes.Clone(b)
		s.in.Send(len(b), func() { s.Deliver(bytes.Clone(kept), from) }) // it may come twice
	default:
		s.Deliver(b, from)
	}
}

// Deliver handles a packet that has arrived.
func (s *Socket) Deliver(b []byte, from Path) {
	s.handling.Lock()
	defer s.handling.Unlock()
	if s.handle != nil && !s.handle(b, from) {
		s.passOn(b, from)
	}
}

// Send sends a packet at once. It keeps none of the bytes.
func (s *Socket) Send(b []byte, to Path) {
	s.Queue(b, to)
	s.Flush()
}

// Queue keeps a copy of a packet until the next Flush.
func (s *Socket) Queue(b []byte, to Path) {
	if !s.simulated() {
		s.enqueue(b, to)
		return
	}
	kept := bytes.Clone(b)
	s.out.Send(len(b), func() {
		s.enqueue(kept, to)
		s.Flush()
	})
}

// queueUntilRead is Queue for the handler. The packet leaves once the packets that came
// in the same batch have been handled.
func (s *Socket) queueUntilRead(b []byte, to Path) {
	s.Queue(b, to)
	s.flushDue.Store(true)
}

func (s *Socket) enqueue(b []byte, to Path) {
	s.queueing.Lock()
	s.queued.add(b, to)
	full := len(s.queued.packets) >= maxQueued
	s.queueing.Unlock()
	if full {
		s.Flush()
	}
}

// Flush implements link.Flusher.
func (s *Socket) Flush() {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	s.queueing.Lock()
	s.writing.takeFrom(&s.queued)
	s.queueing.Unlock()
	if len(s.writing.packets) > 0 {
		s.meter.Out.Add(int64(s.port.Write(s.writing.packets)))
	}
}

func (s *Socket) simulated() bool { return s.sim != nil && !s.sim.Perfect() }

// Close returns once the handler has run for the last time, so the handler must not
// call it.
func (s *Socket) Close() error {
	err := s.port.Close()
	s.reading.Wait()
	s.handling.Lock()
	defer s.handling.Unlock()
	s.handle = nil
	return err
}
