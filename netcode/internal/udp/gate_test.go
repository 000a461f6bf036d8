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

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/linktest"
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
		copy(b, append(le.AppendUint16([]byte(magic), wire.Version), byte(n>>8)%9))
	}
	return b
}

func TestJunkMakesNoSessionAndKeepsNobodyOut(t *testing.T) {
	const ports, each = 1000, 100
	lobby, meter := new(linktest.Lobby), new(link.Meter)
	l := listen(t, lobby, Config{Meter: meter})
	player, seat := lobby.Connect(t, l.dialer(Config{}))
	dice, before := rand.NewChaCha8([32]byte{}), heap()
	knock := (&control{kind: kindKnock}).marshal()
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
	linktest.Eventually(t, "the new player", func() bool { return len(lobby.Ends()) >= 2 })
	grown := heap() - before
	t.Logf("read %d MB, grew by %.0f kB", meter.In.Load()/1e6, grown/1e3)
	if len(lobby.Ends()) != 2 || l.connections() != 2 || grown > 5e6 {
		t.Errorf("%d accepted, %d connections, %.0f bytes more heap", len(lobby.Ends()), l.connections(), grown)
	}
}

func TestARefusalReachesTheClient(t *testing.T) {
	want := &wire.Refusal{Code: wire.CodeBusy, Text: "too many players come from your address"}
	l := listen(t, &linktest.Lobby{Refusal: want}, Config{})
	if got := linktest.Dial(t, l.dialer(Config{})).AwaitRefusal(t, want.Code); *got != *want {
		t.Errorf("got %+v", got)
	}
	linktest.Eventually(t, "the host to forget", func() bool { return l.connections() == 0 })
}

func TestAnotherVersionIsToldBoth(t *testing.T) {
	knock := (&control{kind: kindKnock, nonce: 7}).marshal()
	le.PutUint16(knock[len(magic):], 999)
	reply := ask(t, bind(t), listen(t, nil, Config{}).Addr(), knock)
	if r := reply.refusal(); reply.nonce != 7 || r.Code != wire.CodeVersion || !strings.Contains(r.Text, "999") {
		t.Errorf("got %+v", r)
	}
}

func TestACookieIsGoodForOneAddressAndNonce(t *testing.T) {
	lobby := new(linktest.Lobby)
	l, owner := listen(t, lobby, Config{}), bind(t)
	challenge := ask(t, owner, l.Addr(), (&control{kind: kindKnock, nonce: 1}).marshal())
	for _, try := range []struct {
		from  *net.UDPConn
		nonce uint64
		want  kind
	}{{bind(t), 1, kindChallenge}, {owner, 2, kindChallenge}, {owner, 1, kindAdmit}, {owner, 1, kindAdmit}} {
		join := control{kind: kindJoin, nonce: try.nonce, cookie: challenge.cookie}
		if got, _ := parseControl(l.replyTo(join, localAddr(try.from))); got.kind != try.want {
			t.Errorf("%+v got kind %d", try, got.kind)
		}
	}
	if n := len(lobby.Ends()); n != 1 {
		t.Errorf("%d connections", n)
	}
}

// replyTo is reply, called as the socket would call it.
func (l *Listener) replyTo(request control, from netip.AddrPort) []byte {
	l.socket.mu.Lock()
	defer l.socket.mu.Unlock()
	request.version = wire.Version
	return l.reply(request, from)
}

func TestAJoinIsJudgedOnceWhileItsCookieLasts(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var jar cookieJar
		a, judged := attempt{somebody, 1}, 0
		baked := time.Duration(dice.Int64N(int64(time.Minute)))
		jar.age(max(0, baked-time.Duration(dice.Int64N(int64(eraLength)))))
		jar.age(baked)
		c := jar.bake(a)
		for age := time.Duration(0); age < time.Minute; age += time.Duration(dice.Int64N(int64(3 * eraLength / 2))) {
			jar.age(baked + age)
			good := jar.good(a, c)
			if good && age >= 2*eraLength || !good && age < eraLength {
				t.Fatalf("at the age of %v, good is %v", age, good)
			}
			if good {
				jar.verdict(a, func() []byte { judged++; return []byte("yes") })
			}
		}
		if judged != 1 {
			t.Fatalf("judged %d times", judged)
		}
	}
}

