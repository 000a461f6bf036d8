package udp

import (
	"bytes"
	"math/rand/v2"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

// heap returns the bytes in use.
func heap() float64 {
	for range 3 { // pools and cleanups let go in several rounds
		runtime.GC()
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// junk returns noise, or something that starts like one of our packets.
func junk(dice *rand.ChaCha8) []byte {
	b := make([]byte, dice.Uint64()%1500)
	_, _ = dice.Read(b)
	switch n := dice.Uint64(); n % 3 {
	case 0:
		copy(b, []byte{channelDatagram + byte(n>>8)%2})
	case 1:
		copy(b, append(le.AppendUint16([]byte("HIND"), wire.Version), byte(n>>8)%11))
	}
	return b
}

func TestJunkMakesNoSessionAndKeepsNobodyOut(t *testing.T) {
	const ports, each = 1000, 100
	lobby, meter := new(linktest.Lobby), new(link.Meter)
	l := listen(t, lobby, Config{Host: open.Host, Meter: meter})
	player, seat := lobby.Connect(t, l.dialer(Config{}))
	dice, before := rand.NewChaCha8([32]byte{}), heap()
	knock := (&handshake.Packet{Kind: handshake.Knock}).Marshal()
	for i := range ports {
		c := bind(t)
		for range each {
			_, _ = c.WriteToUDPAddrPort(junk(dice), l.Addr())
		}
		ask(t, c, l.Addr(), knock) // the host reads the junk, and the system drops little of it
		_ = c.Close()
		if i == ports/2 {
			linktest.Dial(t, l.dialer(Config{}))
		}
		if i%10 == 0 {
			player.SendMessage([]byte("playing"))
		}
	}
	seat.AwaitMessages(t, ports/10)
	poll.Until(t, "the new player", func() bool { return len(lobby.Ends()) >= 2 })
	grown := heap() - before
	t.Logf("read %d MB, grew by %.0f kB", meter.In.Load()/1e6, grown/1e3)
	if len(lobby.Ends()) != 2 || l.connections() != 2 || grown > 5e6 {
		t.Errorf("%d accepted, %d connections, %.0f bytes more heap", len(lobby.Ends()), l.connections(), grown)
	}
}

func TestARefusalReachesTheClient(t *testing.T) {
	want := &wire.Refusal{Code: wire.CodeBusy, Text: "too many players come from your address"}
	l := listen(t, &linktest.Lobby{Refusal: want}, open)
	if got := linktest.Dial(t, l.dialer(Config{})).AwaitRefusal(t, want.Code); *got != *want {
		t.Errorf("got %+v", got)
	}
	poll.Until(t, "the host to forget", func() bool { return l.connections() == 0 })
}

func TestAnotherVersionIsToldBoth(t *testing.T) {
	knock := (&handshake.Packet{Kind: handshake.Knock, Nonce: 7}).Marshal()
	le.PutUint16(knock[len("HIND"):], 999)
	reply := ask(t, bind(t), listen(t, nil, open).Addr(), knock)
	if r := reply.Refusal(); reply.Nonce != 7 || r.Code != wire.CodeVersion || !strings.Contains(r.Text, "999") {
		t.Errorf("got %+v", r)
	}
}

func TestACookieIsGoodForOneAddressAndNonce(t *testing.T) {
	lobby := new(linktest.Lobby)
	l, owner := listen(t, lobby, open), bind(t)
	challenge := ask(t, owner, l.Addr(), (&handshake.Packet{Kind: handshake.Knock, Nonce: 1}).Marshal())
	for _, try := range []struct {
		from  *net.UDPConn
		nonce uint64
		want  handshake.Kind
	}{{bind(t), 1, handshake.Challenge}, {owner, 2, handshake.Challenge}, {owner, 1, handshake.Admit}, {owner, 1, handshake.Admit}} {
		join := handshake.Packet{Kind: handshake.Join, Nonce: try.nonce, Cookie: challenge.Cookie}
		if got, _ := handshake.Parse(l.replyTo(join, localAddr(try.from))); got.Kind != try.want {
			t.Errorf("%+v got kind %d", try, got.Kind)
		}
	}
	if n := len(lobby.Ends()); n != 1 {
		t.Errorf("%d connections", n)
	}
}

// replyTo is reply, called as the socket would call it.
func (l *Listener) replyTo(request handshake.Packet, from netip.AddrPort) []byte {
	l.socket.handling.Lock()
	defer l.socket.handling.Unlock()
	request.Version = wire.Version
	return l.reply(&request, path{remote: from})
}

func TestAJoinIsJudgedOnceWhileItsCookieLasts(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var jar cookieJar
		a, judged := attempt{somebody, 1}, 0
		baked := time.Duration(dice.Int64N(int64(time.Minute)))
		jar.age(max(0, baked-time.Duration(dice.Int64N(int64(generationLength)))))
		jar.age(baked)
		c := jar.issue(a)
		for age := time.Duration(0); age < time.Minute; age += time.Duration(dice.Int64N(int64(3 * generationLength / 2))) {
			jar.age(baked + age)
			good := jar.valid(a, c)
			if good && age >= 2*generationLength || !good && age < generationLength {
				t.Fatalf("at the age of %v, good is %v", age, good)
			}
			if good {
				jar.reply(a, func() []byte { judged++; return []byte("yes") })
			}
		}
		if judged != 1 {
			t.Fatalf("judged %d times", judged)
		}
	}
}

func TestAFloodOfJoinsFillsNoTable(t *testing.T) {
	var jar cookieJar
	for nonce := range uint64(5 * maxKeptReplies) {
		a := attempt{somebody, nonce}
		jar.age(0)
		c := jar.issue(a)
		jar.age(0)
		if !jar.valid(a, c) {
			t.Fatalf("join %d is kept out", nonce)
		}
		jar.reply(a, func() []byte { return []byte("no") })
	}
	if n := len(jar.current.replies) + len(jar.previous.replies); n > 2*maxKeptReplies {
		t.Errorf("%d replies are kept", n)
	}
}

func TestPasswordsMustMatch(t *testing.T) {
	for name, c := range map[string]struct {
		host, client Config
		text         string
		guesses      int64
	}{
		"wrong":    {locked, config(handshake.Credentials{Password: "barley"}), "wrong password", 1},
		"missing":  {locked, Config{}, "needs a password", 0},
		"unwanted": {open, locked, "has no password", 0},
	} {
		t.Run(name, func(t *testing.T) {
			lobby := new(linktest.Lobby)
			l := listen(t, lobby, c.host)
			c.client.Sim = link.NewSimulator(link.Conditions{Duplicate: 1}, 1)
			refusal := linktest.Dial(t, l.dialer(c.client)).AwaitRefusal(t, wire.CodePassword)
			_ = l.Close()
			if !strings.Contains(refusal.Text, c.text) || lobby.PasswordAttempts.Load() != c.guesses || len(lobby.Ends()) > 0 {
				t.Errorf("%q after %d guesses and %d connections", refusal.Text, lobby.PasswordAttempts.Load(), len(lobby.Ends()))
			}
		})
	}
}

func TestAJoinWithoutProofIsAWrongPassword(t *testing.T) {
	lobby := new(linktest.Lobby)
	l := listen(t, lobby, locked)
	challenge, _ := handshake.Parse(l.replyTo(handshake.Packet{Kind: handshake.Knock}, somebody))
	reply, _ := handshake.Parse(l.replyTo(handshake.Packet{Kind: handshake.Join, Cookie: challenge.Cookie}, somebody))
	if reply.Kind != handshake.Refuse || lobby.PasswordAttempts.Load() != 1 {
		t.Errorf("got kind %d after %d guesses", reply.Kind, lobby.PasswordAttempts.Load())
	}
}

func TestOnlySealingHidesTheTraffic(t *testing.T) {
	for name, cfg := range configs {
		lobby, tap := new(linktest.Lobby), new(tap)
		client, host := lobby.Connect(t, listenTapped(t, tap, lobby, cfg).dialer(cfg))
		for _, e := range []*linktest.End{client, host} {
			e.SendDatagram([]byte("private datagram"))
			e.SendMessage([]byte("private message"))
		}
		client.AwaitMessages(t, 1)
		host.AwaitMessages(t, 1)
		in, out, _ := tap.packets()
		for _, all := range [][]byte{slices.Concat(in...), slices.Concat(out...)} {
			for _, text := range []string{"private datagram", "private message"} {
				if seen := bytes.Contains(all, []byte(text)); seen == cfg.Credentials.Sealed() {
					t.Errorf("%s: %q seen is %v", name, text, seen)
				}
			}
			if bytes.Contains(all, []byte(locked.Credentials.Password)) {
				t.Error("the password travels")
			}
		}
	}
}

func TestReplayedReflectedAndAlteredPacketsDoNothing(t *testing.T) {
	lobby, tap := new(linktest.Lobby), new(tap)
	l := listenTapped(t, tap, lobby, locked)
	client, host := lobby.Connect(t, l.dialer(locked))
	host.SendDatagram([]byte("snapshot"))
	host.SendMessage([]byte("event"))
	client.SendMessage([]byte("command"))
	host.AwaitMessages(t, 1) // and with it all the datagrams before
	client.AwaitMessages(t, 1)
	in, out, from := tap.packets()
	datagrams := len(host.Datagrams())
	replay := func(when string) {
		for _, packet := range slices.Concat(in, out) {
			l.socket.deliver(bytes.Clone(packet), from)
			if _, ok := dataID(packet); ok {
				newer := bytes.Clone(packet)
				newer[dataHeaderSize+4] = 1
				l.socket.deliver(newer, from)
			}
		}
		if len(host.Datagrams()) != datagrams || len(host.Messages()) > 2 || len(lobby.Ends()) != 1 || lobby.PasswordAttempts.Load() != 1 {
			t.Errorf("%s: %d new datagrams, %d messages, %d connections, %d guesses", when,
				len(host.Datagrams())-datagrams, len(host.Messages()), len(lobby.Ends()), lobby.PasswordAttempts.Load())
		}
	}
	replay("while connected")
	client.SendMessage([]byte("the forged counters have not moved the window"))
	host.AwaitMessages(t, 2)
	host.Close()
	host.AwaitDone(t)
	replay("afterwards")
}

func TestDataNeedsTheIDAndAtTheHostTheAddress(t *testing.T) {
	lobby := new(linktest.Lobby)
	l := listen(t, lobby, open)
	client, host := lobby.Connect(t, l.dialer(Config{}))
	s := host.Link.(*conn).session.Load()
	datagram := func(id uint32, text string) []byte {
		return append(le.AppendUint32([]byte{channelDatagram}, id), text...)
	}
	l.socket.deliver(datagram(s.id+1, "stray"), s.path)
	l.socket.deliver(datagram(s.id, "stray"), path{remote: netip.AddrPortFrom(s.path.remote.Addr(), s.path.remote.Port()+1)})
	elsewhere := bind(t)
	_, _ = elsewhere.WriteToUDPAddrPort(datagram(s.id+1, "stray"), s.path.remote)
	_, _ = elsewhere.WriteToUDPAddrPort(datagram(s.id, "from the host's other address"), s.path.remote)
	poll.Until(t, "the datagram", func() bool { return len(client.Datagrams()) > 0 })
	if got := slices.Concat(slices.Concat(client.Datagrams(), host.Datagrams())...); bytes.Contains(got, []byte("stray")) {
		t.Errorf("delivered %q", got)
	}
}
