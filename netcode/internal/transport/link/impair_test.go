package link

import (
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/clock"
)

// carrier is a transport of any name, which notes the first byte of each datagram.
type carrier struct {
	Link
	transport string
	got       chan byte
}

func (c carrier) Route() Route          { return Route{Transport: c.transport} }
func (c carrier) SendDatagram(b []byte) { c.got <- b[0] }

func TestSimulatedLossStallsAWebSocketAndDropsOnADataChannel(t *testing.T) {
	const count, lag = 200, 50 * time.Millisecond
	for transport, stalls := range map[string]bool{WebSocket: true, WebRTC: false} {
		t.Run(transport, func(t *testing.T) {
			inner := carrier{transport: transport, got: make(chan byte, count)}
			sim := NewSimulator(Conditions{Lag: lag, Loss: 0.2}, 1)
			fake := new(clock.Fake)
			l := Impair(func(Receiver) Link { return inner }, sim, fake)(deaf{})
			var got []byte
			overdue := 0
			for n := range count + 100 {
				if n < count {
					l.SendDatagram([]byte{byte(n)})
				}
				fake.Advance(lag + time.Millisecond)
				for len(inner.got) > 0 {
					if got = append(got, <-inner.got); int(got[len(got)-1]) < n {
						overdue++
					}
				}
			}
			if !slices.IsSorted(got) || (len(got) == count) != stalls || (overdue > 0) != stalls {
				t.Errorf("%s: %d of %d arrived, %d of them late", transport, len(got), count, overdue)
			}
		})
	}
}
