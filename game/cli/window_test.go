package cli

import (
	"errors"
	"io"
	"log/slog"
	"testing"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

func TestTheMenuHostsWithThePasswordThatItShows(t *testing.T) {
	o, err := parse(program("-listen 127.0.0.1:0 -password sesame"))
	if err != nil {
		t.Fatal(err)
	}
	o.host.Server.Logger = slog.New(slog.DiscardHandler)
	r := &run{options: o, stderr: io.Discard}
	for shown, want := range map[string]error{"": nil, "sesame": netcode.ErrPassword} {
		server, err := r.hostFromMenu("bounce", 0, shown, session.Via{})
		if err != nil {
			t.Fatal(err)
		}
		stranger, err := session.Join(server.Addr().String(), netcode.ClientOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got := stranger.Wait(t.Context()); !errors.Is(got, want) {
			t.Errorf("with %q in the menu, a player without a password got %v, want %v", shown, got, want)
		}
		if err := errors.Join(stranger.Close(), server.Close()); err != nil {
			t.Fatal(err)
		}
	}
}