func TestAFloodOfJoinsFillsNoTable(t *testing.T) {
	var jar cookieJar
	for nonce := range uint64(5 * maxVerdicts) {
		a := attempt{somebody, nonce}
		jar.age(0)
		c := jar.bake(a)
		jar.age(0)
		if !jar.good(a, c) {
			t.Fatalf("join %d is kept out", nonce)
		}
		jar.verdict(a, func() []byte { return []byte("no") })
	}
	if n := len(jar.current.verdicts) + len(jar.previous.verdicts); n > 2*maxVerdicts {
		t.Errorf("%d verdicts are kept", n)
	}
}

func TestPasswordsMustMatch(t *testing.T) {
	for name, c := range map[string]struct {
		host, client Config
		text         string
		guesses      int64
	}{
		"wrong":    {locked, Config{Password: "barley"}, "wrong password", 1},
		"missing":  {locked, Config{}, "needs a password", 0},
		"unwanted": {Config{}, locked, "has no password", 0},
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

func TestAJoinWithoutProofIsAWrongGuess(t *testing.T) {
	lobby := new(linktest.Lobby)
	l := listen(t, lobby, locked)
	challenge, _ := parseControl(l.replyTo(control{kind: kindKnock}, somebody))
	reply, _ := parseControl(l.replyTo(control{kind: kindJoin, cookie: challenge.cookie}, somebody))
	if reply.kind != kindRefuse || lobby.PasswordAttempts.Load() != 1 {
		t.Errorf("got kind %d after %d guesses", reply.kind, lobby.PasswordAttempts.Load())
	}
}

func TestAHostMustProveThePasswordToo(t *testing.T) {
	impostor := newSocket(bind(t), Config{})
	t.Cleanup(func() { _ = impostor.close() })
	_, key := newKey()
	impostor.serve(func(b []byte, from netip.AddrPort) {
		request, _ := parseControl(b)
		reply := control{kind: kindChallenge, nonce: request.nonce, key: key}
		if request.kind == kindJoin {
			reply.kind = kindAdmit
			vouch([]byte("a guess"), &request, &reply)
		}
		impostor.send(reply.marshal(), from)
	})
	client := linktest.Dial(t, Dialer(localAddr(impostor.port.(*net.UDPConn)).String(), locked))
	if got := client.AwaitRefusal(t, wire.CodePassword); got != errImpostor {
		t.Errorf("got %v", got)
	}
}

func TestOnlyAPasswordHidesTheTraffic(t *testing.T) {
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
				if seen := bytes.Contains(all, []byte(text)); seen != (cfg.Password == "") {
					t.Errorf("%s: %q seen is %v", name, text, seen)
				}
			}
			if bytes.Contains(all, []byte(locked.Password)) {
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
	l := listen(t, lobby, Config{})
	client, host := lobby.Connect(t, l.dialer(Config{}))
	s := host.Link.(*conn).session.Load()
	datagram := func(id uint32, text string) []byte {
		return append(le.AppendUint32([]byte{channelDatagram}, id), text...)
	}
	l.socket.deliver(datagram(s.id+1, "stray"), s.to)
	l.socket.deliver(datagram(s.id, "stray"), netip.AddrPortFrom(s.to.Addr(), s.to.Port()+1))
	elsewhere := bind(t)
	_, _ = elsewhere.WriteToUDPAddrPort(datagram(s.id+1, "stray"), s.to)
	_, _ = elsewhere.WriteToUDPAddrPort(datagram(s.id, "from the host's other address"), s.to)
	linktest.Eventually(t, "the datagram", func() bool { return len(client.Datagrams()) > 0 })
	if got := slices.Concat(slices.Concat(client.Datagrams(), host.Datagrams())...); bytes.Contains(got, []byte("stray")) {
		t.Errorf("delivered %q", got)
	}
}

func TestTheReplayWindowTakesEachRecentCounterOnce(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var w replayWindow
	seen, newest := map[uint64]bool{}, uint64(0)
	for range 100_000 {
		n := uint64(max(0, int64(newest)+dice.Int64N(1<<dice.IntN(13))-dice.Int64N(1<<dice.IntN(13))))
		newest = max(newest, n)
		want := !seen[n] && newest-n < replaySpan
		if seen[n] = true; w.add(n) != want {
			t.Fatalf("counter %d, with %d the newest: new should be %v", n, newest, want)
		}
	}
}
