package peer

import (
	"bytes"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTwoPeersWithFullICECarryMessagesAndDatagrams(t *testing.T) {
	var peers [2]*Peer
	var got [2]linktest.End
	var opened sync.WaitGroup
	for i := range peers {
		opened.Add(1)
		peers[i] = must(New(Config{
			Settings: Settings(true), Datagram: got[i].Datagram, Message: got[i].Message,
			Opened: opened.Done, Failed: func() { got[i].Closed(net.ErrClosed) },
		}))
		defer peers[i].Close()
	}
	must(peers[0].Offer())
	must(peers[1].Answer(peers[0].Gathered(t.Context())))
	if err := peers[0].Accept(peers[1].Gathered(t.Context()), []string{"no candidate"}); err != nil {
		t.Fatal(err)
	}
	opened.Wait()
	messages := [][]byte{linktest.Text(1, wire.MaxEvent), []byte("second")}
	for i, p := range peers {
		for _, message := range messages {
			if err := p.SendMessage(message); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.EqualFunc(got[1-i].AwaitMessages(t, 2), messages, bytes.Equal) {
			t.Error("other messages arrived")
		}
		poll.Until(t, "a datagram", func() bool {
			p.SendDatagram(make([]byte, wire.MaxDatagram))
			return len(got[1-i].Datagrams()) > 0
		})
	}
	peers[0].Close()
	_ = got[1].AwaitClosed(t)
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
