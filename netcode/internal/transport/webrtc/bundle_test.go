package webrtc

import (
	"bytes"
	"net"
	"slices"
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

// sizes notes the lengths of the packets that are written to it.
type sizes struct {
	net.PacketConn
	written chan int
}

func (s sizes) WriteTo(b []byte, _ net.Addr) (int, error) {
	s.written <- len(b)
	return len(b), nil
}

func TestASmallRecordRidesWithTheNextOrLeavesAloneAfterATick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		socket := sizes{written: make(chan int, 16)}
		b := newBundler(socket)
		write := func(kind byte, size, port int) {
			must(b.WriteTo(bytes.Repeat([]byte{kind}, size), &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}))
		}
		expect := func(what string, want ...int) {
			t.Helper()
			synctest.Wait()
			var got []int
			for len(socket.written) > 0 {
				got = append(got, <-socket.written)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: packets of %v bytes, want %v", what, got, want)
			}
		}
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
