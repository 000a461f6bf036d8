package session

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/hub"
)

func startHub(t *testing.T, options hub.ServerOptions) *Hub {
	h, err := StartHub(HubOptions{Listen: "127.0.0.1:0", Server: options})
	check(t, err)
	t.Cleanup(func() { check(t, h.Close()) })
	return h
}

// ask gets a route as the operator would, unless change makes it somebody else.
func ask(s *Server, path string, change func(*http.Request)) string {
	request, response := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:7777"+path, nil), httptest.NewRecorder()
	if request.RemoteAddr = "127.0.0.1:50000"; change != nil {
		change(request)
	}
	s.routes().ServeHTTP(response, request)
	return response.Body.String()
}

func TestOnlyTheOperatorReadsTheInvitation(t *testing.T) {
	s := serve(t, HostOptions{Via: Via{URL: startHub(t, hub.ServerOptions{}).URL()}})
	poll.Until(t, "the invitation", func() bool { return strings.Contains(ask(s, "/status", nil), `"invite"`) })
	for who, change := range map[string]func(*http.Request){
		"another machine": func(r *http.Request) { r.RemoteAddr = "192.168.1.9:50000" },
		"a proxy":         func(r *http.Request) { r.Header.Set("X-Forwarded-For", "203.0.113.1") },
		"a plain nginx":   func(r *http.Request) { r.ProtoMinor = 0 },
		"a foreign page":  func(r *http.Request) { r.Host = "rebound.example:7777" },
	} {
		if status := ask(s, "/status", change); strings.Contains(status, "invite") || !strings.Contains(status, "rooms") {
			t.Errorf("%s reads %s", who, status)
		}
	}
}

func TestAHostIsReadyWhileItIsRegisteredAndDoesNotDrain(t *testing.T) {
	const key = "the key of this pool"
	url := startHub(t, hub.ServerOptions{PoolKey: key}).URL()
	says := func(s *Server, words string) {
		t.Helper()
		poll.Until(t, words, func() bool { return strings.HasPrefix(ask(s, "/readyz", nil), words) })
	}
	wrong := serve(t, HostOptions{Via: Via{URL: url, PoolKey: "the key of another pool"}})
	if says(wrong, "not registered at the hub: "); ask(wrong, "/healthz", nil) != "ok\n" {
		t.Error("it is not healthy")
	}
	right := serve(t, HostOptions{Via: Via{URL: url, PoolKey: key}})
	says(right, "ok")
	check(t, right.Drain(t.Context()))
	says(right, "draining")
}
