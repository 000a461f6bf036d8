//go:build unix

package e2e_test

import (
	"encoding/json"
	"testing"
)

func TestADrainingHostKeepsAPrivateGameGoingAndRefusesNewcomers(t *testing.T) {
	t.Parallel()
	h := host(t, "-scene", "bounce", "-bots", "1", "-private-rooms", "1", "-drain", "5m")
	response, err := h.Client.Post(h.URL+"rooms", "", nil)
	check(t, err)
	var opened struct{ Room string }
	check(t, json.NewDecoder(response.Body).Decode(&opened))
	check(t, response.Body.Close())
	player := join(t, h.Addr, "-room", opened.Room)
	await(t, player, "joined")
	spectator := join(t, h.Addr, "-room", opened.Room, "-watch")
	await(t, spectator, "joined")

	stopped := make(chan error, 1)
	go func() { stopped <- h.Stop() }()
	await(t, h.Process, "draining")
	wantExit(t, join(t, h.Addr), 1, "takes no new players")
	if len(stopped) > 0 {
		t.Fatalf("the host did not wait:\n%s", h.Stderr())
	}
	check(t, player.Stop())
	check(t, <-stopped)
	wantExit(t, spectator, 0, "the host left")
}
