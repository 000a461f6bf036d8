package simtest

import (
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/transport/link"
)

// heldLink notes the calls that it gets, one letter each.
type heldLink struct {
	link.Nowhere
	calls strings.Builder
	held  bool
}

func (l *heldLink) SendMessage([]byte)  { l.calls.WriteString("m") }
func (l *heldLink) SendDatagram([]byte) { l.calls.WriteString("d") }
func (l *heldLink) Flush()              { l.calls.WriteString(".") }

func (l *heldLink) Hold() link.Held {
	if l.held {
		return nil
	}
	l.held = true
	l.calls.WriteString("(")
	return l
}

func (l *heldLink) Release() link.Flusher {
	l.held = false
	l.calls.WriteString(")")
	return l
}

func TestAllThatATickSendsLeavesTogether(t *testing.T) {
	var in door
	n := startWith(t, onTick(func(r *room, n int) {
		r.Emit(news{n})
		r.Emit(score{n})
	}), netcode.ServerOptions{Extensions: in.extensions()})
	l := new(heldLink)
	host, err := in.accept(l)
	if err != nil {
		t.Fatal(err)
	}
	host.Message([]byte(`{"hello":{"version":2}}`))
	n.Run(3*tick + time.Millisecond)
	host.Datagram(make([]byte, 9)) // an input packet, after which snapshots come
	l.calls.Reset()
	if n.Run(3 * tick); l.calls.String() != "(md).(md).(md)." {
		t.Errorf("three ticks made the calls %s", &l.calls)
	}
}
