package session

import (
	"crypto/tls"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.com/hindsight/netcode"
)

// Limits of the HTTP server. None applies to a WebSocket once it is open: the
// library has its own for those.
const (
	// maxHTTPConnections is room for 170 browsers that load the page at one moment,
	// with six connections each.
	maxHTTPConnections = 1024
	maxHeaderBytes     = 16 << 10
	readTimeout        = 10 * time.Second
	writeTimeout       = 30 * time.Second // the whole page on a very poor link
	idleTimeout        = 30 * time.Second

	// Strangers can cause errors, such as failed TLS handshakes, at will.
	errorLogEvery  = time.Minute
	errorLogBurst  = 5
	errorLogLength = 2000
)

// serveHTTP serves on listener until the returned server is closed. secure may be nil.
func serveHTTP(listener net.Listener, handler http.Handler, secure *tls.Config, logger *slog.Logger) *http.Server {
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ConnState:      (&connections{limit: maxHTTPConnections}).track,
		ErrorLog:       log.New(newErrorLog(logger), "", 0),
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logger.Error("the page and the bridge have stopped", "error", err)
		}
	}()
	return server
}

// connections bounds a server's connections. One too many closes the one that has
// done nothing for longest, so those who merely hold connections keep nobody out.
type connections struct {
	limit int
	mu    sync.Mutex
	open  []net.Conn // the one whose state changed last comes last
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.open, conn); i >= 0 {
		c.open = slices.Delete(c.open, i, i+1)
	} else if state != http.StateNew {
		return // closed here already
	}
	if state == http.StateClosed || state == http.StateHijacked {
		return
	}
	if c.open = append(c.open, conn); len(c.open) > c.limit {
		oldest := c.open[0]
		c.open = slices.Delete(c.open, 0, 1)
		if secure, ok := oldest.(*tls.Conn); ok {
			oldest = secure.NetConn() // closing the TLS layer would wait for the peer
		}
		_ = oldest.Close()
	}
}

// errorLog passes a few of the HTTP server's errors on, and counts the rest. Its
// log.Logger writes one line at a time.
type errorLog struct {
	logger   *slog.Logger
	limit    *rate.Limiter
	unlogged int
}

func newErrorLog(logger *slog.Logger) *errorLog {
	return &errorLog{logger: logger, limit: rate.NewLimiter(rate.Every(errorLogEvery), errorLogBurst)}
}

func (l *errorLog) Write(line []byte) (int, error) {
	if !l.limit.Allow() {
		l.unlogged++
		return len(line), nil
	}
	text := netcode.CleanText(strings.TrimPrefix(string(line), "http: "), errorLogLength)
	l.logger.Warn("HTTP error", "error", text, "unlogged", l.unlogged)
	l.unlogged = 0
	return len(line), nil
}
