package stream

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"example.com/hindsight/netcode/internal/wire"
)

type (
	chat  struct{ Text string }
	score struct{ Points int }
	spark struct {
		Kind     string  `json:"kind"`
		X        float64 `json:"x"`
		Player   int     `json:"player,omitempty"`
		Strength float64 `json:"strength,omitempty"`
	}
	tree struct {
		chat
		Leaves []tree           `json:"leaves,omitempty"`
		Rows   [][]score        `json:"rows"`
		ByName map[string]score `json:"a<b"`
		Best   *score           `json:",omitempty"`
		Nil    *[]int           `json:",omitempty"`
		When   time.Time        `json:",omitzero"`
		Raw    json.RawMessage  `json:",omitempty"`
		Count  int64            `json:",string"`
	}
)

var catalog = NewCatalog([]any{chat{}, score{}, spark{}, tree{}})

func payload(value any) wire.Payload {
	b, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return wire.Payload{Type: reflect.TypeOf(value).Name(), Value: b}
}

// seat is a Sender and the Receiver of its connection.
type seat struct {
	Sender
	t        *testing.T
	source   *Source
	receiver *Receiver
}

func newSeat(t *testing.T) *seat {
	s := &seat{t: t, source: NewSource(catalog, 100)}
	s.connect(nil)
	s.drain()
	return s
}

func (s *seat) connect(asked *int64) (position int64) {
	s.receiver = NewReceiver(&wire.Welcome{Events: catalog, Tick: s.source.Tick})
	position, _ = s.Connect(asked, s.source.Tick, s.source.State())
	return position
}

func (s *seat) emit(value any)    { s.Send(s.source.Event(payload(value), 0)) }
func (s *seat) publish(value any) { s.Send(s.source.Publish(payload(value).Type, payload(value))) }

// pull reads one chunk.
func (s *seat) pull(most int) (items []Item) {
	s.t.Helper()
	chunk := s.Pull(nil, most)
	if len(chunk) > most || !utf8.Valid(chunk) {
		s.t.Fatalf("for %d bytes the chunk is %q", most, chunk)
	}
	if len(chunk) > 0 {
		if err := s.receiver.Read(chunk, func(item Item) error { items = append(items, item); return nil }); err != nil {
			s.t.Fatalf("%q: %v", chunk, err)
		}
	}
	return items
}

// drain reads all that waits, and returns each item as its kind and its value or number.
func (s *seat) drain() (got []string) {
	s.t.Helper()
	for bytes, _ := s.Waiting(); bytes > 0; bytes, _ = s.Waiting() {
		for _, item := range s.pull(1000) {
			if item.Kind == Missed || item.Kind == Ran {
				item.Value = fmt.Append(nil, item.Number)
			}
			got = append(got, fmt.Sprintf("%c%s", item.Kind, item.Value))
		}
	}
	return got
}

