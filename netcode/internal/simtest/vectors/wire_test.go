package vectors

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

func TestVectorsOfMessages(t *testing.T) {
	input, err := schema.OfInput[stick]()
	if err != nil {
		t.Fatal(err)
	}
	fields, err := json.Marshal(input.Fields)
	if err != nil {
		t.Fatal(err)
	}
	welcome := `{"welcome":{"player":2,"rate":10,"token":"SEAT","events":[{"name":"bell","members":[{"name":"N"}]}],"input":` + string(fields) + `}}`
	field := `{"name":"X","blend":"linear","scale":1}`
	entity := func(fields string) string { return `{"welcome":{"rate":1,"entity":[` + fields + `]}}` }
	const closed, wait = "closed", "wait"
	scripts := [][]string{{closed}, {wait}, {welcome, closed}, {welcome, welcome}, {welcome, closed, wait},
		{`{"bye":{"code":"timeout","text":"try again"}}`, wait},
		{welcome, "+3\ns1 ", "+\n[1]"}, {welcome, "+3\ns1 ", "+\n[12]"},
	}
	for _, first := range []string{
		``, `{`, `[]`, `7`, `null`, `{}`, "+\ne1 [1]", `{"welcome":7}`, `{"welcome":[]}`, `{"welcome":{}}`,
		`{"welcome":{"rate":61}}`, `{"welcome":{"rate":1.5}}`, `{"welcome":{"rate":"60"}}`,
		`{"welcome":{"rate":60,"tick":-1}}`, `{"welcome":{"rate":60,"seq":137438953472}}`,
		`{"welcome":{"rate":60,"position":-1}}`, `{"welcome":{"rate":60,"events":[{"item":{"members":7}}]}}`,
		`{"bye":{"code":"timeout","text":"try again"}}`,
		entity(`{"blend":"linear"}`), entity(`{"blend":"cubic","scale":1}`), entity(`null`),
		entity(strings.Repeat(field+",", wire.MaxEntityFields) + field),
		`{"bye":{"code":"busy","text":"later"}}`, `{"bye":{"code":"new"}}`, `{"bye":{"code":7}}`,
		`{"bye":{"code":"full","text":" a\u001b[2J\n\u202eb "}}`,
		`{"bye":{"code":"kicked","text":"` + strings.Repeat("é", wire.MaxReason+1) + `"}}`,
	} {
		scripts = append(scripts, []string{first})
	}
	for _, second := range []string{
		`{}`, `{"novelty":1}`, `{"bye":null}`,
		"+", "+\n", "+x\ns0", "+9999999\ns", "+3\ns1 ", "+\ns0\n", "+\ng1\ns0", "+\nz1 {", "+\nE1 [1]", "+\nt", "+\nt+1", "+\nt-1",
		"+\nt9007199254740992", "+\ne1,2,3,4 [1]", "+\ne1", "+\ne1 [", "+\ne1 [1,2]", "+\ne2 [1]", "+\ne-1 [1]", "+\nm-1", "+\nc5",
		"+\na1,9 [1]", "+\nr0,9 \"no\"", "+\nt3\ne1 [1]\nm2\nx1 {\"N\":2}\np1 [3]\n!",
		`{"bye":{"code":"busy"}}`, `{"bye":{"code":"timeout"}}`, `{"bye":{"code":"shutdown","text":"the host left"}}`,
	} {
		scripts = append(scripts, []string{welcome, second})
	}

	var rows []any
	for _, script := range scripts {
		world := &clock.Fake{}
		var to link.Receiver
		name := []rune(strings.ReplaceAll(strings.Join(script, ", "), welcome, "a welcome"))
		p := newTap(t, string(name[:min(len(name), 70)]), chips, world, func(*link.Simulator, clock.Clock) link.Dialer {
			return func(r link.Receiver) link.Link { to = r; return link.Nowhere{} }
		})
		world.Advance(0)
		for _, line := range script {
			switch line {
			case closed:
				to.Closed(nil)
			case wait:
				for range 9 {
					p.Freeze(5 * time.Second)
					world.Advance(5 * time.Second)
				}
			default:
				to.Message([]byte(line))
			}
		}
		p.frame()
		rows = append(rows, p.rows...)
	}
	checkVectors(t, "messages", rows)
}

func noise(dice *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(dice.Uint32())
	}
	return b
}

// anySize is as likely to have one number of bits as another.
func anySize(dice *rand.Rand) int32 {
	return [...]int32{0, math.MinInt32, math.MaxInt32, int32(dice.Uint32()) >> dice.IntN(32)}[min(dice.IntN(12), 3)]
}

