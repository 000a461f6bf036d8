package menu

import (
	"testing"

	"example.com/hindsight/netcode"
)

func TestAPasswordGoesOnlyToTheHostThatItWasGivenFor(t *testing.T) {
	const friend, stranger = "ws://friend:7777/ws", "ws://stranger:7777/ws"
	m := New(nil, "", netcode.ClientOptions{Password: "from the environment"}, func(string) {})
	sends := func(when, address, want string) {
		t.Helper()
		if got := m.JoinPassword(address); got != want {
			t.Errorf("%s, %s is sent %q, want %q", when, address, got, want)
		}
	}
	sends("at the start", stranger, "")

	m.password.Set("mine")
	if got := m.HostPassword(); got != "mine" {
		t.Errorf("it hosts with %q", got)
	}
	sends("after hosting", stranger, "")
	if !m.AskPassword(stranger) {
		t.Error("the menu does not know that it withheld the password")
	}
	sends("after being asked", stranger, "")

	m.password.Set("theirs")
	sends("after typing", friend, "theirs")
	sends("in another room", friend+"?room=2", "theirs")
	sends("after joining a friend", stranger, "")
	if m.AskPassword(friend) || m.password.Text() != "" {
		t.Error("a wrong password stays in the field")
	}

	m.password.Set("shared")
	m.HostPassword()
	m.GivePassword(friend)
	sends("after Enter in the field", friend, "shared")
}
