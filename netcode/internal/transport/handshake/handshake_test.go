package handshake

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/hindsight/netcode/internal/wire"
)

const composed, decomposed = "caf\u00e9", "cafe\u0301"

var errWrong = &wire.Refusal{Code: wire.CodePassword, Text: "wrong password"}

var openGate = Gate{
	TryPassword: func(right func() bool) error {
		if !right() {
			return errWrong
		}
		return nil
	},
	Accept: func() (uint32, error) { return 7, nil },
}

func travel(p Packet) *Packet {
	p, _ = Parse(p.Marshal())
	return &p
}

// shake runs a handshake, and reports whether it gave two ciphers that match. With
// release1 the knock's flags go unread, as when either end is of that release.
func shake(h *Host, credentials Credentials, release1 bool) (sealed bool, err error) {
	c := NewClient(credentials)
	knock := c.Knock()
	if release1 {
		knock.flags = [1]byte{}
	}
	join, err := c.Join(travel(h.Challenge(travel(knock), Cookie{1})))
	if err != nil {
		return false, err
	}
	reply, atHost := h.Admit(travel(join), openGate)
	if reply.Kind == Refuse {
		return false, reply.Refusal()
	}
	atClient, err := c.Verify(travel(reply))
	packet := atClient.Seal([]byte{1}, []byte("secret"))
	hidden := !bytes.Contains(packet, []byte("secret"))
	got, ok := atHost.Open(packet, 1)
	return hidden && ok && string(got) == "secret", err
}

func TestWhoGetsInAndWhetherSealed(t *testing.T) {
	open, locked := must(NewHost("", nil)), must(NewHost(decomposed, nil))
	// This one shows the open host's public key, and lacks its private key.
	impostor := must(NewHost("", nil))
	impostor.key.public = open.PublicKey()
	for _, c := range []struct {
		name        string
		host        *Host
		credentials Credentials
		release1    bool
		want        string // "plain", "sealed", or part of an error
	}{
		{"nothing asked", open, Credentials{}, false, "plain"},
		{"sealing asked", open, Credentials{Seal: true}, false, "sealed"},
		{"a pin", open, Credentials{HostKey: open.PublicKey()}, false, "sealed"},
		{"another's pin", open, Credentials{HostKey: locked.PublicKey()}, false, "its key is " + open.PublicKey().String()},
		{"a copied public key", impostor, Credentials{HostKey: open.PublicKey()}, false, "could not prove"},
		{"sealing asked of release 1", open, Credentials{Seal: true}, true, "too old"},
		{"a pin at release 1", locked, Credentials{Password: decomposed, HostKey: locked.PublicKey()}, true, "too old"},
		{"sealing without the password", locked, Credentials{Seal: true}, false, "needs a password"},
		{"a password and a pin", locked, Credentials{Password: decomposed, HostKey: locked.PublicKey()}, false, "sealed"},
		{"the password composed", locked, Credentials{Password: composed}, false, "sealed"},
		{"release 1, the same bytes", locked, Credentials{Password: decomposed}, true, "sealed"},
		{"release 1, composed", locked, Credentials{Password: composed}, true, "sealed"},
		{"release 1, no accent", locked, Credentials{Password: "cafe"}, true, "wrong password"},
	} {
		sealed, err := shake(c.host, c.credentials, c.release1)
		got := map[bool]string{false: "plain", true: "sealed"}[sealed]
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAHostMustProveThePasswordToo(t *testing.T) {
	c, impostor := NewClient(Credentials{Password: "sesame"}), must(NewHost("", nil))
	impostor.salt = salt{1}
	join := must(c.Join(travel(impostor.Challenge(travel(c.Knock()), Cookie{}))))
	if lastStretch.of.rounds != 600_000 {
		t.Errorf("the password was stretched by %d rounds", lastStretch.of.rounds)
	}
	admit, _ := impostor.Admit(&join, openGate)
	if _, err := c.Verify(&admit); !errors.Is(err, errImpostor) {
		t.Errorf("got %v", err)
	}
}

func TestAJoinWithAnUnusableKeyIsRefused(t *testing.T) {
	if reply, _ := must(NewHost("", nil)).Admit(&Packet{Kind: KeyedJoin}, openGate); reply.Kind != Refuse {
		t.Errorf("got kind %d", reply.Kind)
	}
}

func TestAKeyGivesTheSamePinEachTime(t *testing.T) {
	private := bytes.Repeat([]byte{7}, KeySize)
	pin, err := ParsePublicKey(must(NewHost("", private)).PublicKey().String() + "\r\n")
	if err != nil || pin != must(NewHost("sesame", private)).PublicKey() {
		t.Errorf("got %v, %v", pin, err)
	}
	for _, bad := range []string{" ", "short", PublicKey{}.String(), pin.String() + "AA"} {
		if _, err := ParsePublicKey(bad); err == nil {
			t.Errorf("%q passes for a key", bad)
		}
	}
	if _, err := NewHost("", private[1:]); err == nil {
		t.Error("a short private key is taken")
	}
}

func TestAReliableStreamNoticesAMissingPacket(t *testing.T) {
	c := NewCipher(make([]byte, 32), make([]byte, 32))
	first, _, third := c.Seal(nil, nil), c.Seal(nil, nil), c.Seal(nil, nil)
	_, firstOK := c.OpenNext(first, 0)
	if _, thirdOK := c.OpenNext(third, 0); !firstOK || thirdOK {
		t.Errorf("the first opens: %v; the third: %v", firstOK, thirdOK)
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

func FuzzParse(f *testing.F) {
	for kind := range KeyedJoin + 2 {
		f.Add(Packet{Kind: kind, Nonce: 1, Text: []byte("busy try later")}.Marshal())
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		p, ok := Parse(b)
		if !ok {
			return
		}
		_ = p.Refusal()
		again := p.Marshal()
		le.PutUint16(again[len(magic):], p.Version)
		if p.IsRequest() {
			again = bytes.TrimRight(again, "\x00")
		}
		if !bytes.HasPrefix(b, again) {
			t.Errorf("%x was read as %x", b, again)
		}
	})
}
