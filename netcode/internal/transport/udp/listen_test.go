package udp

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/wire"
)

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
	dice, before := rand.NewChaCha8([32]byte{}), linktest.Heap()
	knock := handshake.Packet{Kind: handshake.Knock}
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
	grown := linktest.Heap() - before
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

// lines is a log.
type lines chan string

func (l lines) Write(b []byte) (int, error) {
	l <- string(b)
	return len(b), nil
}

func TestBothEndsSayWhichMustUpdate(t *testing.T) {
	for version, older := range map[uint16]string{wire.Version - 1: "update the player", wire.Version + 1: "update the host"} {
		log, c := make(lines, 1), bind(t)
		host := listen(t, nil, Config{Host: open.Host, Logger: slog.New(slog.NewTextHandler(log, nil))})
		knock := handshake.Packet{Kind: handshake.Knock}.Marshal()
		le.PutUint16(knock[len("HIND"):], version)
		_, _ = c.WriteToUDPAddrPort(knock, host.Addr())
		n, _ := c.Read(knock)
		reply, _ := handshake.Parse(knock[:n])
		if r, line := reply.Refusal(), <-log; r == nil || r.Code != wire.CodeVersion || !strings.Contains(r.Text, older) || !strings.Contains(line, older) {
			t.Errorf("version %d is told %v, and the host logs %s", version, r, line)
		}
	}
}

func TestACookieIsGoodForOneAddressAndNonce(t *testing.T) {
	lobby := new(linktest.Lobby)
	l, owner, client := listen(t, lobby, open), bind(t), handshake.NewClient(handshake.Credentials{})
	challenge := ask(t, owner, l.Addr(), client.Knock())
	join, _ := client.Join(&challenge)
	nonce := join.Nonce
	for _, try := range []struct {
		from  *net.UDPConn
		nonce uint64
		want  handshake.Kind
	}{{bind(t), nonce, handshake.Challenge}, {owner, nonce + 1, handshake.Challenge}, {owner, nonce, handshake.Admit}, {owner, nonce, handshake.Admit}} {
		join.Nonce = try.nonce
		if got := ask(t, try.from, l.Addr(), join); got.Kind != try.want {
			t.Errorf("%+v got kind %d", try, got.Kind)
		}
	}
	if n := len(lobby.Ends()); n != 1 {
		t.Errorf("%d connections", n)
	}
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
	host, c := listen(t, lobby, locked).Addr(), bind(t)
	challenge := ask(t, c, host, handshake.Packet{Kind: handshake.Knock})
	reply := ask(t, c, host, handshake.Packet{Kind: handshake.Join, Cookie: challenge.Cookie})
	if reply.Kind != handshake.Refuse || lobby.PasswordAttempts.Load() != 1 {
		t.Errorf("got kind %d after %d guesses", reply.Kind, lobby.PasswordAttempts.Load())
	}
}

func TestReplayedReflectedAndAlteredPacketsDoNothing(t *testing.T) {
	lobby, tap := new(linktest.Lobby), new(tap)
	l := listenTapped(t, tap, lobby, locked)
	client, host := lobby.Connect(t, tap.dialer(locked))
	host.SendDatagram([]byte("snapshot"))
	host.SendMessage([]byte("event"))
	client.SendMessage([]byte("command"))
	host.AwaitMessages(t, 1) // and with it all the datagrams before
	client.AwaitMessages(t, 1)
	in, out, from := tap.packets()
	datagrams := len(host.Datagrams())
	replay := func(when string) {
		for _, packet := range slices.Concat(in, out) {
			l.socket.Deliver(bytes.Clone(packet), from)
			if _, ok := dataID(packet); ok {
				newer := bytes.Clone(packet)
				newer[dataHeaderSize+4] = 1
				l.socket.Deliver(newer, from)
			}
		}
		ask(t, bind(t), localAddr(tap.UDPConn), handshake.Packet{Kind: handshake.Knock}) // it is answered after those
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
	datagram := func(from *linktest.End, id uint32, text string) []byte {
		c := from.Link.(*conn)
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.session.Load().cipher.Seal(le.AppendUint32([]byte{channelDatagram}, id), []byte(text))
	}
	l.socket.Deliver(datagram(client, s.id+1, "stray"), s.path)
	l.socket.Deliver(datagram(client, s.id, "stray"), socket.Path{Remote: netip.AddrPortFrom(s.path.Remote.Addr(), s.path.Remote.Port()+1)})
	elsewhere := bind(t)
	_, _ = elsewhere.WriteToUDPAddrPort(datagram(host, s.id+1, "stray"), s.path.Remote)
	_, _ = elsewhere.WriteToUDPAddrPort(datagram(host, s.id, "from the host's other address"), s.path.Remote)
	poll.Until(t, "the datagram", func() bool { return len(client.Datagrams()) > 0 })
	if got := slices.Concat(slices.Concat(client.Datagrams(), host.Datagrams())...); bytes.Contains(got, []byte("stray")) {
		t.Errorf("delivered %q", got)
	}
}

// slowLobby takes its second connection only once it is released.
type slowLobby struct {
	linktest.Lobby
	waiting, released chan struct{}
}

func (s *slowLobby) Accept(l link.Link, from link.Origin) (link.Receiver, error) {
	if len(s.Ends()) == 1 {
		close(s.waiting)
		<-s.released
	}
	return s.Lobby.Accept(l, from)
}

func TestAJoinHoldsUpNoPlayersInput(t *testing.T) {
	lobby := &slowLobby{waiting: make(chan struct{}), released: make(chan struct{})}
	defer close(lobby.released)
	l := listen(t, lobby, open)
	player, seat := lobby.Connect(t, l.dialer(open))
	linktest.Dial(t, l.dialer(open))
	<-lobby.waiting
	player.SendMessage([]byte("playing"))
	seat.AwaitMessages(t, 1)
}
