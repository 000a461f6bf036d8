package upgrade

import (
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/transport/peer"
	"example.com/hindsight/netcode/internal/transport/ws"
	"example.com/hindsight/netcode/internal/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	hello   = wire.Message{Hello: &wire.Hello{Version: wire.Version}}.Marshal()
	welcome = wire.Message{Welcome: &wire.Welcome{Version: wire.Version}}.Marshal()
)

// firewall is a UDP socket that can drop what goes in, or out.
type firewall struct {
	net.PacketConn
	blockIn, blockOut atomic.Bool
}

func (f *firewall) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if n, from, err := f.PacketConn.ReadFrom(b); err != nil || !f.blockIn.Load() {
			return n, from, err
		}
	}
}

func (f *firewall) WriteTo(b []byte, to net.Addr) (int, error) {
	if f.blockOut.Load() {
		return len(b), nil
	}
	return f.PacketConn.WriteTo(b, to)
}

// rig is a host on loopback, with dialers of its WebSocket.
type rig struct {
	firewall
	plain, upgrading link.Dialer
}

func newRig(t *testing.T, lobby link.Lobby) *rig {
	socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{firewall: firewall{PacketConn: socket}}
	host := new(Host)
	host.Listening(func() net.PacketConn { return &r.firewall })
	t.Cleanup(host.Close)
	server := httptest.NewServer(ws.Handler(host.Bridge(lobby), ws.Config{}))
	t.Cleanup(server.Close)
	url := strings.Replace(server.URL, "http", "ws", 1)
	r.plain = ws.Dialer(url, ws.DialConfig{})
	r.upgrading = Dialer(r.plain, url, new(link.Meter))
	return r
}

// admit connects, and exchanges a hello and a welcome.
func admit(t *testing.T, lobby *linktest.Lobby, dial link.Dialer, hello []byte) (client, host *linktest.End) {
	client, host = lobby.Connect(t, dial)
	client.SendMessage(hello)
	host.AwaitMessages(t, 1)
	host.SendMessage(welcome)
	client.AwaitMessages(t, 1)
	return client, host
}

// awaitTransport waits until both ends use a transport, and a datagram has crossed each way.
func awaitTransport(t *testing.T, transport string, client, host *linktest.End) {
	t.Helper()
	poll.Until(t, transport, func() bool {
		return client.Link.Route().Transport == transport && host.Link.Route().Transport == transport
	})
	for from, to := range map[*linktest.End]*linktest.End{client: host, host: client} {
		before := len(to.Datagrams())
		poll.Until(t, "a datagram by "+transport, func() bool {
			from.SendDatagram([]byte(transport))
			return slices.ContainsFunc(to.Datagrams()[before:], func(b []byte) bool { return string(b) == transport })
		})
	}
}

// upgradedLobby welcomes each connection itself, and passes it on once it is on WebRTC.
type upgradedLobby struct{ link.Lobby }

func (u upgradedLobby) Accept(l link.Link, from link.Origin) (link.Receiver, error) {
	inner, err := u.Lobby.Accept(l, from)
	return &afterHandshake{Receiver: inner, link: l, answer: welcome}, err
}

// afterHandshake hides the first message from a receiver, and all datagrams that come by WebSocket.
type afterHandshake struct {
	link.Receiver
	link   link.Link
	answer []byte
	heard  atomic.Bool
}

func (a *afterHandshake) Message(b []byte) {
	switch {
	case a.heard.Swap(true):
		a.Receiver.Message(b)
	case a.answer != nil:
		a.link.SendMessage(a.answer)
	}
}

func (a *afterHandshake) Datagram(b []byte) {
	if a.link == nil || a.link.Route().Transport == link.WebRTC {
		a.Receiver.Datagram(b)
	}
}

func TestAnUpgradedLinkKeepsTheContract(t *testing.T) {
	t.Parallel()
	linktest.Contract(t, func(t *testing.T, lobby link.Lobby) link.Dialer {
		dial := newRig(t, upgradedLobby{lobby}).upgrading
		return func(r link.Receiver) link.Link {
			l := dial(&afterHandshake{Receiver: r})
			l.SendMessage(hello)
			return l
		}
	})
}

