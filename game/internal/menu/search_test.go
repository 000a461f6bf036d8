package menu

import (
	"errors"
	"net/netip"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

func TestFoundHostsAreListedNearestFirst(t *testing.T) {
	far, near := netip.MustParseAddrPort("192.0.2.1:7777"), netip.MustParseAddrPort("192.0.2.2:7777")
	status, found := describe([]netcode.Host{
		{Addr: far, Ping: 9 * time.Millisecond, About: "Physics", Players: 2, MaxPlayers: 8, Password: true},
		{Addr: near, Ping: time.Millisecond, About: "Circle", Players: 4, MaxPlayers: 64},
	}, errors.New("one interface is down"))
	want := []entry{
		{"192.0.2.2:7777", "Circle", "4/64 · 1 ms", false},
		{"192.0.2.1:7777", "Physics", "2/8 · 9 ms · locked", true},
	}
	if status != "2 games on this network" || !slices.Equal(found, want) {
		t.Errorf("got %q and %v", status, found)
	}
}

func TestAFailedSearchSaysWhy(t *testing.T) {
	if status, _ := describe(nil, errors.New("no network")); status != "Cannot search: no network" {
		t.Errorf("got %q", status)
	}
}
