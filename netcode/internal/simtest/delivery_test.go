package simtest

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

func TestFloodsOfEventsArriveWhole(t *testing.T) {
	for _, flood := range []struct{ ticks, each int }{{1, 1500}, {10, 250}, {1, 20_000}} {
		sent := 0
		n := start(t, onTick(func(r *room, n int) {
			for i := 0; i < flood.each && n > 300 && n <= 300+flood.ticks; i++ {
				r.Emit(news{sent})
				sent++
			}
		}))
		p := join(t, n, poorLink)
		n.Run(4 * time.Second)
		for i, event := range p.Events {
			if event != (news{i}) {
				t.Fatalf("event %d is %v", i, event)
			}
		}
		if len(p.Events) != flood.ticks*flood.each {
			t.Errorf("%d of %d arrived", len(p.Events), sent)
		}
	}
}

func TestPastTheBoundThePlayerAndTheRulesAreTold(t *testing.T) {
	const flood = 25
	var in *room
	var told []string
	n := start(t, with(func(r *room, rules *rules) {
		in = r
		rules.Back = func(*seat) { told = append(told, "back") }
		rules.Missed = func(p *seat) { told = append(told, "missed"); r.EmitTo(p, news{1}) }
	}))
	p := join(t, n, netcode.Link{})
	dropped := 0
	p.OnFrame = func(f frame) { dropped += f.EventsDropped }
	outage(t, n, p, 6*time.Second)
	in.Publish(score{7})
	for range flood {
		in.Emit(stage{strings.Repeat("x", 200_000)})
	}
	n.Run(15 * time.Second)
	arrived := len(p.Events) - 2
	if dropped == 0 || dropped+arrived != flood || p.Events[0] != (score{7}) || p.Events[arrived+1] != (news{1}) || fmt.Sprint(told) != "[back missed]" {
		t.Errorf("%d arrived and %d were dropped; the rules heard %v", arrived, dropped, told)
	}
}

func TestWithoutFramesAFloodCostsNoRareEvent(t *testing.T) {
	const seconds = 120
	n := start(t, onTick(func(r *room, n int) {
		if n > 300 && n <= 300+seconds*60 {
			r.Emit(stage{strings.Repeat("x", 1000)})
			if n%6 == 0 {
				r.Emit(news{n})
			}
		}
	}))
	p := join(t, n, netcode.Link{})
	p.FrameRate = 0
	n.Run((seconds + 2) * time.Second)
	f := p.Frame()
	rare := 0
	for _, event := range f.Events {
		if _, ok := event.Value.(news); ok {
			rare++
		}
	}
	if flood := len(f.Events) - rare; rare != seconds*10 || flood > 4200 || flood+f.EventsDropped != seconds*60 {
		t.Errorf("%d rare events, %d of the flood, and %d dropped", rare, flood, f.EventsDropped)
	}
}

func TestNaNAndInfinityInMessagesArriveAsZero(t *testing.T) {
	type inner struct{ F float32 }
	type reading struct {
		inner
		X, Y  float64
		List  []float64
		Named map[string]inner
		Maybe *[1]float64
	}
	nan, inf := math.NaN(), math.Inf(1)
	sent := reading{inner{float32(inf)}, nan, 2, []float64{1, -inf}, map[string]inner{"a": {float32(nan)}}, &[1]float64{inf}}
	want := reading{inner{}, 0, 2, []float64{1, 0}, map[string]inner{"a": {}}, &[1]float64{}}
	var command any
	n := nettest.New(t, netcode.Game[dot, keys]{Events: []any{reading{}}, Commands: []any{reading{}}}, func(r *room) rules {
		r.Publish(sent)
		return rules{Command: func(_ *seat, c any) { command = c }}
	}, nettest.Options{})
	p := n.Join(netcode.ClientOptions{})
	if err := p.Send(sent); err != nil {
		t.Fatal(err)
	}
	if n.Run(time.Second); !reflect.DeepEqual(p.Events, []any{want}) || !reflect.DeepEqual(command, want) {
		t.Errorf("the events are %+v, and the command is %+v", p.Events, command)
	}
	if sent.List[1] != -inf || sent.Maybe[0] != inf || sent.Named["a"].F == 0 {
		t.Errorf("the sender's value became %+v", sent)
	}
}

func TestFlagsOfRegionsSurviveCleaning(t *testing.T) {
	const flag, code, cancel = "\U0001F3F4", "\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074", "\U000E007F"
	for text, want := range map[string]string{
		"Ann " + flag + code + cancel + "!": "Ann " + flag + code + cancel + "!",
		"Ann" + code + cancel:               "Ann",
		flag + code:                         flag,
		flag + code + code + cancel:         flag,
		"Annabel " + flag + code + cancel:   "Annabel " + flag, // the whole flag does not fit
	} {
		if got := netcode.CleanText(text, 12); got != want {
			t.Errorf("%+q became %+q", text, got)
		}
	}
}
