package session

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/netip"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// portTries is how many free TCP ports are tried for one that is free for UDP too.
const portTries = 16

// listenOnBoth binds TCP, and has listenUDP bind the same address.
func listenOnBoth(address string, listenUDP func(string) (netip.AddrPort, error)) (net.Listener, netip.AddrPort, error) {
	_, port, _ := net.SplitHostPort(address) // net.Listen reports a bad address
	for try := 1; ; try++ {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, netip.AddrPort{}, explainListen(address, "TCP", err)
		}
		bound, err := listenUDP(listener.Addr().String())
		if err == nil {
			return listener, bound, nil
		}
		_ = listener.Close() // nobody has used it
		if port != "0" || try == portTries {
			return nil, netip.AddrPort{}, explainListen(address, "UDP", err)
		}
	}
}

func explainListen(address, protocol string, err error) error {
	taken, foreign := syscall.EADDRINUSE, syscall.EADDRNOTAVAIL
	if runtime.GOOS == "windows" {
		taken, foreign = 10048, 10049 // Winsock has numbers of its own
	}
	host, port, _ := net.SplitHostPort(address)
	switch {
	case errors.Is(err, taken):
		return fmt.Errorf("%s port %s is already in use, perhaps by another host: stop that, or pick another port with -listen (-listen :0 takes a free one)", protocol, port)
	case errors.Is(err, foreign):
		return fmt.Errorf("cannot listen on %s, which is not an address of this machine: -listen :%s takes them all", host, port)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("this user may not listen on %s port %s: pick one above 1023 with -listen", protocol, port)
	}
	return fmt.Errorf("cannot listen on %s: %w", address, err)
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

// loadCertificate returns nil if neither file is named.
func loadCertificate(certFile, keyFile string, logger *slog.Logger) (*certificate, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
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
