package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

var key = []byte("the test's key")

// rig is a real host on loopback.
type rig struct {
	*host
	t             *testing.T
	addr, results string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T) *rig {
	path := filepath.Join(t.TempDir(), "results.jsonl")
	file := must(os.Create(path))
	h := must(newHost(key, file))
	t.Cleanup(func() {
		if err := errors.Join(h.server.Close(), file.Close()); err != nil {
			t.Error(err)
		}
	})
	return &rig{h, t, must(h.server.Listen("127.0.0.1:0")).String(), path}
}

type client = netcode.Client[Rope, Hands]

func (r *rig) dial(code, token string) *client {
	c := must(netcode.Dial(tug, r.addr, netcode.ClientOptions{Room: code, JoinData: token, HostKey: r.server.PublicKey()}))
	r.t.Cleanup(func() { _ = c.Close() })
	return c
}

func (r *rig) join(code, account string) *client {
	r.t.Helper()
	c := r.dial(code, token(key, account))
	if err := c.Wait(r.t.Context()); err != nil {
		r.t.Fatal(err)
	}
	return c
}

// playUntil takes frames and gives input until done says so.
func (r *rig) playUntil(c *client, input Hands, done func(netcode.Frame[Rope]) bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(c.Frame()); time.Sleep(10 * time.Millisecond) {
		if c.SetInput(input); time.Now().After(deadline) {
			r.t.Fatalf("waited in vain; the client's error is %v", c.Err())
		}
	}
}

func (r *rig) wantEnd(c *client, input Hands, reason error, text string) {
	r.t.Helper()
	r.playUntil(c, input, func(f netcode.Frame[Rope]) bool { return f.State == netcode.Ended })
	if err := c.Err(); !errors.Is(err, reason) || !strings.Contains(err.Error(), text) {
		r.t.Errorf("the client ended with %q; want %q, saying %q", err, reason, text)
	}
}

func (r *rig) wantResults(want string) {
	r.t.Helper()
	if got := string(must(os.ReadFile(r.results))); got != want+"\n" {
		r.t.Errorf("the results are %q; want %q", got, want)
	}
}

func TestOnlyASignedTokenGetsIn(t *testing.T) {
	r := newRig(t)
	code := must(r.openMatch(10))
	forged := strings.Replace(token(key, "ann"), ":ann", ":bob", 1)
	for _, bad := range []string{"", forged, token([]byte("another key"), "ann")} {
		r.wantEnd(r.dial(code, bad), Hands{}, netcode.ErrDenied, "log in again")
	}
	if seat := r.join(code, "ann").Seat(); seat.Name != "ann" || seat.Room != code {
		t.Errorf("%+v", seat)
	}
}

func TestAnotherHostIsNotGivenTheToken(t *testing.T) {
	r, impostor := newRig(t), newRig(t)
	r.addr = impostor.addr
	r.wantEnd(r.dial(must(impostor.openMatch(10)), token(key, "ann")), Hands{}, netcode.ErrHostKey, "not the host that you expect")
}

func TestBanEndsTheMatchAndKeepsTheAccountOut(t *testing.T) {
	r := newRig(t)
	code := must(r.openMatch(10))
	ann, bob := r.join(code, "ann"), r.join(code, "bob")
	r.ban("bob")
	r.wantEnd(bob, Hands{}, netcode.ErrKicked, "banned")
	r.wantEnd(ann, Hands{}, netcode.ErrEnded, "ann has won")
	r.wantEnd(r.dial(must(r.openMatch(10)), token(key, "bob")), Hands{}, netcode.ErrDenied, "banned")
}

func TestPrivateMatchIsPlayedOutDuringADrain(t *testing.T) {
	r := newRig(t)
	code := must(r.openMatch(15))
	if listed := r.server.Rooms(); len(listed) > 0 {
		t.Errorf("strangers are shown %+v", listed)
	}
	r.wantEnd(r.dial("", token(key, "eve")), Hands{}, netcode.ErrFull, "no room is open")
	ann, bob := r.join(code, "ann"), r.join(strings.ToLower(code), "bob")
	r.playUntil(ann, Hands{}, func(f netcode.Frame[Rope]) bool { return f.Setup == Field{Length: 15} })
	alone := r.join(must(r.openMatch(15)), "cid")

	over := make(chan error)
	go func() { over <- r.shutDown(t.Context()) }()
	r.playUntil(ann, Hands{}, func(f netcode.Frame[Rope]) bool { return len(f.Events) > 0 }) // the notice
	r.wantEnd(alone, Hands{}, netcode.ErrEnded, "restarting")
	r.wantEnd(r.dial(code, token(key, "eve")), Hands{}, netcode.ErrDraining, "no new players")
	r.wantEnd(bob, Hands{Pull: true}, netcode.ErrEnded, "bob has won")
	if err := <-over; err != nil {
		t.Error(err)
	}
	r.wantResults(fmt.Sprintf(`{"room":%q,"players":["ann","bob"],"winner":"bob"}`, code))
}

func TestMatchThatOutlastsTheDrainIsSavedAsCutShort(t *testing.T) {
	r := newRig(t)
	code := must(r.openMatch(15))
	r.join(code, "ann")
	r.join(code, "bob")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := r.shutDown(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.wantResults(fmt.Sprintf(`{"room":%q,"players":["ann","bob"]}`, code))
}
