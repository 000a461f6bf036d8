package webrtc

import (
	"context"
	"net/netip"
	"strings"
	"testing"
)

func addrs(texts ...string) (addrs []netip.Addr) {
	for _, text := range texts {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	return addrs
}

func TestCandidatesLeadToTheHostAndTellNoSecrets(t *testing.T) {
	for _, test := range []struct {
		name, bound, from, host string
		port                    uint16
		want                    string
	}{
		{"on a LAN", "[::]:7777", "10.0.0.2", "10.0.0.1", 7777, "10.0.0.1 7777, 2001:db8::5 7777"},
		{"behind a router", "[::]:7777", "198.51.100.9", "203.0.113.1", 9000, "203.0.113.1 7777, 203.0.113.1 9000, 2001:db8::5 7777"},
		{"by name", "[::]:7777", "198.51.100.9", "example.com", 0, "203.0.113.1 7777, example.com 7777, 2001:db8::5 7777"},
		{"by name on a LAN", "10.0.0.1:7777", "10.0.0.2", "desk.local", 7777, "desk.local 7777, 10.0.0.1 7777"},
		{"on one machine", "127.0.0.1:7777", "127.0.0.1", "localhost", 7777, "localhost 7777, 127.0.0.1 7777"},
		{"with a bad name", "127.0.0.1:7777", "198.51.100.9", "a 1 typ host\r\na=x", 1, ""},
	} {
		r := reach{
			bound: netip.MustParseAddrPort(test.bound), interfaces: addrs("127.0.0.1", "10.0.0.1", "fe80::1", "2001:db8::5"),
			lookUp: func(context.Context, string) []netip.Addr { return addrs("10.9.9.9", "::ffff:203.0.113.1") },
		}
		var got []string
		for _, candidate := range r.candidates(t.Context(), netip.MustParseAddr(test.from), test.host, test.port) {
			got = append(got, strings.Join(strings.Fields(candidate)[4:6], " "))
		}
		if got := strings.Join(got, ", "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
