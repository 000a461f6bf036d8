//go:build !js

package webrtc

import (
	"bytes"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sizes notes the lengths of the packets that leave it.
type sizes struct {
	net.PacketConn
	mu              sync.Mutex
	queued, flushed []int
}

func (s *sizes) Queue(b []byte, _ net.Addr) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued = append(s.queued, len(b))
	return len(b), nil
}

func (s *sizes) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued, s.flushed = nil, append(s.flushed, s.queued...)
}

func (s *sizes) WriteTo(b []byte, to net.Addr) (int, error) {
	defer s.Flush()
	return s.Queue(b, to)
}

// bundling runs a test of a bundler on a fake clock.
func bundling(t *testing.T, test func(b *bundler, write func(kind byte, size, port int), expect func(what string, want ...int))) {
	synctest.Test(t, func(t *testing.T) {
		socket := new(sizes)
		b := newBundler(socket)
		synctest.Wait()
		test(b, func(kind byte, size, port int) {
			must(b.WriteTo(bytes.Repeat([]byte{kind}, size), &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}))
		}, func(what string, want ...int) {
			t.Helper()
			synctest.Wait()
			socket.mu.Lock()
			defer socket.mu.Unlock()
			if !slices.Equal(socket.flushed, want) {
				t.Errorf("%s: packets of %v bytes, want %v", what, socket.flushed, want)
			}
			socket.flushed = nil
		})
	})
}

func TestATicksPacketsLeaveWithTheLastOrSoonWithoutIt(t *testing.T) {
	bundling(t, func(b *bundler, write func(byte, int, int), expect func(string, ...int)) {
		tick := func() {
			for range 3 {
				b.add(new(Peer))
			}
			b.Flush()
		}
		tick()
		write(applicationData, 301, 1)
		write(applicationData, 302, 2)
		expect("two of three")
		write(applicationData, 303, 3)
		expect("the third", 301, 302, 303)
		tick()
		write(applicationData, 301, 1)
		time.Sleep(batchWithin)
		expect("one of three, later", 301)
		write(applicationData, 302, 2)
		expect("one outside a tick", 302)
	})
}

func TestASmallRecordRidesWithTheNextOrLeavesAloneAfterATick(t *testing.T) {
	bundling(t, func(_ *bundler, write func(byte, int, int), expect func(string, ...int)) {
		write(applicationData, 65, 1)
		write(applicationData, 300, 2)
		write(1, 64, 1)
		expect("another player's snapshot, and STUN", 300, 64)
		write(applicationData, 300, 1)
		expect("the own snapshot", 365)
		write(applicationData, 65, 1)
		write(applicationData, 1200, 1)
		expect("a full packet", 1200)
		time.Sleep(holdFor)
		expect("a tick later", 65)
	})
}