func (s *seat) expect(want string) {
	s.t.Helper()
	if got := strings.Join(s.drain(), " "); got != want {
		s.t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEventsOfATickShareAChunkAndCarryNoNames(t *testing.T) {
	s := newSeat(t)
	s.source.Tick += 2
	s.emit(spark{Kind: "hit", X: 12.5})
	s.emit(spark{Kind: "hit", X: 7, Strength: 0.5})
	if got, want := string(s.Pull(nil, 1000)), "+\nt2\ne3 [\"hit\",12.5]\ne3 [\"hit\",7,null,0.5]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAValueArrivesAsItsOwnJSON(t *testing.T) {
	s := newSeat(t)
	for _, value := range []any{
		chat{"a\",]}\\\n\":é€🂡"}, spark{}, tree{}, tree{Nil: new([]int)},
		tree{
			chat: chat{"root"}, Leaves: []tree{{Count: 3}}, Rows: [][]score{nil, {}, {{1}, {2}}}, ByName: map[string]score{"x": {4}},
			Best: &score{5}, When: time.Unix(9, 0).UTC(), Raw: []byte(`[{"a":[1]}]`),
		},
	} {
		s.emit(value)
		s.expect("e" + string(payload(value).Value))
	}
}

func TestANewerValueReplacesOneThatWaits(t *testing.T) {
	s := newSeat(t)
	s.publish(score{1})
	s.publish(chat{"topic"})
	s.publish(score{2})
	s.expect(`p{"Points":2} p{"Text":"topic"}`) // it keeps its turn

	s.publish(score{3})
	s.emit(chat{"goal"})
	s.publish(score{4})
	s.expect(`e{"Text":"goal"} p{"Points":4}`) // but does not overtake an event

	s.publish(score{5})
	s.Send(s.source.Reset(1, payload(chat{"map"})))
	s.publish(score{0})
	s.expect(`s{"Text":"map"} p{"Points":0}`) // or a scene
}

func TestAConnectionStartsWithTheSceneAndGetsOnlyCurrentValues(t *testing.T) {
	s := newSeat(t)
	s.Disconnect()
	s.publish(chat{"of the old scene"})
	s.emit(chat{"first"})
	s.Send(s.source.Reset(1, payload(chat{"map"})))
	s.publish(score{1})
	s.Send(s.source.Event(payload(spark{}), 60))
	s.publish(score{2})
	s.emit(chat{"last"})
	s.connect(nil)
	if _, setup := s.Waiting(); !setup {
		t.Error("no set-up is said to wait")
	}
	s.expect(`s{"Text":"map"} e{"Text":"first"} p{"Points":2} e{"Text":"last"}`)
}

func TestPerishableEventsGoLastAndExpire(t *testing.T) {
	s := newSeat(t)
	s.Send(s.source.Event(payload(score{1}), 5))
	s.Send(s.source.Event(payload(score{2}), 6))
	s.emit(chat{"hi"})
	s.Expire(s.source.Tick + 6)
	s.expect(`e{"Text":"hi"} x{"Points":2}`)

	for range maxPerishable {
		s.Send(s.source.Event(payload(score{}), 5))
	}
	if bytes, _ := s.Waiting(); bytes > maxPerishable || s.TakeMissed() {
		t.Errorf("%d bytes wait, or the rules would be told", bytes)
	}
}

func TestPastTheBoundTheGapIsCounted(t *testing.T) {
	const sent = 50
	s := newSeat(t)
	s.Disconnect()
	for range sent {
		s.emit(chat{strings.Repeat("x", 100_000)})
	}
	s.connect(nil)
	got := s.drain()
	if want := fmt.Sprint("m", sent-(len(got)-2)); got[0] != want || len(got) < 20 || !s.TakeMissed() || s.TakeMissed() {
		t.Errorf("%d lines start with %.20s, want %s, and the rules told once", len(got), got[0], want)
	}
}

func TestForgettingWhatWasSentLosesNothing(t *testing.T) {
	s := newSeat(t)
	for range 100 { // to a client that acknowledges none
		s.emit(chat{strings.Repeat("x", 100_000)})
		if got := s.drain(); len(got) != 1 || s.TakeMissed() || s.kept.cost() > maxKept {
			t.Fatalf("%d lines, and %d bytes are kept", len(got), s.kept.cost())
		}
	}
}

func TestAClientCannotClaimWhatWasNeverSent(t *testing.T) {
	s := newSeat(t)
	s.emit(score{1})
	s.Ack(1<<50, false)
	s.Ack(-1, false)
	s.expect(`e{"Points":1}`)
	if far, negative := s.connect(new(int64(1<<50))), s.connect(new(int64(-7))); far != 1 || negative != 0 {
		t.Errorf("the positions are %d and %d", far, negative)
	}
}

func TestEventsArriveOnceAndInOrderWhereverConnectionsBreak(t *testing.T) {
	for seed := range uint64(50) {
		dice, s := rand.New(rand.NewPCG(seed, 0)), newSeat(t)
		var sent, got []string
		var published, current string
		take := func(items []Item) {
			for _, item := range items {
				switch item.Kind {
				case Event:
					got = append(got, fmt.Sprint(item.Tick, item.Epoch, string(item.Value)))
				case Published:
					current = string(item.Value)
				}
			}
		}
		for i := range 400 {
			s.source.Tick += int64(dice.IntN(2))
			switch roll := dice.IntN(20); {
			case roll < 8:
				event := chat{fmt.Sprint(i, strings.Repeat("é🂡", dice.IntN(1+dice.IntN(80))))}
				s.emit(event)
				sent = append(sent, fmt.Sprint(s.source.Tick, s.source.epoch, string(payload(event).Value)))
			case roll < 11:
				if roll == 8 {
					s.Send(s.source.Reset(s.source.epoch+100, wire.Payload{}))
				}
				s.publish(score{i})
				published = string(payload(score{i}).Value)
			case roll < 18:
				take(s.pull(minChunk + dice.IntN(400)))
			case roll < 19:
				s.Ack(int64(dice.IntN(len(got)+1)), false)
			default:
				s.Pull(nil, 300) // lost with the link
				s.Disconnect()
				s.connect(new(int64(len(got))))
			}
		}
		for bytes, _ := s.Waiting(); bytes > 0; bytes, _ = s.Waiting() {
			take(s.pull(minChunk))
		}
		if !slices.Equal(got, sent) || current != published || s.TakeMissed() {
			t.Fatalf("seed %d: %d of %d events, and the value %s for %s", seed, len(got), len(sent), current, published)
		}
	}
}

func TestAShapeCannotInflateAValuePastTheLimit(t *testing.T) {
	item := wire.Shape{Members: []wire.Shape{{Name: strings.Repeat("n", 100_000)}}}
	r := NewReceiver(&wire.Welcome{Events: Catalog{{Name: "bomb", Item: &item}}})
	err := r.Read([]byte("+\ne1 ["+strings.Repeat("[0],", 50_000)+"[0]]"), func(Item) error { return nil })
	if !errors.Is(err, wire.ErrMalformed) {
		t.Error(err)
	}
}

func FuzzReceiver(f *testing.F) {
	f.Add("+\nt2\ng1\ne3,-4,9 [\"hit\",12.5,null, 1]\nc4\nm2\nr0,1 \"no\"\nz1|+3\ns1 [\"a|+\nb\"]")
	f.Add("+\np4 [\"\",[{}],[[[1]],null],{\"a\":[]}]\na0,3")
	f.Fuzz(func(t *testing.T, chunks string) {
		r := NewReceiver(&wire.Welcome{Events: catalog})
		for chunk := range strings.SplitSeq(chunks, "|") {
			err := r.Read([]byte(chunk), func(item Item) error {
				if len(item.Value) > 0 && !json.Valid(item.Value) || !wire.ValidTick(item.Tick) {
					t.Errorf("%+v", item)
				}
				return nil
			})
			if share := r.Loading(); share < 0 || share >= 1 {
				t.Errorf("loading is %v", share)
			}
			if err != nil {
				return
			}
		}
	})
}

func BenchmarkAnEventFor64Seats(b *testing.B) {
	source, seats := NewSource(catalog, 0), make([]Sender, 64)
	for i := range seats {
		seats[i].Connect(nil, 0, source.State())
	}
	var chunk []byte
	for b.Loop() {
		source.Tick++
		m := source.Event(payload(spark{"ripple", 412, 17, 0.35}), 0)
		for i := range seats {
			seats[i].Send(m)
			chunk = seats[i].Pull(chunk[:0], 1000)
			seats[i].Ack(source.Tick, false)
		}
	}
	b.ReportMetric(float64(len(chunk)), "bytes/chunk")
}
