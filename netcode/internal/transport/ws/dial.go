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
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// retryEvery is the pause after a try that nobody answered.
	retryEvery = 250 * time.Millisecond
	// dialTimeout bounds one try, TLS included.
	dialTimeout = 10 * time.Second
	// maxReason bounds the characters of an HTTP refusal that a player is shown.
	maxReason = 200
)

// DialConfig is the client's side of the bridge. Its zero value is ready.
type DialConfig struct {
	Credentials handshake.Credentials
	// TryTLS dials wss:// in place of ws:// if the port answers as TLS servers answer
	// plain HTTP.
	TryTLS bool
	// Proceed, unless nil, is asked once the WebSocket is open. If it returns false,
	// nothing is sent and the link closes.
	Proceed func() bool
	// Meter, unless nil, counts the payload of frames.
	Meter *link.Meter
}

// Dialer returns a dialer of a ws:// or wss:// URL. Its links are sealed. One that is closed
// before it is up sends nothing more.
func Dialer(address string, cfg DialConfig) link.Dialer {
	var redialled atomic.Bool
	return func(r link.Receiver) link.Link {
		c := newConn(wire.MaxEvent, cfg.Meter)
		go func() {
			defer close(c.done)
			s, err := connect(c.life, address, cfg)
			if err != nil {
				c.end(err)
			} else if err = c.start(s, cfg, &redialled); err != nil {
				c.abandon(s, err)
			} else {
				c.up.Store(true)
				c.run(s, r)
				return
			}
			c.report(r)
		}()
		return c
	}
}

var errCannotSeal = errors.New("it does not offer to encrypt the WebSocket: the host must update the game, " +
	"or a proxy drops the Sec-WebSocket-Protocol header")

// start makes an open WebSocket ready for the link's frames.
func (c *conn) start(s socket, cfg DialConfig, redialled *atomic.Bool) error {
	switch {
	case s.Subprotocol() != sealedProtocol:
		return errCannotSeal
	case cfg.Proceed != nil && !cfg.Proceed():
		return errClosed
	}
	return c.sealAsClient(s, cfg.Credentials, redialled)
}

// connect tries until a WebSocket opens, a try fails for good, or ctx ends.
func connect(ctx context.Context, address string, cfg DialConfig) (socket, error) {
	options := websocket.DialOptions{Subprotocols: []string{sealedProtocol}}
	for {
		s, final, err := dial(ctx, address, &options)
		if rest, plain := strings.CutPrefix(address, "ws://"); plain && cfg.TryTLS && errors.Is(err, errBadRequest) {
			if s, err = connect(ctx, "wss://"+rest, cfg); err != nil {
				err = fmt.Errorf("it seems to want TLS, which failed: %w", err)
			}
		}
		if err == nil || final {
			return s, err
		}
		select {
		case <-ctx.Done():
			return s, ctx.Err()
		case <-time.After(retryEvery):
		}
	}
}

// dial makes one try. final says that another would fail the same way.
func dial(ctx context.Context, address string, options *websocket.DialOptions) (s socket, final bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { s.tcp = underTLS(got.Conn) },
	})
	ws, response, err := websocket.Dial(ctx, address, options) //nolint:bodyclose // Dial owns the body
	switch {
	case err == nil:
		s.Conn = ws
		return s, false, nil
	case response != nil:
		return socket{}, true, answered(response)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return socket{}, true, dns
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // without the URL, which may hold a secret
	}
	return socket{}, !unanswered(err), err
}

var errBadRequest = errors.New("it is not a game's WebSocket (400 Bad Request)")

// answered explains an HTTP response that came in place of a WebSocket.
func answered(response *http.Response) error {
	status := fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusBadRequest:
		return errBadRequest
	case http.StatusUnauthorized, http.StatusForbidden:
		return wire.Refuse(wire.CodeDenied, "the host refused the connection (%s)%s", status, reason(response))
	case http.StatusTooManyRequests:
		return wire.Refuse(wire.CodeBusy, "the host is busy (%s)%s", status, reason(response))
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fmt.Errorf("the host behind the proxy is not running (%s)", status)
	}
	return fmt.Errorf("it is not a game's WebSocket (%s)", status)
}

// reason returns a body of plain text, as http.Error writes one, after a colon.
func reason(response *http.Response) string {
	if response.Body == nil || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		return ""
	}
	body, _ := io.ReadAll(response.Body) // the library has kept its first kilobyte
	if text := wire.CleanText(string(body), maxReason); text != "" {
		return ": " + text
	}
	return ""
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
