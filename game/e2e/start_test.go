//go:build unix

package e2e_test

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode"
)

func TestHelpAndVersionGoToStandardOutput(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{
		"-h":       "Examples:",
		"-version": fmt.Sprintf("Hindsight v0-test, protocol %d", netcode.ProtocolVersion),
	} {
		p := start(t, flag)
		if wantExit(t, p, 0, "^$"); !strings.Contains(p.Stdout(), want) {
			t.Errorf("%s printed %q", flag, p.Stdout())
		}
	}
}

func TestWrongUsageExitsWith2(t *testing.T) {
	t.Parallel()
	wantExit(t, start(t, "-hots"), 2, "-hots")
	wantExit(t, start(t, "-host", "-scene", "pong"), 2, "pong.*hello, circle, physics")
}

// silentPort returns the address of a UDP port that is taken, and never answers.
func silentPort(t *testing.T) string {
	t.Helper()
	port, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = port.Close() })
	return port.LocalAddr().String()
}

func TestATakenPortIsNamed(t *testing.T) {
	t.Parallel()
	wantExit(t, start(t, "-host", "-headless", "-listen", host(t).Addr), 1, `TCP port \d+ is already in use.*-listen`)
	wantExit(t, start(t, "-host", "-headless", "-listen", silentPort(t)), 1, `port \d+ is already in use.*-listen`)
}

func TestAHostThatDoesNotAnswerIsNamed(t *testing.T) {
	t.Parallel()
	address, recording := silentPort(t), scratch(t, "match.rec")
	patient, hurried := join(t, address, "-record", recording), join(t, address, "-duration", "1s")
	wantExit(t, patient, 1, "no answer from "+address)
	wantExit(t, hurried, 1, "no answer from "+address)
	if _, err := os.Stat(recording); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty recording would block the next try (%v)", err)
	}
}

func TestAHostOfAnotherVersionIsNamed(t *testing.T) {
	t.Parallel()
	future := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"hindsight-sealed"}}); err == nil {
			_, _, _ = conn.Read(t.Context())
			_ = conn.Write(t.Context(), websocket.MessageBinary, []byte("HIND\x63\x00\x05"+"a nonce "+"version in its own words"))
			_ = conn.Close(websocket.StatusNormalClosure, "")
		}
	}))
	defer future.Close()
	wantExit(t, join(t, future.URL), 1, "version 99.*update the player")
}

func TestAServerThatIsNoHostIsNamed(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	wantExit(t, join(t, other.URL), 1, "cannot connect to .*"+other.Listener.Addr().String()+".*not a game's WebSocket.*404")
}

func TestTheLogHasNoSecretOfAURL(t *testing.T) {
	t.Parallel()
	h := host(t)
	await(t, join(t, "ws://ann:secret@"+h.Addr+"/ws?key=secret"), `joined host=ws://`+h.Addr+`/ws\n`)
}

func TestBadFilesAreNamed(t *testing.T) {
	t.Parallel()
	wantExit(t, start(t, "-replay", "start_test.go", "-headless"), 1, "start_test.go.*not a Hindsight recording")
	wantExit(t, start(t, "-replay", "missing.rec", "-headless"), 1, "missing.rec")
	wantExit(t, start(t, "-host", "-headless", "-listen", "127.0.0.1:0", "-trace", scratch(t, "no/folder")), 1, "cannot trace.*no/folder")
	wantExit(t, start(t, "-host", "-headless", "-listen", "127.0.0.1:0", "-tls-cert", "start_test.go", "-tls-key", "start_test.go"), 1, "certificate start_test.go")
}

func TestWithoutADisplay(t *testing.T) {
	t.Parallel()
	needNoDisplay(t)
	h := hostIn(t, built, "-bots", "2")
	await(t, h.Process, "dedicated server.*display")
	check(t, h.AwaitPlayers(2))

	wantExit(t, start(t, "-join", h.Addr), 1, "display.*-headless")
	wantExit(t, start(t), 1, "display.*-host -headless")
	wantExit(t, start(t, "-host", "-listen", h.Addr), 1, "already in use")
	check(t, h.Stop())
}

func TestThePasswordGuardsBothTransports(t *testing.T) {
	t.Parallel()
	knowing := withEnv("HINDSIGHT_PASSWORD=sésame")
	h := hostIn(t, knowing, "-headless")
	for _, address := range []string{h.Addr, "ws://" + h.Addr + "/ws"} {
		wantExit(t, join(t, address), 1, "needs a password.*-password")
		wantExit(t, join(t, address, "-password", "sesame"), 1, "wrong password")
		await(t, join(t, address, "-password", "sésame"), "joined")
	}
	await(t, startIn(t, knowing, "-join", h.Addr, "-headless"), "joined")
	check(t, h.AwaitPlayers(3))

	metrics, err := h.Metrics()
	if metrics[`hindsight_refusals_total{reason="password"}`] < 2 {
		t.Errorf("the refusals were not counted: %v (%v)", metrics, err)
	}
	if strings.Contains(h.Stderr(), "same") {
		t.Errorf("a password is in the log:\n%s", h.Stderr())
	}
}

func TestTLSServesThePageAndTheBridge(t *testing.T) {
	t.Parallel()
	// This server lends its certificate for 127.0.0.1, and a client that trusts it.
	lender := httptest.NewTLSServer(http.NotFoundHandler())
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(t, err)
	certFile, keyFile := scratch(t, "cert.pem"), scratch(t, "key.pem")
	check(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	check(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))

	h := host(t, "-tls-cert", certFile, "-tls-key", keyFile)
	h.Client = lender.Client()
	if page, err := h.Get(""); !strings.HasPrefix(h.URL, "https://") || !strings.Contains(page, "<canvas") {
		t.Errorf("%s gave %q (%v)", h.URL, page, err)
	}
	wantExit(t, join(t, h.URL), 1, `cannot connect to wss://\S+ tls: .*certificate`)
	await(t, join(t, h.Addr), "joined")

	if runtime.GOOS != "darwin" { // which ignores SSL_CERT_FILE
		await(t, startIn(t, withEnv("SSL_CERT_FILE="+certFile), "-headless", "-join", "wss://"+h.Addr+"/ws"), "joined")
	}
}
