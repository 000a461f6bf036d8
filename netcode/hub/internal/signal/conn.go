package signal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxMessage is the most bytes of a message. A browser's offer has about 500.
	maxMessage = 4 << 10
	// maxBacklog bounds the bytes that wait to be sent: the first messages of a burst of
	// 1,000 joins. More ends the connection.
	maxBacklog = 1 << 20
	// A connection is pinged each pingEvery, which also keeps NATs and proxies from
	// forgetting it. It ends if a ping or a write takes longer than stallLimit.
	pingEvery  = 5 * time.Second
	stallLimit = 10 * time.Second
)

// Conn is a WebSocket that carries messages. One goroutine must keep calling Receive; the
// other methods never block, and are safe for concurrent use.
type Conn struct {
	socket *websocket.Conn
	outbox outbox
	limit  atomic.Int64              // bytes of a message
	rtt    atomic.Int64              // a time.Duration
	heard  atomic.Pointer[time.Time] // when the latest ping was answered
	ctx    context.Context           // ends with the connection
	cancel context.CancelFunc
}

// Dial connects to a route of a hub. ctx bounds only the connecting.
func Dial(ctx context.Context, hub, route string, query url.Values) (*Conn, error) {
	query.Set("version", Version)
	socket, response, err := websocket.Dial(ctx, hub+route+"?"+query.Encode(), nil) //nolint:bodyclose // the library has closed it
	switch {
	case err == nil:
		return newConn(socket), nil
	case response != nil:
		return nil, NotAHub(hub, response.StatusCode)
	}
	return nil, Unreachable(hub, err)
}

// NotAHub is the error for a server that answers with the wrong HTTP status.
func NotAHub(hub string, status int) error {
	if status == http.StatusNotFound {
		return fmt.Errorf("%s answers, but %w", hub, invite.ErrNoHub)
	}
	return fmt.Errorf("%s answers, but not as a hub (%d %s)", hub, status, http.StatusText(status))
}

// Unreachable is the error for a request to a hub that failed with err.
func Unreachable(hub string, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the hub %s is unreachable: it does not answer", hub)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err) // the outer layers only repeat the address
	}
	return fmt.Errorf("the hub %s is unreachable: %w", hub, err)
}

// Accept takes a connection at the hub, or answers the request and returns nil. A page of
// any origin may connect, since no cookie or other ambient right is at stake.
func Accept(w http.ResponseWriter, r *http.Request) *Conn {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil
	}
	return newConn(socket)
}

func newConn(socket *websocket.Conn) *Conn {
	socket.SetReadLimit(maxMessage)
	c := &Conn{socket: socket, outbox: outbox{wake: make(chan struct{}, 1)}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.limit.Store(maxMessage)
	c.heard.Store(new(time.Now()))
	go c.write()
	go c.ping()
	return c
}

// Receive returns the next message. If ctx ends first, so does the connection. A Bye
// without a session comes as the error, of type *wire.Refusal.
func (c *Conn) Receive(ctx context.Context) (Message, error) {
	var m Message
	if err := wsjson.Read(ctx, c.socket, &m); err != nil {
		return Message{}, err
	}
	if m.Bye != nil && m.Session == 0 {
		return Message{}, m.Bye.Cleaned()
	}
	return m, nil
}

// Send queues a message. It drops one that is too long for the far end, so that what a
// player sends cannot end a host's connection.
func (c *Conn) Send(m Message) {
	if b, _ := json.Marshal(m); int64(len(b)) <= c.limit.Load() && !c.outbox.add(b) { // a Message always encodes
		c.cancel()
	}
}

// Refuse sends a last message, and closes the connection.
func (c *Conn) Refuse(why *wire.Refusal) {
	c.Send(Message{Bye: why})
	c.Close()
}

// Close ends the connection once what is queued has been sent.
func (c *Conn) Close() { c.outbox.close() }

// RTT is the round trip of the latest ping, or 0 before the first.
func (c *Conn) RTT() time.Duration { return time.Duration(c.rtt.Load()) }

// Silent reports whether a ping has long gone unanswered, and when the last was answered. The
// end of such a connection does not show that the far end has stopped.
func (c *Conn) Silent() (heard time.Time, silent bool) {
	heard = *c.heard.Load()
	return heard, time.Since(heard) > pingEvery+stallLimit/2
}

func (c *Conn) write() {
	defer c.cancel()
	defer c.socket.CloseNow() //nolint:errcheck // it may be closed already
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.outbox.wake:
		}
		messages, last := c.outbox.take()
		for _, b := range messages {
			if c.inTime(func(ctx context.Context) error { return c.socket.Write(ctx, websocket.MessageText, b) }) != nil {
				return
			}
		}
		if last {
			_ = c.socket.Close(websocket.StatusNormalClosure, "") // the far end may have gone
			return
		}
	}
}

func (c *Conn) ping() {
	defer c.cancel()
	for {
		began := time.Now()
		if c.inTime(c.socket.Ping) != nil {
			return
		}
		c.rtt.Store(int64(time.Since(began)))
		c.heard.Store(new(time.Now()))
		select {
		case <-c.ctx.Done():
			return
		case <-time.After(pingEvery):
		}
	}
}

func (c *Conn) inTime(do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(c.ctx, stallLimit)
	defer cancel()
	return do(ctx)
}
