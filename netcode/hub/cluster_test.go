package hub_test

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/netcode/hub/cluster"
)

// syncBuffer is a log that can be read while it is written.
type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func (b *syncBuffer) await(t testing.TB, text string) {
	t.Helper()
	poll.Until(t, fmt.Sprintf("%q in a log", text), func() bool { return strings.Contains(b.String(), text) })
}

// natsNode is a nats-server on loopback.
type natsNode struct {
	addr string
	kill func()
}

// startNATS takes the port -1 for a free one.
func startNATS(t testing.TB, port string, args ...string) natsNode {
	t.Helper()
	path, err := exec.LookPath("nats-server")
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/nats-server")
	}
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("nats-server is not installed")
	}
	var log syncBuffer
	cmd := exec.Command(path, append([]string{"-a", "127.0.0.1", "-p", port}, args...)...)
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	kill := sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	t.Cleanup(kill)
	log.await(t, "Server is ready")
	_, rest, _ := strings.Cut(log.String(), "Listening for client connections on ")
	return natsNode{strings.Fields(rest)[0], kill}
}

func freeAddr() string {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close() // it was never used
	return l.Addr().String()
}

func startClusterHub(t testing.TB, urls string, log io.Writer, options ...nats.Option) *testHub {
	t.Helper()
	logger := slog.New(slog.NewTextHandler(log, nil))
	return startHub(t, "127.0.0.1:0", hub.ServerOptions{PoolKey: poolKey, Cluster: cluster.NATS(urls, logger, options...)})
}

// at returns an invitation with the same code at another hub.
func (h *testHub) at(invitation string) string {
	return h.url + invitation[strings.LastIndex(invitation, "/")+1:]
}

func (h *testHub) awaitRemote(t testing.TB, hosts int) {
	t.Helper()
	poll.Until(t, "the hosts of other hubs", func() bool { return h.Stats().RemoteHosts == hosts })
}

func TestClusteredHubsServeAsOne(t *testing.T) {
	t.Parallel()
	node := startNATS(t, "-1")
	a := startClusterHub(t, node.addr, io.Discard)
	friend := startHost(t, a.url, true, netcode.ServerOptions{})
	invitation := friend.invitation(t)
	first := a.addHost(t, hub.PoolOptions{PrivateRooms: 1}, netcode.ServerOptions{Rooms: 2, MaxPlayers: 2})
	b := startClusterHub(t, node.addr, io.Discard)
	b.awaitRemote(t, 2)
	poll.Until(t, "the pool", func() bool { return b.Stats().PoolHosts == 1 })
	second := b.addHost(t, hub.PoolOptions{}, netcode.ServerOptions{Rooms: 2, MaxPlayers: 2})
	poll.Until(t, "the pool", func() bool { return a.Stats().PoolHosts == 2 })

	if totals := plays(t, must(join(t, b.at(invitation), netcode.ClientOptions{}))); totals.Path != "direct" {
		t.Errorf("the path is %q", totals.Path)
	}
	if list := must(hub.List(t.Context(), b.url, game.Name)); len(list) != 1 || list[0].Invitation != b.at(invitation) {
		t.Errorf("the other hub lists %+v", list)
	}
	if full, got := burst(t, 10, a, b), seated(first, second); full != 2 || !slices.Equal(got, []int{2, 2, 2, 2}) {
		t.Errorf("%d were refused, and the rooms hold %v", full, got)
	}
	b.play(t, "?room="+b.openRoom(t))
	wantSeated(t, first, 2, 2, 1)

	_ = friend.Close()
	b.awaitRemote(t, 1)
}

func TestAHubServesItsOwnHostsWhileNATSIsAway(t *testing.T) {
	t.Parallel()
	node := startNATS(t, "-1")
	var log syncBuffer
	a, b := startClusterHub(t, node.addr, &log), startClusterHub(t, node.addr, io.Discard)
	own := a.addHost(t, hub.PoolOptions{}, netcode.ServerOptions{})
	poll.Until(t, "the pool", func() bool { return b.Stats().PoolHosts == 1 })
	remote := b.addHost(t, hub.PoolOptions{Region: "far"}, netcode.ServerOptions{})
	poll.Until(t, "the pool", func() bool { return a.Stats().PoolHosts == 2 })

	node.kill()
	log.await(t, "NATS is away")
	if a.play(t, "?region=far"); a.Stats().Clustered {
		t.Error("the hub claims to reach the others")
	}
	wantSeated(t, own, 1)

	_, port, _ := net.SplitHostPort(node.addr)
	startNATS(t, port)
	a.awaitRemote(t, 1)
	poll.Until(t, "the other hub", func() bool { return b.Stats().Clustered })
	a.play(t, "?region=far")
	wantSeated(t, remote, 1)
}

func TestHubsOutlastANodeOfThreeAndEachOther(t *testing.T) {
	t.Parallel()
	routes := []string{"nats://" + freeAddr(), "nats://" + freeAddr(), "nats://" + freeAddr()}
	var nodes []natsNode
	for _, route := range routes {
		nodes = append(nodes, startNATS(t, "-1", "--cluster_name", "test", "--cluster", route, "--routes", strings.Join(routes, ",")))
	}
	var log syncBuffer
	a := startClusterHub(t, nodes[0].addr+","+nodes[2].addr, &log, nats.DontRandomize())
	b := startClusterHub(t, nodes[1].addr, io.Discard)
	invitation := a.at(startHost(t, b.url, false, netcode.ServerOptions{}).invitation(t))
	a.awaitRemote(t, 1)
	player := must(join(t, invitation, netcode.ClientOptions{}))

	nodes[0].kill()
	poll.Until(t, "another node", func() bool { return strings.Count(log.String(), "connected to NATS") >= 2 })
	poll.Until(t, "a join", func() bool { _, err := join(t, invitation, netcode.ClientOptions{}); return err == nil })

	b.stop()
	// A join that comes before all nodes know that the hub has gone gets no answer at all.
	poll.Until(t, "word that the host has left", func() bool {
		_, err := join(t, invitation, netcode.ClientOptions{})
		return err != nil && strings.Contains(err.Error(), "has left")
	})
	a.awaitRemote(t, 0)
	if totals := plays(t, player); totals.Reconnects != 0 {
		t.Errorf("the player reconnected %d times", totals.Reconnects)
	}
}

func TestHubsUseCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	web := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	web.Close()
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		must(0, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	cert, key := write("CERTIFICATE", web.Certificate().Raw), write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)))
	node := startNATS(t, "-1", "--tls", "--tlscert", cert, "--tlskey", key, "--user", "hub", "--pass", "right-secret")

	good := startClusterHub(t, "tls://hub:right-secret@"+node.addr, io.Discard, nats.RootCAs(cert))
	poll.Until(t, "the connection", func() bool { return good.Stats().Clustered })

	var denied, untrusted syncBuffer
	startClusterHub(t, "tls://hub:wrong-secret@"+node.addr, &denied, nats.RootCAs(cert))
	startClusterHub(t, "tls://hub:right-secret@"+node.addr, &untrusted)
	poll.Until(t, "the reason", func() bool { return strings.Contains(strings.ToLower(denied.String()), "authorization") })
	untrusted.await(t, "certificate")
	_, err := hub.NewServer(hub.ServerOptions{Cluster: cluster.NATS("http://hub:right-secret@"+node.addr, nil)})
	if said := fmt.Sprint(denied.String(), untrusted.String(), err); err == nil || strings.Contains(said, "-secret") {
		t.Errorf("a bad URL was taken, or a password was shown: %s", said)
	}
}
