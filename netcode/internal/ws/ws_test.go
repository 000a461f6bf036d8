//go:build !js

package ws

import (
	"net/http/httptest"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/linktest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// host serves door on loopback and returns the bridge's URL.
func host(t *testing.T, door link.Door, cfg Config) string {
	server := httptest.NewServer(Handler(door, cfg))
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http")
}

func TestContract(t *testing.T) {
	linktest.Contract(t, func(t *testing.T, door link.Door) link.Dialer {
		return Dialer(host(t, door, Config{})+"/any/path", nil)
	})
}
