package traverse

import "testing"

// The addresses are literals, so no packet is sent.
func TestOnlyAHubOnLoopbackMayNameARelayThere(t *testing.T) {
	for _, c := range []struct{ hub, named, want string }{
		{"203.0.113.1", "", "203.0.113.1"},
		{"203.0.113.1", "203.0.113.2", "203.0.113.2"},
		{"203.0.113.1", "127.0.0.1", "203.0.113.1"},
		{"203.0.113.1", "::1", "203.0.113.1"},
		{"203.0.113.1", "0.0.0.0", "203.0.113.1"},
		{"203.0.113.1", "fe80::1", "203.0.113.1"},
		{"127.0.0.1", "", "127.0.0.1"},
		{"127.0.0.1", "127.0.0.2", "127.0.0.2"},
	} {
		if name, addr, err := findRelay(t.Context(), c.hub, c.named); err != nil || name != c.want || addr.String() != c.want {
			t.Errorf("%+v: got %s at %v, %v", c, name, addr, err)
		}
	}
}