func TestVectorsOfParts(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 0))
	datagrams := [][]byte{{}, noise(dice, wire.PartSize-1)}
	for _, size := range []int{wire.MaxDatagram, wire.MaxDatagram + 1} {
		datagrams = append(datagrams, append((&wire.Part{Parts: 1}).Append(nil), make([]byte, size-wire.PartSize)...))
	}
	for count := range uint16(2) {
		datagrams = append(datagrams, (&wire.Part{Parts: 1, First: wire.MaxEntities - 1, Count: 1 + count}).Append(nil))
	}
	for range 30 {
		b := noise(dice, wire.PartSize+dice.IntN(3))
		b[22], b[24] = b[22]&0b1101_1111, b[24]%40 // so that most cover slots that can exist
		datagrams = append(datagrams, b)
	}
	var rows []any
	for _, b := range datagrams {
		var header map[string]any
		if p, body, err := wire.ParsePart(b); err == nil {
			header = map[string]any{
				"packet": p.Packet, "seq": p.Seq, "tick": p.Tick, "epoch": p.Epoch, "index": p.Index, "parts": p.Parts,
				"skipped": p.Skipped, "thinned": p.Thinned, "period": p.Period, "late": p.Late, "tickCost": p.TickCost, "roundTrip": p.RoundTrip,
				"avatar": p.Avatar, "applied": p.Applied, "queued": p.Queued, "spare": p.Spare,
				"first": p.First, "count": p.Count, "body": len(body),
			}
		}
		rows = append(rows, []any{b, header})
	}
	checkVectors(t, "parts", rows)
}

func TestVectorsOfReports(t *testing.T) {
	dice := rand.New(rand.NewPCG(2, 0))
	var rows []any
	for n := range 16 {
		width, count := wire.InputFields+n%4, n%5
		if n == 15 {
			width, count = wire.InputFields+wire.MaxFields, 16 // more than fit
		}
		r := wire.InputPacket{
			Ack: uint16(dice.Uint32()), AckBits: dice.Uint32(), First: uint16(dice.Uint32()),
			Held: time.Duration(dice.IntN(300e6)),
		}
		inputs := [][]int32{}
		for range count {
			for range width {
				r.Inputs = append(r.Inputs, anySize(dice))
			}
			inputs = append(inputs, slices.Clone(r.Inputs[len(r.Inputs)-width:]))
		}
		rows = append(rows, []any{r.Append(nil, width), map[string]any{
			"ack": r.Ack, "ackBits": r.AckBits, "held": r.Held, "first": r.First, "inputs": inputs,
		}})
	}
	head := string((&wire.InputPacket{}).Append(nil, wire.InputFields))
	for _, bad := range []string{head[1:], head + "\x01", head + "\x04\x00", head + "\x80", head + strings.Repeat("\x00", wire.MaxInputs+1)} {
		if new(wire.InputPacket).Parse([]byte(bad), wire.InputFields) == nil {
			t.Errorf("the report %x is accepted", bad)
		}
		rows = append(rows, []any{[]byte(bad), nil})
	}
	checkVectors(t, "reports", rows)
}

// TestVectorsOfBodies has values of every size, and bodies that are cut short or noise.
func TestVectorsOfBodies(t *testing.T) {
	const slots = 5
	dice := rand.New(rand.NewPCG(3, 0))
	fields := []wire.Field{{Blend: wire.Linear}, {Blend: wire.Hold}, {Blend: wire.Angle}, {Blend: wire.Linear}}
	sent, got := snapshot.NewHistory(len(fields)), snapshot.NewHistory(len(fields))
	encoder, decoder := snapshot.NewCodec(fields, sent), snapshot.NewCodec(fields, got)
	rows, tick := []any{fields}, int64(0)
	for seq := range int64(200) {
		tick += 1 + 400*int64(dice.IntN(8)/7)
		s := sent.Begin(seq, tick, 0)
		s.Grow(slots)
		var e snapshot.Encoding
		for slot := range slots {
			copy(s.Put(slot), []int32{1 + int32(dice.IntN(6)/5), anySize(dice), anySize(dice) % 2, dice.Int32N(wire.AngleSteps), dice.Int32N(20)})
			var confirmed snapshot.Marks
			for old := range seq - seq/100*80 { // from 100 on, only landmarks
				if row := got.At(old).Row(slot); row != nil && slices.Equal(row, sent.At(old).Row(slot)) && dice.IntN(3) <= int(seq/100) {
					confirmed |= snapshot.Mark(old, seq)
				}
			}
			e.Spans = e.Spans.Extend(slot+1, [...]snapshot.Plan{snapshot.Skip, snapshot.Absent, snapshot.Against(confirmed, false)}[min(dice.IntN(8), 2)])
		}
		encoder.Encode(&e, s)
		switch seq % 10 {
		case 6:
			e.Bytes = []byte{92, 253} // a whole row that runs on past the end
		case 7:
			e.Bytes = e.Bytes[:len(e.Bytes)/2]
		case 8, 9:
			e.Bytes = noise(dice, dice.IntN(40))
		}
		into := got.Begin(seq, tick, 0)
		whole := decoder.Decode(into, 0, slots, e.Bytes) == nil
		var decoded [slots][]int32
		for slot := range decoded {
			decoded[slot] = slices.Clone(into.Row(slot))
		}
		rows = append(rows, []any{seq, tick, e.Bytes, whole, decoded})
	}
	checkVectors(t, "bodies", rows)
}
