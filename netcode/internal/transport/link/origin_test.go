package link

import (
	"net/http"
	"net/netip"
	"net/url"
	"testing"
)

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct {
		peer string
		hops []string
		want string
	}{
		{"192.0.2.1:5", []string{"127.0.0.1"}, "192.0.2.1"},
		{"10.0.0.1:5", []string{"127.0.0.1, 192.0.2.2"}, "192.0.2.2"},
		{"[::ffff:10.0.0.1]:5", []string{"127.0.0.1", "[2001:db8::1]:9"}, "2001:db8::1"},
		{"10.0.0.1:5", []string{"127.0.0.1, unknown"}, "10.0.0.1"},
		{"10.0.0.1:5", nil, "10.0.0.1"},
		{"10.0.0.1:5", []string{"192.0.2.9, 192.0.2.2, 10.0.0.3", "10.0.0.2"}, "192.0.2.2"},
		{"10.0.0.1:5", []string{"10.0.0.3, 10.0.0.2"}, "10.0.0.3"},
		{"@", nil, "127.0.0.1"},
	} {
		got := OriginOf(&http.Request{URL: new(url.URL), RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.hops}}, proxies)
		if forwarded := got.Addr != parseAddr(c.peer) && c.hops != nil; got.Addr.String() != c.want || got.Proxy.IsValid() != forwarded {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
