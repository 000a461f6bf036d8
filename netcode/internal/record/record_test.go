package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/wire"
)

// written returns the recording that fill makes, before and after it is closed.
func written(fill func(*Writer)) (open, closed []byte) {
	var file bytes.Buffer
	fake := &clock.Fake{}
	w := NewWriter(&file, "dots", fake)
	fill(w)
	fake.Advance(flushEvery)
	open = slices.Clone(file.Bytes())
	w.Close()
	return open, file.Bytes()
}

// read returns the entries of a file, and the error that ends them.
func read(file []byte) (entries []string, _ error) {
	r, err := NewReader(bytes.NewReader(file))
	for err == nil {
		var e Entry
		if e, err = r.Next(); err == nil {
			entries = append(entries, fmt.Sprintf("%v %d %s", e.At, e.Kind, e.Bytes))
		}
	}
	return entries, err
}

func threeEntries(w *Writer) {
	w.Add(time.Hour, Message, []byte("one"))
	w.Add(time.Hour+1500*time.Nanosecond, Datagram, []byte("two"))
	w.Add(2*time.Hour, Datagram, nil)
}

func TestEntriesComeBackWithTheirTimes(t *testing.T) {
	open, closed := written(threeEntries)
	want := []string{"0s 1 one", "1µs 2 two", "1m0.000001s 2 "}
	if got, err := read(closed); !slices.Equal(got, want) || !errors.Is(err, io.EOF) {
		t.Errorf("%q, %v", got, err)
	}
	if got, err := read(open); !slices.Equal(got, want) || !errors.Is(err, ErrUnfinished) {
		t.Errorf("while it is being written: %q, %v", got, err)
	}
}

func TestNoDamageGoesUnnoticedOrChangesAnEntry(t *testing.T) {
	_, file := written(threeEntries)
	whole, _ := read(file)
	for i := len(magic) + 2; i < len(file); i++ {
		flipped := slices.Clone(file)
		flipped[i] ^= 1
		if got, err := read(flipped); !errors.Is(err, ErrCut) || !slices.Equal(got, whole[:len(got)]) {
			t.Errorf("with byte %d changed: %q, %v", i, got, err)
		}
		if got, err := read(file[:i]); errors.Is(err, io.EOF) || !slices.Equal(got, whole[:len(got)]) {
			t.Errorf("cut at byte %d: %q, %v", i, got, err)
		}
	}
}

func TestOnlyKnownVersionsOpen(t *testing.T) {
	_, file := written(threeEntries)
	file[len(magic)] = Version + 1
	if _, err := read(file); !errors.Is(err, ErrNewer) {
		t.Error(err)
	}
	if _, err := read([]byte("a shopping list, and a long one")); !errors.Is(err, ErrForeign) {
		t.Error(err)
	}
}

func TestAPrivateRoomsNameIsMaskedWhereverItIsSaid(t *testing.T) {
	for _, c := range []struct {
		welcome     wire.Welcome
		value, want string
	}{
		{wire.Welcome{Room: "K7PX2MQD", Private: true}, `{"room":"K7PX2MQD","say":["a \"k7px2mqd\"!"]}`, `{"room":"********","say":["a \"********\"!"]}`},
		{wire.Welcome{Room: "x", Private: true}, `{"x":"X","say":"box"}`, `{"x":"*","say":"box"}`},
		{wire.Welcome{Room: "a<b>.c", Private: true}, `{"say":"a\u003cb\u003e.c"}`, `{"say":"******"}`},
		{wire.Welcome{Room: "Lounge"}, `{"room":"Lounge"}`, `{"room":"Lounge"}`},
	} {
		c.welcome.Token = "SEAT"
		payload := wire.Payload{Value: []byte(c.value)}
		_, file := written(func(w *Writer) {
			w.AddMessage(0, wire.Message{Welcome: &c.welcome})
			w.AddMessage(0, wire.Message{Scene: &payload})
			w.AddMessage(0, wire.Message{Event: &payload})
		})
		got, _ := read(file)
		named := strings.Contains(got[0], `"room":"*`) != c.welcome.Private
		if named || strings.Contains(got[0], "SEAT") || !strings.Contains(got[1], c.want) || !strings.Contains(got[2], c.want) {
			t.Errorf("got %s; want %s", got, c.want)
		}
		if c.welcome.Token != "SEAT" || string(payload.Value) != c.value {
			t.Errorf("the client's own messages became %+v and %s", c.welcome, payload.Value)
		}
	}
}

func TestAJumpStartsAtAKeyframeWithTheMessagesBeforeIt(t *testing.T) {
	const rate = 20
	var x Index
	var offset int64
	add := func(seq int64, kind Kind, b []byte) {
		offset++
		x.Add(Place{Offset: offset}, Entry{time.Duration(seq) * time.Second / rate, kind, b})
	}
	add(0, Message, wire.Message{Welcome: &wire.Welcome{Rate: rate}}.Marshal())
	add(0, Message, wire.Message{Scene: &wire.Payload{}}.Marshal())
	add(0, Message, wire.Message{Event: &wire.Payload{Type: "rare"}}.Marshal())
	for seq := range int64(6 * wire.KeyframeEvery) {
		add(seq, Message, wire.Message{Event: &wire.Payload{Type: "frequent"}}.Marshal())
		add(seq, Datagram, (&wire.Part{Packet: uint16(seq + 1), Seq: uint16(seq), Parts: 1}).Append(nil))
	}
	start, decodeFrom := x.Before((5*wire.KeyframeEvery + 1) * time.Second / rate) // too soon after the fifth
	if start == nil || start.Seq != 3*wire.KeyframeEvery || decodeFrom != start.Offset+2*wire.KeyframeEvery {
		t.Fatalf("it starts at %+v, and decodes from %d", start, decodeFrom)
	}
	if messages := x.Messages(start); len(messages) != 2+recentEvents || messages[0] != 2 || messages[1] != 3 {
		t.Errorf("%d messages, which start with %v", len(messages), messages[:2])
	}
}

func FuzzReader(f *testing.F) {
	_, file := written(func(w *Writer) { w.AddMessage(0, wire.Message{Welcome: &wire.Welcome{Rate: 1}}) })
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		if entries, _ := read(file); len(entries)*(entryHead+entryTail) > len(file) {
			t.Errorf("%d bytes give %d entries", len(file), len(entries))
		}
	})
}
