//go:build !js

package webrtc

import (
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/transport/ws"
	"example.com/hindsight/netcode/internal/wire"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.(*TimedSched).run")) // its import starts these
}

// firewall is a UDP socket that can drop what comes in.
type firewall struct {
	net.PacketConn
	blocked atomic.Bool
}

func (f *firewall) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if n, from, err := f.PacketConn.ReadFrom(b); err != nil || !f.blocked.Load() {
			return n, from, err
		}
	}
}

func (f *firewall) Queue(b []byte, to net.Addr) (int, error) { return f.WriteTo(b, to) }
func (f *firewall) Flush()                                   {}

// rig is a host on loopback, with dialers of its bridge.
type rig struct {
	firewall
	socket, dial link.Dialer
}

func newHost(t testing.TB, f *firewall) *Host {
	f.PacketConn = must(new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0"))
	host := new(Host)
	host.shared.Store(newSharedPort(f))
	t.Cleanup(host.Close)
	return host
}

func newRig(t *testing.T, lobby *byTransport) *rig {
	t.Cleanup(lobby.closePeers)
	r := new(rig)
	server := httptest.NewServer(ws.Handler(newHost(t, &r.firewall).Bridge(lobby), ws.Config{Host: linktest.Host}))
	t.Cleanup(server.Close)
	url := strings.Replace(server.URL, "http", "ws", 1) + "?ticket=7"
	r.socket = ws.Dialer(url, ws.DialConfig{})
	r.dial = Dialer(r.socket, url, nil)
	return r
}

// byTransport takes peers and WebSockets into separate lobbies.
type byTransport struct {
	link.Lobby // of the peers
	sockets    linktest.Lobby
}

// closePeers does what a server does when it closes.
func (b *byTransport) closePeers() {
	for _, peer := range b.Lobby.(*linktest.Lobby).Ends() {
		peer.Close()
		<-peer.Done()
	}
}

func (b *byTransport) Accept(l link.Link, from link.Origin) (link.Receiver, error) {
	if from.Transport == link.WebRTC {
		return b.Lobby.Accept(l, from)
	}
	return b.sockets.Accept(l, from)
}

func TestContract(t *testing.T) {
	t.Parallel()
	linktest.Contract(t, func(t *testing.T, lobby link.Lobby) link.Dialer {
		t.Parallel()
		return newRig(t, &byTransport{Lobby: lobby}).dial
	})
}

func TestAHeldPeerSendsInOrderWhenReleasedOrClosed(t *testing.T) {
	t.Parallel()
	peers := new(linktest.Lobby)
	client, host := peers.Connect(t, newRig(t, &byTransport{Lobby: peers}).dial)
	var batch link.Batch
	batch.Add(host).SendMessage([]byte("first"))
	host.SendDatagram([]byte("snapshot"))
	if sent := host.Link.(*Peer).meter.Out.Load(); sent > 0 {
		t.Errorf("%d bytes left a held peer", sent)
	}
	batch.Flush()
	batch.Add(host).SendMessage([]byte("last"))
	host.Close()
	_ = client.AwaitClosed(t)
	if got := fmt.Sprintf("%s %s", client.Messages(), client.Datagrams()); got != "[first last] [snapshot]" {
		t.Errorf("got %s", got)
	}
}

func TestAPeerTakesThePlaceAndTheOriginOfItsWebSocket(t *testing.T) {
	t.Parallel()
	peers := new(linktest.Lobby)
	lobby := &byTransport{Lobby: peers}
	client, host := peers.Connect(t, newRig(t, lobby).dial)
	socket := lobby.sockets.Ends()[0]
	socket.AwaitDone(t)
	if err := socket.AwaitClosed(t); !errors.Is(err, errAnswered) || len(socket.Messages()) > 0 {
		t.Errorf("the WebSocket ended with %v, after the messages %q", err, socket.Messages())
	}
	want := socket.From
	want.Transport, want.Opening = link.WebRTC, openWithin
	if host.From != want || want.Query != "ticket=7" || client.Route().Transport != link.WebRTC {
		t.Errorf("the peer is from %+v by %+v, want %+v", host.From, client.Route(), want)
	}
	client.Close()
	_ = host.AwaitClosed(t)
	host.AwaitDone(t)
}

func TestWithoutUDPALinkTakesTheWebSocketAndEndsOnceAPeerOpens(t *testing.T) {
	t.Parallel()
	peers := new(linktest.Lobby)
	lobby := &byTransport{Lobby: peers}
	r := newRig(t, lobby)
	r.blocked.Store(true)
	first := linktest.Dial(t, r.dial)
	first.SendMessage([]byte("hello"))
	poll.Until(t, "a second WebSocket", func() bool { return len(lobby.sockets.Ends()) == 2 })
	socket := lobby.sockets.Ends()[1]
	if got := socket.AwaitMessages(t, 1)[0]; string(got) != "hello" || first.Route().Transport != link.WebSocket {
		t.Fatalf("got %q by %+v", got, first.Route())
	}
	socket.SendDatagram([]byte("snapshot"))
	r.blocked.Store(false)
	if err := first.AwaitClosed(t); !errors.Is(err, errMoved) {
		t.Fatalf("the first link ended with %v", err)
	}
	first.Close()

	second := linktest.Dial(t, r.dial)
	if second.Route().Transport != link.WebRTC {
		t.Fatal("the next dial did not get the open peer")
	}
	second.SendMessage([]byte("resume"))
	if got := peers.Ends()[len(peers.Ends())-1].AwaitMessages(t, 1)[0]; string(got) != "resume" {
		t.Errorf("got %q", got)
	}
}

func TestTheLobbysLimitsBoundPeers(t *testing.T) {
	t.Parallel()
	full := &linktest.Lobby{Refusal: wire.Refuse(wire.CodeBusy, "full")}
	_ = linktest.Dial(t, newRig(t, &byTransport{Lobby: full}).dial).AwaitRefusal(t, wire.CodeBusy)
}

func TestAWebSocketGetsOneAnswerAndOnlyForItsFirstMessage(t *testing.T) {
	t.Parallel()
	peer := must(NewPeer(Config{Settings: Settings(true), Limit: wire.MaxEvent}))
	defer peer.Close()
	message := signal{Offer: &offer{SDP: must(peer.Offer()), Host: "127.0.0.1"}}.marshal()
	peers := new(linktest.Lobby)
	lobby := &byTransport{Lobby: peers}
	r := newRig(t, lobby)

	late, host := lobby.sockets.Connect(t, r.socket)
	late.SendMessage([]byte("hello"))
	late.SendMessage(message)
	host.AwaitMessages(t, 2)

	eager := linktest.Dial(t, r.socket)
	for range 20 {
		eager.SendMessage(message)
	}
	_ = eager.AwaitClosed(t)
	got := parseSignal(eager.AwaitMessages(t, 1)[0]).Answer
	if len(eager.Messages()) != 1 || len(peers.Ends()) != 1 || strings.Contains(got.SDP, "candidate:") || len(got.Candidates) != 1 {
		t.Errorf("%d peers, and the replies %q", len(peers.Ends()), eager.Messages())
	}
}

// recorder is a link that keeps the messages that it is given.
type recorder struct {
	link.Nowhere
	sent [][]byte
}

func (r *recorder) SendMessage(b []byte) { r.sent = append(r.sent, b) }

// FuzzSignal gives a message to a host as an offer, and to a client as the reply.
func FuzzSignal(f *testing.F) {
	const sdp = `v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\nm=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\n` +
		`a=mid:0\r\na=ice-ufrag:abcd\r\na=ice-pwd:abcdefghijklmnopqrstuvwx\r\na=fingerprint:sha-256 00:11\r\na=sctp-port:5000\r\n`
	f.Add([]byte(`{"offer":{"host":"a b","port":1,"sdp":"` + sdp + `a=setup:actpass\r\n"}}`))
	f.Add([]byte(`{"answer":{"sdp":"` + sdp + `a=setup:active\r\n","candidates":["junk"]}}`))
	f.Add([]byte(`{"offer":{"sdp":"v=0"}}`))
	f.Add([]byte(`{"bye":{"code":"busy"}}`))
	f.Add([]byte(`{"offer":[`))
	host := newHost(f, new(firewall))
	f.Fuzz(func(t *testing.T, message []byte) {
		socket, peers := new(recorder), new(linktest.Lobby)
		lobby := &byTransport{Lobby: peers}
		must(host.Bridge(lobby).Accept(socket, link.Origin{})).(*caller).answer(parseSignal(message).Offer)
		lobby.closePeers()
		_, refused := errors.AsType[*wire.Refusal](lobby.sockets.Ends()[0].AwaitClosed(t))
		if answered := len(socket.sent) == 1; answered == refused || answered != (len(peers.Ends()) == 1) {
			t.Errorf("refused: %v, with %d peers and the replies %q", refused, len(peers.Ends()), socket.sent)
		}

		settings := Settings(true)
		settings.SetIPFilter(func(net.IP) bool { return false }) // no socket, so a candidate is never sent to
		peer := must(NewPeer(Config{Settings: settings, Limit: wire.MaxEvent}))
		defer peer.Close()
		d := dialer{socket: func(r link.Receiver) link.Link {
			r.Message(message)
			return link.Nowhere{}
		}}
		if d.signal(t.Context(), peer) == nil && parseSignal(message).Answer == nil {
			t.Error("the client took it for an answer")
		}
	})
}
