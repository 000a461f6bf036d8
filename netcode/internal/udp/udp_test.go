package udp

import (
	"testing"

	"go.uber.org/goleak"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/linktest"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.(*TimedSched).run"),
		goleak.IgnoreAnyFunction("github.com/xtaci/kcp-go/v5.postProcessWorker"))
}

func describe() []byte { return []byte("a game") }

// listen starts a host on loopback, until the end of the test.
func listen(t testing.TB, door link.Door, cfg Config) *Listener {
	t.Helper()
	l, err := Listen("127.0.0.1:0", door, describe, cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func TestContract(t *testing.T) {
	for name, cfg := range map[string]Config{"open": {}, "password": {Password: "sesame"}} {
		t.Run(name, func(t *testing.T) {
			linktest.Contract(t, func(t *testing.T, door link.Door) link.Dialer {
				return Dialer(listen(t, door, cfg).Addr().String(), cfg)
			})
		})
	}
}
