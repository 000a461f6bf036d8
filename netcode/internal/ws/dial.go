package ws

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// retryEvery is the pause after a try that nobody answered.
	retryEvery = 250 * time.Millisecond
	// dialTimeout bounds one try, TLS included.
	dialTimeout = 10 * time.Second
)

// Dialer returns a dialer of a ws:// or wss:// URL. meter may be nil. Each link
// has a method Done() <-chan struct{}, whose channel closes once the link has
// ended and let go of everything. A link closed before it is up sends nothing more.
func Dialer(address string, meter *link.Meter) link.Dialer {
	return func(r link.Receiver) link.Link {
		c := newConn(wire.MaxEvent, meter)
		go func() {
			defer close(c.done)
			for c.life.Err() == nil {
				s, final, err := dial(c.life, address)
				if err == nil {
					c.up.Store(true)
					c.run(s, r)
					return
				}
				if final {
					c.end(err)
				}
				select {
				case <-c.life.Done():
				case <-time.After(retryEvery):
				}
			}
			c.report(r)
		}()
		return c
	}
}

// dial makes one try. final says that another would fail the same way.
func dial(ctx context.Context, address string) (s socket, final bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { s.tcp = underTLS(got.Conn) },
	})
	ws, response, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // Dial owns the body
	switch {
	case err == nil:
		s.Conn = ws
		return s, false, nil
	case response != nil:
		return socket{}, true, answered(response.StatusCode)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return socket{}, true, dns
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // without the URL, which may hold a secret
	}
	return socket{}, !unanswered(err), err
}

// answered explains an HTTP status that came in place of a WebSocket.
func answered(status int) error {
	meaning := "it is not a game's WebSocket"
	if status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout {
		meaning = "the host behind the proxy is not running"
	}
	return fmt.Errorf("%s (%d %s)", meaning, status, http.StatusText(status))
}

// unanswered reports whether a try failed on the way, rather than for its URL
// or a certificate. A browser gives net.ErrClosed for every failure.
func unanswered(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		_, badAddress := errors.AsType[*net.AddrError](err)
		return !badAddress && op.Op != "remote error" // which is a TLS alert
	}
	return errors.Is(err, io.EOF) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, net.ErrClosed)
}
