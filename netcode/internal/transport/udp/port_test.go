package udp

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

// connected opens a connected UDP socket for DialOver.
func connected(addr string) func(context.Context) (net.Conn, error) {
	return func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "udp", addr) }
}

// overPipes joins each link to lobby by a net.Pipe, whose writes block until read.
func overPipes(t *testing.T, lobby link.Lobby, cfg Config) (dial link.Dialer, serving *sync.WaitGroup) {
	serving = new(sync.WaitGroup)
	t.Cleanup(serving.Wait)
	return DialOver(func(context.Context) (net.Conn, error) {
		client, host := net.Pipe()
		serving.Go(func() { Serve(host, lobby, link.Origin{Addr: somebody.Addr(), Transport: link.UDP}, cfg) })
		return client, nil
	}, cfg), serving
}

func TestContractOverAnyPacketConnection(t *testing.T) {
	t.Parallel()
	linktest.Contract(t, func(t *testing.T, lobby link.Lobby) link.Dialer {
		dial, _ := overPipes(t, lobby, configs["sealed"])
		return dial
	})
}

func TestBothEndsLearnThatAPacketConnectionIsOver(t *testing.T) {
	lobby := new(linktest.Lobby)
	dial, serving := overPipes(t, lobby, open)
	client, host := lobby.Connect(t, dial)
	host.Close()
	serving.Wait()
	if err := client.AwaitClosed(t); !errors.Is(err, errPathClosed) || host.From.Addr != somebody.Addr() {
		t.Errorf("a client from %v ended with %v", host.From.Addr, err)
	}
}

func TestATicksDatagramsShareOneWriteAndAllocateNothing(t *testing.T) {
	lobby, tap := new(linktest.Lobby), new(tap)
	var clients []*linktest.End
	l := listenTapped(t, tap, lobby, open)
	for range 5 {
		client, _ := lobby.Connect(t, l.dialer(open))
		clients = append(clients, client)
	}
	var batch link.Batch
	before, snapshot := tap.batches.Load(), []byte("snapshot")
	for _, host := range lobby.Ends() {
		batch.Add(host.Link).SendDatagram(snapshot)
	}
	batch.Flush()
	if n := tap.batches.Load() - before; n != 1 {
		t.Errorf("%d writes", n)
	}
	for _, client := range clients {
		poll.Until(t, "the snapshot", func() bool { return len(client.Datagrams()) == 1 })
	}

	c, _ := listenOn(t, void{}, nil, open).add()
	c.settle(new(counter), &session{socket: c.owner.(*Listener).socket})
	if n := testing.AllocsPerRun(1000, func() { batch.Add(c).SendDatagram(snapshot); batch.Flush() }); n > 0 || c.timer != nil {
		t.Errorf("%v allocations, timer %v", n, c.timer)
	}
}

func TestAShareGetsWhatIsNotTheGames(t *testing.T) {
	lobby, browser := new(linktest.Lobby), bind(t)
	l := listen(t, lobby, open)
	shared := l.Share()
	lobby.Connect(t, l.dialer(open))
	stunResponse := slices.Concat([]byte{1, 1, 0, 0}, []byte(stunCookie), make([]byte, 12))
	dtls := append([]byte{22, 0xfe, 0xfd}, make([]byte, wire.MaxPacket)...)
	b := make([]byte, readSize)
	for _, sent := range [][]byte{stunResponse, dtls} {
		_, _ = browser.WriteToUDPAddrPort([]byte{channelDatagram, 1, 2, 3, 4, 5}, l.Addr())
		_, _ = browser.WriteToUDPAddrPort(sent, l.Addr())
		n, from, err := shared.ReadFrom(b)
		if err != nil || !bytes.Equal(b[:n], sent) {
			t.Fatalf("read %x, %v", b[:n], err)
		}
		_, _ = shared.WriteTo([]byte("reply"), from)
		if n, source, _ := browser.ReadFromUDPAddrPort(b); string(b[:n]) != "reply" || source != l.Addr() {
			t.Errorf("got %q from %v", b[:n], source)
		}
	}
	time.AfterFunc(time.Millisecond, func() { _ = shared.SetDeadline(time.Now()) })
	if _, _, err := shared.ReadFrom(b); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a deadline gives %v", err)
	}
	_ = errors.Join(shared.SetDeadline(time.Time{}), l.Close())
	if _, _, err := shared.ReadFrom(b); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a closed listener gives %v", err)
	}
}

func TestClientsThatJoinAndVanishDoNotPileUp(t *testing.T) {
	l := listenOn(t, void{}, nil, open)
	for range 10 * maxLingering {
		c, _ := l.add()
		c.settle(new(counter), &session{socket: l.socket, path: path{remote: somebody}})
		c.SendMessage([]byte("never acknowledged"))
		c.Close()
	}
	l.mu.RLock()
	defer l.mu.RUnlock()
	waiting := 0
	for _, c := range l.conns {
		if c.lingering.Err() == nil {
			waiting++
		}
	}
	if waiting > maxLingering {
		t.Errorf("%d closed connections wait for an ack", waiting)
	}
}
