// Package linktest is what the tests of the transports share: a lobby and a
// receiver that record, and the behaviour that every link must have.
package linktest

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// patience is far more than a busy machine needs for anything in these tests.
const patience = 30 * time.Second

// Host is a host without a password, for any transport.
var Host, _ = handshake.NewHost("", nil) // only a key can be bad

// End is one end of a link, with all that it has received.
type End struct {
	link.Link
	From link.Origin // at the host's end

	mu                  sync.Mutex
	datagrams, messages [][]byte
	errs                []error
}

// Dial returns the client's end of a new link, which is closed with the test.
func Dial(t testing.TB, dial link.Dialer) *End {
	e := new(End)
	e.Link = dial(e)
	t.Cleanup(func() {
		e.Close()
		e.AwaitDone(t)
	})
	return e
}

// Datagram implements link.Receiver.
func (e *End) Datagram(b []byte) { add(&e.mu, &e.datagrams, bytes.Clone(b)) }

// Message implements link.Receiver.
func (e *End) Message(b []byte) { add(&e.mu, &e.messages, bytes.Clone(b)) }

// Closed implements link.Receiver.
func (e *End) Closed(err error) { add(&e.mu, &e.errs, err) }

// Datagrams returns those received so far.
func (e *End) Datagrams() [][]byte { return list(&e.mu, &e.datagrams) }

// Messages returns those received so far.
func (e *End) Messages() [][]byte { return list(&e.mu, &e.messages) }

// Errors returns what Closed has been told so far.
func (e *End) Errors() []error { return list(&e.mu, &e.errs) }

// AwaitMessages returns the messages once there are at least n.
func (e *End) AwaitMessages(t testing.TB, n int) [][]byte {
	t.Helper()
	poll.Until(t, "messages", func() bool { return len(e.Messages()) >= n })
	return e.Messages()
}

// AwaitClosed returns the reason for which the link ended by itself.
func (e *End) AwaitClosed(t testing.TB) error {
	t.Helper()
	poll.Until(t, "the link to end", func() bool { return len(e.Errors()) > 0 })
	return e.Errors()[0]
}

// AwaitRefusal fails the test unless the link ends with that code.
func (e *End) AwaitRefusal(t testing.TB, code wire.Code) *wire.Refusal {
	t.Helper()
	err := e.AwaitClosed(t)
	refusal, ok := errors.AsType[*wire.Refusal](err)
	if !ok || refusal.Code != code {
		t.Fatalf("the link ended with %#v, want the code %q", err, code)
	}
	return refusal
}

// AwaitBye fails the test unless the first message is a goodbye with that code.
func (e *End) AwaitBye(t testing.TB, code wire.Code) {
	t.Helper()
	b := e.AwaitMessages(t, 1)[0]
	if m, err := wire.ParseMessage(b); err != nil || m.Bye == nil || m.Bye.Code != code {
		t.Fatalf("got %s, want a bye with the code %q", b, code)
	}
}

// AwaitDone waits until the link has let go of everything.
func (e *End) AwaitDone(t testing.TB) {
	t.Helper()
	select {
	case <-e.Done():
	case <-time.After(patience):
		t.Fatal("the link is never done")
	}
}

// Lobby is a link.Lobby that keeps the ends that it accepts.
type Lobby struct {
	// Refusal, if set, is the answer to every connection.
	Refusal *wire.Refusal
	// PasswordAttempts counts the calls of TryPassword.
	PasswordAttempts atomic.Int64

	mu   sync.Mutex
	ends []*End
}

// Accept implements link.Lobby.
func (d *Lobby) Accept(l link.Link, from link.Origin) (link.Receiver, error) {
	if d.Refusal != nil {
		return nil, d.Refusal
	}
	e := &End{Link: l, From: from}
	add(&d.mu, &d.ends, e)
	return e, nil
}

// TryPassword implements link.Lobby.
func (d *Lobby) TryPassword(_ link.Origin, right func() bool) error {
	d.PasswordAttempts.Add(1)
	if !right() {
		return &wire.Refusal{Code: wire.CodePassword, Text: "wrong password"}
	}
	return nil
}

// Ends returns the ends accepted so far.
func (d *Lobby) Ends() []*End { return list(&d.mu, &d.ends) }

// Connect dials and returns both ends, once the link is up at both.
func (d *Lobby) Connect(t testing.TB, dial link.Dialer) (client, host *End) {
	t.Helper()
	before := len(d.Ends())
	client = Dial(t, dial)
	poll.Until(t, "a connection", func() bool { return len(d.Ends()) > before })
	host = d.Ends()[before]
	poll.Until(t, "a datagram", func() bool {
		client.SendDatagram([]byte("up?"))
		return len(host.Datagrams()) > 0
	})
	return client, host
}

func add[T any](mu *sync.Mutex, to *[]T, v T) {
	mu.Lock()
	defer mu.Unlock()
	*to = append(*to, v)
}

func list[T any](mu *sync.Mutex, from *[]T) []T {
	mu.Lock()
	defer mu.Unlock()
	return slices.Clip(*from)
}

// Heap returns the bytes in use.
func Heap() float64 {
	for range 3 { // pools and cleanups let go in several rounds
		runtime.GC()
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
