package udp

import (
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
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

// tappedConn keeps all that passes it, as a hub's relay could.
type tappedConn struct {
	net.Conn
	heard *linktest.End
}

func (c tappedConn) Write(b []byte) (int, error) {
	c.heard.Datagram(b)
	return c.Conn.Write(b)
}

func TestATapOnAPathByInvitationFindsNoSecret(t *testing.T) {
	lobby, heard := new(linktest.Lobby), new(linktest.End)
	var serving sync.WaitGroup
	client, host := lobby.Connect(t, DialOver(func(context.Context) (net.Conn, handshake.PublicKey, error) {
		client, host := net.Pipe()
		serving.Go(func() { Serve(tappedConn{host, heard}, lobby, link.Origin{}, locked) })
		return tappedConn{client, heard}, locked.Host.PublicKey(), nil
	}, locked))
	for _, e := range []*linktest.End{client, host} {
		e.SendDatagram([]byte("private datagram"))
		e.SendMessage([]byte("private message"))
	}
	client.AwaitMessages(t, 1)
	host.AwaitMessages(t, 1)
	client.Close()
	serving.Wait()
	all := slices.Concat(heard.Datagrams()...)
	if !handshake.HasMagic(all) || bytes.Contains(all, []byte("private")) || bytes.Contains(all, []byte(locked.Credentials.Password)) {
		t.Errorf("the tap heard %q", all)
	}
}
