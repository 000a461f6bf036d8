//go:build lab && linux

package lab_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/game/e2e/lab"
)

// selfSigned writes a certificate for a machine's address with its key, and returns the file.
func selfSigned(t testing.TB, l *lab.Lab, m *lab.Machine) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	l.Check(err)
	template := &x509.Certificate{IPAddresses: []net.IP{m.Addr.AsSlice()}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	l.Check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	l.Check(err)
	file := filepath.Join(t.TempDir(), "hub.pem")
	l.Check(os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), 0o600))
	return file
}

// The hub serves https on port 443, as docs/hosting.md has it, and the player has no UDP.
func TestARelayedPageSaysWhatFailsAndOutlivesAnHTTPSHub(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	w := &town{Lab: l, Internet: l.Internet(), t: t}
	w.server = w.Server()
	certificate, hubURL := selfSigned(t, l, w.server), "https://"+w.server.Addr.String()+"/"
	hubArgs := []string{"-listen", ":443", "-tls-cert", certificate, "-tls-key", certificate, "-max-relayed", "1"}
	w.startHub(hubArgs...)
	game := w.Game()
	game.Env = []string{"SSL_CERT_FILE=" + certificate, "HINDSIGHT_PASSWORD=sesame"}
	host := w.Home(lab.Cone, homeLine).Machine().Host(game, "-headless", "-scene", "circle", "-entities", "20", "-via", hubURL)
	found, err := host.Await(`By invitation: +game -join (\S+)`)
	w.Check(err)
	invitation, m := found[1], w.Home(lab.NoUDP, homeLine).Machine()

	tab := m.Chromium(chromedp.WindowSize(320, 300))
	open := func(address, status string) {
		w.Check(chromedp.Do(tab, chromedp.Navigate(address+"?name=Ann")))
		w.awaitPage(tab, `document.getElementById("status").innerText.includes("`+status+`")`)
	}
	open(hubURL+"7k3m9xpd4rtww", "knows no game with the code 7K3M-9XPD-4RTW")
	desktop := m.Start(game, "-join", invitation, "-headless")
	awaitLog(l, desktop, "msg=joined")
	open(invitation, "UDP is blocked on your network, and the hub's relay is full")
	w.Check(desktop.Stop())
	w.Check(w.hub.Stop())

	w.startHub(hubArgs[:len(hubArgs)-2]...)
	awaitLog(l, host.Process, "(?s)Not registered.*By invitation")
	open(invitation, "password")
	w.awaitPage(tab, `password.value = "sesame", play.click(), true`)
	w.awaitPage(tab, `hindsight.totals()?.snapshots > 0`)
	w.Check(w.hub.Stop())
	w.startHub(hubArgs...)
	awaitLog(l, host.Process, `came back.*Ann`)
	w.awaitPage(tab, `(t => t.reconnects > 0 && t.path == "relay")(hindsight.totals())`)
}
