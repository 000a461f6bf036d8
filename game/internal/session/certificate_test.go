package session

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// issue writes a new self-signed certificate and its key into one file.
func issue(t *testing.T, path string, serial int64) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(serial)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	check(t, os.WriteFile(path, text, 0o600))
}

func TestARenewedCertificateIsTakenUpAndABrokenOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		path := filepath.Join(t.TempDir(), "both.pem")
		issue(t, path, 1)
		c, err := loadCertificate(path, path, slog.New(slog.NewTextHandler(&log, nil)))
		check(t, err)
		var serials []int64
		shakeHandsAfter := func(wait time.Duration) {
			time.Sleep(wait)
			pair, err := c.get(nil)
			check(t, err)
			serials = append(serials, pair.Leaf.SerialNumber.Int64())
		}

		issue(t, path, 2)
		shakeHandsAfter(time.Second)
		shakeHandsAfter(time.Minute)
		check(t, os.WriteFile(path, []byte("half written"), 0o600))
		shakeHandsAfter(2 * time.Minute)
		shakeHandsAfter(time.Second)
		issue(t, path, 3)
		shakeHandsAfter(time.Minute)

		want(t, serials, 1, 2, 2, 2, 3)
		if strings.Count(log.String(), "keeping the old certificate") != 1 {
			t.Errorf("the log is:\n%s", log.String())
		}
	})
}
