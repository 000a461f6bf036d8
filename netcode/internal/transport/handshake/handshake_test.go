package handshake

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flynn/noise"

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

// shake runs a handshake, and checks that it gives two ciphers that match.
func shake(h *Host, credentials Credentials) error {
	c := NewClient(credentials)
	join, err := c.Join(travel(h.Challenge(travel(c.Knock()), Cookie{1})))
	if err != nil {
		return err
	}
	admit, atHost, err := h.Admit(travel(join), openGate)
	if err != nil {
		return err
	}
	id, atClient, err := c.Verify(travel(admit))
	if err != nil {
		return err
	}
	packet := atClient.Seal([]byte{1}, []byte("secret"))
	hidden := !bytes.Contains(packet, []byte("secret"))
	if got, ok := atHost.Open(packet, 1); !hidden || !ok || string(got) != "secret" || id != 7 {
		return errors.New("the two ends disagree")
	}
	return nil
}

func TestWhoGetsIn(t *testing.T) {
	open, locked := must(NewHost("", nil)), must(NewHost(decomposed, nil))
	for _, c := range []struct {
		name        string
		host        *Host
		credentials Credentials
		want        string // part of an error
	}{
		{"nothing asked", open, Credentials{}, "<nil>"},
		{"a pin", open, Credentials{HostKey: open.PublicKey()}, "<nil>"},
		{"another's pin", open, Credentials{HostKey: locked.PublicKey()}, "its key is " + open.PublicKey().String()},
		{"a password that is not needed", open, Credentials{Password: composed}, "has no password"},
		{"no password", locked, Credentials{}, "needs a password"},
		{"a password and a pin", locked, Credentials{Password: decomposed, HostKey: locked.PublicKey()}, "<nil>"},
		{"the password composed", locked, Credentials{Password: composed}, "<nil>"},
		{"no accent", locked, Credentials{Password: "cafe"}, "wrong password"},
	} {
		if got := fmt.Sprint(shake(c.host, c.credentials)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAHostWithoutThePrivateKeyCannotAdmit(t *testing.T) {
	host, other := must(NewHost("", nil)), must(NewHost("", nil))
	c, accomplice := NewClient(Credentials{HostKey: host.PublicKey()}), NewClient(Credentials{})
	join := must(c.Join(travel(host.Challenge(travel(c.Knock()), Cookie{}))))
	own := must(accomplice.Join(travel(other.Challenge(travel(accomplice.Knock()), Cookie{}))))
	admit, _, _ := other.Admit(&own, openGate)
	if _, _, err := c.Verify(&admit); !errors.Is(err, errUnproven) {
		t.Errorf("another handshake's admit gives %v", err)
	}
	other.key.Public = host.key.Public
	if _, _, err := other.Admit(&join, openGate); !errors.Is(err, errBadJoin) {
		t.Errorf("a copied public key gives %v", err)
	}
}

func TestAJoinFitsOneChallenge(t *testing.T) {
	host, c := must(NewHost("", nil)), NewClient(Credentials{})
	join := must(c.Join(travel(host.Challenge(travel(c.Knock()), Cookie{1}))))
	otherCookie, otherNonce := join, join
	otherCookie.Cookie[0]++
	otherNonce.Nonce++
	for _, replayed := range []Packet{otherCookie, otherNonce, {Kind: Join}} {
		if _, _, err := host.Admit(&replayed, openGate); !errors.Is(err, errBadJoin) {
			t.Errorf("got %v", err)
		}
	}
}

func TestTheAdmitOfAnEarlierJoinStillCounts(t *testing.T) {
	host := must(NewHost("", nil))
	for answered := range maxJoins {
		c := NewClient(Credentials{})
		var joins []Packet
		for n := range 2 * maxJoins { // each challenge comes twice
			joins = append(joins, must(c.Join(travel(host.Challenge(travel(c.Knock()), Cookie{byte(n % maxJoins)})))))
		}
		admit, _, _ := host.Admit(&joins[answered], openGate)
		if _, _, err := c.Verify(&admit); err != nil {
			t.Errorf("join %d: %v", answered, err)
		}
	}
}

// This client follows docs/transport.md, and shares no code with ours.
func TestAClientOfPlainNoiseCanPlay(t *testing.T) {
	host := must(NewHost("sesame", nil))
	request := func(kind byte, body ...[]byte) *Packet {
		b := slices.Concat([]byte("HIND\x02\x00"), []byte{kind}, []byte("8 random"), slices.Concat(body...))
		p, _ := Parse(append(b, make([]byte, 448-len(b))...))
		return &p
	}
	challenge := host.Challenge(request(1), Cookie{1}).Marshal()[15:]
	cookie, key, salt := challenge[:16], challenge[16:48], challenge[48:]
	state := must(noise.NewHandshakeState(noise.Config{
		CipherSuite: noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256),
		Pattern:     noise.HandshakeNK, Initiator: true, PeerStatic: key,
		PresharedKey: must(pbkdf2.Key(sha256.New, "sesame", salt, 600_000, 32)),
		Prologue:     slices.Concat([]byte("HIND\x02\x008 random"), cookie, salt),
	}))
	first, _, _, _ := state.WriteMessage(nil, nil)
	admit, atHost, err := host.Admit(request(3, cookie, first), openGate)
	if err != nil {
		t.Fatal(err)
	}
	id, _, down, err := state.ReadMessage(nil, admit.Marshal()[15:])
	if err != nil {
		t.Fatal(err)
	}
	packet := atHost.Seal(append([]byte{1}, id...), []byte("snapshot"))
	down.SetNonce(binary.LittleEndian.Uint64(packet[5:]))
	if got, err := down.Decrypt(nil, packet[:13], packet[13:]); string(got) != "snapshot" || string(id) != "\x07\x00\x00\x00" {
		t.Errorf("connection %x got %q, %v", id, got, err)
	}
}

func TestAReplyOfAnotherVersionSaysWhichEndMustUpdate(t *testing.T) {
	for version, want := range map[uint16]string{wire.Version - 1: "update the host", wire.Version + 1: "update the player"} {
		reply := Packet{Version: version, Kind: Refuse, Text: []byte("version in other words")}
		if why := reply.Refusal(); why.Code != wire.CodeVersion || !strings.Contains(why.Text, want) {
			t.Errorf("version %d: %v", version, why)
		}
	}
}

func BenchmarkHandshake(b *testing.B) {
	host, c := must(NewHost("", nil)), NewClient(Credentials{})
	join := must(c.Join(travel(host.Challenge(travel(c.Knock()), Cookie{}))))
	b.Run("host", func(b *testing.B) {
		for b.Loop() {
			_, _, _ = host.Admit(&join, openGate)
		}
	})
	b.Run("both", func(b *testing.B) {
		for b.Loop() {
			_ = shake(host, Credentials{})
		}
	})
	b.Run("password", func(b *testing.B) {
		for n := 0; b.Loop(); n++ {
			presharedKey("sesame", salt{byte(n), 1})
		}
	})
}

// FuzzHandshake gives any packet to each end, in the middle of a handshake.
func FuzzHandshake(f *testing.F) {
	host, earlier := must(NewHost("", nil)), NewClient(Credentials{})
	challenge := host.Challenge(travel(earlier.Knock()), Cookie{1})
	join := must(earlier.Join(&challenge))
	admit, _, _ := host.Admit(&join, openGate)
	for _, p := range []Packet{challenge, join, admit, {Kind: Challenge}, {Kind: Admit}} {
		f.Add(p.Marshal())
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		p, _ := Parse(b)
		if _, _, err := must(NewHost("", nil)).Admit(&p, openGate); err == nil {
			t.Error("a join for another host was admitted")
		}
		c := NewClient(Credentials{})
		must(c.Join(&challenge))
		_, _ = c.Join(&p)
		if _, _, err := c.Verify(&p); err == nil {
			t.Error("the admit of another join was believed")
		}
	})
}

func FuzzOpen(f *testing.F) {
	f.Add(NewCipher([KeySize]byte{1}, [KeySize]byte{}).Seal([]byte{1}, []byte("by another key")))
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, b []byte) {
		c := NewCipher([KeySize]byte{}, [KeySize]byte{})
		sealed := c.Seal([]byte{1}, b)
		if _, ok := c.Open(bytes.Clone(b), 1); ok {
			t.Error("a forgery opens")
		}
		if got, ok := c.Open(sealed, 1); !ok || !bytes.Equal(got, b) {
			t.Errorf("after a forgery, the true packet gives %x, %v", got, ok)
		}
	})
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
	c := NewCipher([KeySize]byte{}, [KeySize]byte{})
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
	for kind := range Answer + 2 {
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
