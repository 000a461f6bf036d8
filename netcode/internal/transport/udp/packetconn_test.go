package udp

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
)

// overPipes joins each link to lobby by a net.Pipe, whose writes block until read.
func overPipes(t *testing.T, lobby link.Lobby, cfg Config) (dial link.Dialer, serving *sync.WaitGroup) {
	serving = new(sync.WaitGroup)
	t.Cleanup(serving.Wait)
	return DialOver(func(context.Context) (net.Conn, handshake.PublicKey, error) {
		client, host := net.Pipe()
		serving.Go(func() { Serve(host, lobby, link.Origin{Addr: somebody.Addr(), Transport: link.UDP}, cfg) })
		return client, cfg.Host.PublicKey(), nil
	}, cfg), serving
}

func TestContractOverAnyPacketConnection(t *testing.T) {
	t.Parallel()
	linktest.Contract(t, func(t *testing.T, lobby link.Lobby) link.Dialer {
		dial, _ := overPipes(t, lobby, open)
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
