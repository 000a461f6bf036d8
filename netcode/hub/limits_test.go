package hub_test

import (
	"context"
	"crypto/ed25519"
	"net/http"
	"net/netip"
	"path"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/wire"
)

// behindProxy makes a hub believe X-Forwarded-For, since loopback itself has no limits.
var behindProxy = hub.ServerOptions{Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}

// rawClient speaks the hub's protocol by itself.
type rawClient struct {
	ctx    context.Context
	socket *websocket.Conn
}

func dialRaw(t testing.TB, url, from string) rawClient {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	socket, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPHeader: http.Header{"X-Forwarded-For": {from}}}) //nolint:bodyclose // the library has closed it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.CloseNow() })
	return rawClient{ctx, socket}
}

func (c rawClient) send(m signal.Message) { _ = wsjson.Write(c.ctx, c.socket, m) }

func (c rawClient) receive() (m signal.Message) {
	_ = wsjson.Read(c.ctx, c.socket, &m) // the caller judges an empty message
	return m
}

func (c rawClient) refusal() wire.Code {
	if bye := c.receive().Bye; bye != nil {
		return bye.Code
	}
	return ""
}

func TestAnAddressThatGuessesCodesIsSlowedAndNoOther(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, behindProxy)
	code := path.Base(startHost(t, h.url, false, netcode.ServerOptions{}).invitation(t))
	route := h.url + signal.RouteJoin + "?version=2&code="
	guesses := 0
	for guesses < 100 && dialRaw(t, route+"7K3M-9XPD-4RTW", "203.0.113.1").refusal() == signal.CodeUnknown {
		guesses++
	}
	if refused := h.Stats().Refusals[string(signal.CodeGuesses)]; guesses < 20 || refused != 1 {
		t.Errorf("%d guesses were answered, and %d refused", guesses, refused)
	}
	if m := dialRaw(t, route+code, "203.0.113.2").receive(); m.Start == nil {
		t.Errorf("another address got %+v", m)
	}
}

func TestOnlyAFreshProofOfTheKeyRegistersACode(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	key, other := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), ed25519.NewKeyFromSeed([]byte("another seed of thirty-two bytes"))
	dial := func() (rawClient, []byte) {
		c := dialRaw(t, h.url+signal.RouteHost+"?version=2", "203.0.113.1")
		return c, c.receive().Challenge
	}
	owner, challenge := dial()
	proof := signal.Sign(key, signal.ForRegistration, challenge)
	if owner.send(signal.Message{Register: proof}); owner.receive().Registered == "" {
		t.Fatal("the owner of the key was not registered")
	}
	for name, prove := range map[string]func([]byte) *signal.Signed{
		"an old proof":    func([]byte) *signal.Signed { return proof },
		"another purpose": func(challenge []byte) *signal.Signed { return signal.Sign(key, signal.ForHostKey, challenge) },
		"another signer": func(challenge []byte) *signal.Signed {
			signed := signal.Sign(other, signal.ForRegistration, challenge)
			signed.Key = proof.Key
			return signed
		},
	} {
		c, challenge := dial()
		if c.send(signal.Message{Register: prove(challenge)}); c.refusal() != wire.CodeProtocol {
			t.Errorf("%s was not refused", name)
		}
	}
	if code := dialRaw(t, h.url+signal.RouteHost+"?version=1", "203.0.113.1").refusal(); code != wire.CodeVersion {
		t.Errorf("another version got %q", code)
	}
}

// FuzzOffer sends a player's first two messages to a real host, which must go on serving.
func FuzzOffer(f *testing.F) {
	h := startHub(f, anyPort, hub.ServerOptions{})
	invitation := startHost(f, h.url, false, netcode.ServerOptions{}).invitation(f)
	for _, offer := range []string{`{"description":{"sdp":"v=0"}}`, `{"description":{}}`, `{"description":{"ufrag":"a","password":"b"}}`, `{"session":1}`, `[`} {
		f.Add(offer, "candidate:1 1 udp")
	}
	f.Fuzz(func(t *testing.T, offer, candidate string) {
		c := dialRaw(t, h.url+signal.RouteJoin+"?version=2&code="+path.Base(invitation), "203.0.113.1")
		c.receive()
		_ = c.socket.Write(c.ctx, websocket.MessageText, []byte(offer))
		c.send(signal.Message{Candidate: candidate})
		if _, err := join(t, invitation, netcode.ClientOptions{}); err != nil {
			t.Error(err)
		}
	})
}

// offer starts a desktop's session with the host of an invitation.
func offer(t testing.TB, h *testHub, invitation string) rawClient {
	c := dialRaw(t, h.url+signal.RouteJoin+"?version=2&code="+path.Base(invitation), "203.0.113.1")
	c.receive()
	c.send(signal.Message{Description: &signal.Description{Ufrag: "fragment", Password: "a password of some length"}})
	return c
}

func TestTheListOfALockedGameLeadsToNoAddressOfItsHost(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	invitation := startHost(t, h.url, true, netcode.ServerOptions{Password: "sesame"}).invitation(t)
	var games []hub.Listing
	poll.Until(t, "the game in the list", func() bool {
		games = must(hub.List(t.Context(), h.url, game.Name))
		return len(games) > 0
	})
	stranger := offer(t, h, games[0].Invitation)
	if answer, first := stranger.receive(), stranger.receive(); answer.Description == nil || !strings.Contains(first.Candidate, "typ relay") {
		t.Errorf("a stranger got %+v and %+v", answer, first)
	}
	for address, want := range map[string]string{games[0].Invitation: "relay", invitation: "direct"} {
		if totals := plays(t, must(join(t, address, netcode.ClientOptions{Password: "sesame"}))); totals.Path != want {
			t.Errorf("by %s, the path is %v", address, totals.Path)
		}
	}
}

func TestAHostIsToldOfAHangUpAndCanSendAPlayerOnlySoMuch(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	host := dialRaw(t, h.url+signal.RouteHost+"?version=2", "203.0.113.2")
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	host.send(signal.Message{Register: signal.Sign(key, signal.ForRegistration, host.receive().Challenge)})
	code := string(host.receive().Registered)

	player := offer(t, h, code)
	session := host.receive().Session
	host.receive()
	host.send(signal.Message{Session: session, Description: &signal.Description{}})
	for range 200 {
		host.send(signal.Message{Session: session, Candidate: "candidate"})
	}
	host.send(signal.Message{Session: session, Bye: wire.Refuse(wire.CodeBusy, "enough")})
	got := 0
	for m := player.receive(); m.Bye == nil && got < 1000; m = player.receive() {
		got++
	}
	if got != 32 {
		t.Errorf("the player got %d messages", got)
	}
	_ = player.socket.CloseNow()
	if m := host.receive(); m.Bye == nil || m.Session != session {
		t.Errorf("after the hang-up the host got %+v", m)
	}
}