func TestDatagramsLeaveAChannelThatFailsAndReturnToIt(t *testing.T) {
	t.Parallel()
	for name, block := range map[string]struct{ in, out bool }{"up": {in: true}, "down": {out: true}, "both ways": {true, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lobby := new(linktest.Lobby)
			r := newRig(t, lobby)
			client, host := admit(t, lobby, r.upgrading, hello)
			awaitTransport(t, link.WebRTC, client, host)
			r.blockIn.Store(block.in)
			r.blockOut.Store(block.out)
			awaitTransport(t, link.WebSocket, client, host)
			r.blockIn.Store(false)
			r.blockOut.Store(false)
			awaitTransport(t, link.WebRTC, client, host)
			if len(lobby.Ends()) != 1 || len(host.Messages()) != 1 || len(client.Messages()) != 1 {
				t.Errorf("%d connections, with the messages %q and %q", len(lobby.Ends()), host.Messages(), client.Messages())
			}
		})
	}
}

func TestAClientWithoutTheFeatureGetsTheWelcomeUnchanged(t *testing.T) {
	t.Parallel()
	lobby := new(linktest.Lobby)
	client, _ := admit(t, lobby, newRig(t, lobby).plain, hello)
	if got := client.Messages()[0]; string(got) != string(welcome) {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAnAdmittedPlayerGetsAnAnswerAndOnlyOneAtATime(t *testing.T) {
	t.Parallel()
	p, err := peer.New(peer.Config{Settings: peer.Settings(true), Datagram: func([]byte) {}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	offer, err := p.Offer()
	if err != nil {
		t.Fatal(err)
	}
	lobby := new(linktest.Lobby)
	client, host := lobby.Connect(t, newRig(t, lobby).plain)
	sender := conn{socket: client}
	client.SendMessage(wire.Message{Hello: &wire.Hello{}}.Marshal())
	sender.sendSignal(signal{ID: 1, Offer: offer})
	host.AwaitMessages(t, 2) // the lobby gets it, as a message that it does not know

	host.SendMessage(welcome)
	client.AwaitMessages(t, 1)
	start := time.Now()
	for id := 2; id < 50; id++ {
		sender.sendSignal(signal{ID: id, Offer: offer})
	}
	client.SendMessage([]byte("last"))
	host.AwaitMessages(t, 3)
	answer := parseSignal(client.AwaitMessages(t, 2)[1])
	if answer.ID != 2 || answer.Answer == "" || strings.Contains(answer.Answer, "candidate:") || len(answer.Candidates) != 1 {
		t.Errorf("the answer is %+v", answer)
	}
	time.Sleep(3 * checkEvery) // in which a further answer would come
	if answers, most := len(client.Messages())-1, 1+int(time.Since(start)/minOfferGap); answers > most {
		t.Errorf("%d offers were answered", answers)
	}
}

func FuzzOffer(f *testing.F) {
	f.Add([]byte(`{"webrtc":{"id":1,"host":"a b","offer":"v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\n` +
		`m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\na=mid:0\r\na=ice-ufrag:abcd\r\na=ice-pwd:abcdefghijklmnopqrstuvwx\r\n` +
		`a=fingerprint:sha-256 00:11\r\na=setup:actpass\r\na=sctp-port:5000\r\n"}}`))
	f.Add([]byte(`{"webrtc":{"offer":"v=0"}}`))
	f.Add([]byte(`{"webrtc":[`))
	socket, err := new(net.ListenConfig).ListenPacket(f.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		f.Fatal(err)
	}
	port := peer.NewPort(socket)
	f.Cleanup(port.Close)
	f.Fuzz(func(t *testing.T, message []byte) {
		sent := new(recorder)
		c := &hosted{conn: newConn(new(link.Meter)), port: port}
		c.socket = sent
		defer c.cancel()
		defer c.dropPeer()
		c.answer(message)
		if answered := sent.messages > 0; answered != (c.peer != nil) {
			t.Errorf("answered: %v, but the peer is %v", answered, c.peer)
		}
	})
}

type recorder struct {
	link.Link
	messages int
}

func (r *recorder) SendMessage([]byte) { r.messages++ }
