package udp

import (
	"bytes"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
)

const (
	// After each failuresPerPause failed reads in a row the reader pauses, so that a
	// lasting fault does not spin a core.
	failuresPerPause = 100
	failurePause     = 5 * time.Millisecond
)

// socket is a port behind the simulator, the meter and a queue. To its users every
// error is a lost packet. It is safe for concurrent use.
type socket struct {
	port    port
	meter   *link.Meter
	sim     *link.Simulator // or nil
	in, out *link.Line
	ended   chan struct{} // closed when the reader has stopped

	handling sync.Mutex // held while handle runs
	handle   func(b []byte, from path)

	queueing sync.Mutex
	queued   packetQueue
	flushDue atomic.Bool // at the end of the batch that is being read

	flushing sync.Mutex // taken before queueing
	writing  packetQueue
}

func newSocket(p port, cfg Config) *socket {
	s := &socket{port: p, meter: cfg.Meter, sim: cfg.Sim, ended: make(chan struct{})}
	if s.meter == nil {
		s.meter = new(link.Meter)
	}
	if s.sim != nil {
		s.in, s.out = s.sim.Line(clock.Real{}), s.sim.Line(clock.Real{})
	}
	return s
}

// serve passes packets to handle, one at a time, until close. handle may change
// the bytes but not keep them.
func (s *socket) serve(handle func(b []byte, from path)) {
	s.handle = handle
	go s.read()
}

func (s *socket) read() {
	defer close(s.ended)
	arrive := s.arrive
	for failures := 0; ; {
		err := s.port.read(arrive)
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

func (s *socket) arrive(b []byte, from path) {
	s.meter.In.Add(int64(len(b)))
	switch {
	case len(b) == readSize:
	case s.simulated():
		kept := bytes.Clone(b)
		s.in.Send(len(b), func() { s.deliver(bytes.Clone(kept), from) }) // it may come twice
	default:
		s.deliver(b, from)
	}
}

func (s *socket) deliver(b []byte, from path) {
	s.handling.Lock()
	defer s.handling.Unlock()
	if s.handle != nil {
		s.handle(b, from)
	}
}

// send sends a packet at once. It keeps none of the bytes.
func (s *socket) send(b []byte, to path) {
	s.queue(b, to)
	s.Flush()
}

// queue keeps a copy of a packet until the next Flush.
func (s *socket) queue(b []byte, to path) {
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

// queueUntilRead is queue for the handler. The packet leaves once the packets that came
// in the same batch have been handled.
func (s *socket) queueUntilRead(b []byte, to path) {
	s.queue(b, to)
	s.flushDue.Store(true)
}

func (s *socket) enqueue(b []byte, to path) {
	s.queueing.Lock()
	s.queued.add(b, to)
	full := len(s.queued.packets) >= maxQueued
	s.queueing.Unlock()
	if full {
		s.Flush()
	}
}

// Flush implements link.Flusher.
func (s *socket) Flush() {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	s.queueing.Lock()
	s.writing.takeFrom(&s.queued)
	s.queueing.Unlock()
	if len(s.writing.packets) > 0 {
		s.meter.Out.Add(int64(s.port.write(s.writing.packets)))
	}
}

func (s *socket) simulated() bool { return s.sim != nil && !s.sim.Perfect() }

// close returns once the handler has run for the last time, so the handler must not
// call it. The socket has been served.
func (s *socket) close() error {
	err := s.port.Close()
	<-s.ended
	s.handling.Lock()
	defer s.handling.Unlock()
	s.handle = nil
	return err
}
