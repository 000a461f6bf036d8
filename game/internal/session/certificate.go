package session

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"example.com/hindsight/netcode"
)

// TLS says where the certificate for https and wss comes from. The zero value means plain http.
type TLS struct {
	// Cert and Key name PEM files.
	Cert, Key string
	// Name, in their place, is a domain for which to get a certificate by ACME. The authority
	// checks it on port 443, which must lead to this program.
	Name string
	// Directory is the URL of that authority, by default Let's Encrypt's.
	Directory string
	// Cache is the folder in which the account and the certificate are kept.
	Cache string

	client *http.Client // for the authority; nil but in tests
}

func (t TLS) on() bool { return t.Cert != "" || t.Name != "" }

// config returns nil for plain http. It offers no HTTP/2, since a WebSocket needs HTTP/1.1.
func (t TLS) config(logger *slog.Logger) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	switch {
	case t.Name != "":
		// Without a cache, each restart would ask again, and soon be refused for a week.
		if err := os.MkdirAll(t.Cache, 0o700); err != nil {
			return nil, fmt.Errorf("cannot keep the certificate for %s: %w", t.Name, err)
		}
		manager := &autocert.Manager{
			Prompt: autocert.AcceptTOS, HostPolicy: autocert.HostWhitelist(t.Name), Cache: autocert.DirCache(t.Cache),
			Client: &acme.Client{DirectoryURL: cmp.Or(t.Directory, autocert.DefaultACMEDirectory), HTTPClient: t.client},
		}
		config.GetCertificate, config.NextProtos = manager.GetCertificate, []string{"http/1.1", acme.ALPNProto}
	case t.Cert != "":
		files, err := loadCertificate(t.Cert, t.Key, logger)
		if err != nil {
			return nil, err
		}
		config.GetCertificate = files.get
	default:
		config = nil
	}
	return config, nil
}

// defaultListen is the address for a host or hub that has not been given one.
func (t TLS) defaultListen() string {
	if t.Name != "" {
		return ":443"
	}
	return ":" + strconv.Itoa(netcode.DefaultPort)
}

// named returns the invitation by the certificate's name, under which alone https works.
func (t TLS) named(port uint16) Invitation {
	address := net.JoinHostPort(t.Name, strconv.Itoa(int(port)))
	link := "https://" + strings.TrimSuffix(address, ":443") + "/"
	return Invitation{Address: address, Command: "game -join " + address, URL: link}
}

// rereadCertificate is how soon a renewed certificate is in use.
const rereadCertificate = time.Minute

// certificate is a pair of PEM files. A host outlives its certificate, so they are
// read again now and then.
type certificate struct {
	certFile, keyFile string
	logger            *slog.Logger

	mu   sync.Mutex
	pair *tls.Certificate
	read time.Time
}

func loadCertificate(certFile, keyFile string, logger *slog.Logger) (*certificate, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, logger: logger}
	return c, c.load()
}

func (c *certificate) load() error {
	c.read = time.Now()
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return fmt.Errorf("cannot load the TLS certificate %s with the key %s: %w", c.certFile, c.keyFile, err)
	}
	c.pair = &pair
	return nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) > rereadCertificate {
		if err := c.load(); err != nil {
			c.logger.Warn("keeping the old certificate", "error", err)
		}
	}
	return c.pair, nil
}
