package simtest

import (
	"math"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

func serve[E, I any](g netcode.Game[E, I], options netcode.ServerOptions) error {
	_, err := netcode.NewServer(g, func(*netcode.Room[E, I]) netcode.Rules[E, I] { return netcode.Rules[E, I]{} }, options)
	return err
}

func entity[E any]() error { return serve(netcode.Game[E, keys]{}, netcode.ServerOptions{}) }

func TestWhatCannotBeCarriedFailsAtStartUpByName(t *testing.T) {
	type withChannel struct{ Inner []struct{ Wake chan int } }
	events := func(values ...any) error {
		return serve(netcode.Game[dot, keys]{Events: values}, netcode.ServerOptions{})
	}
	for want, err := range map[string]error{
		"field Label: string cannot be sent": entity[struct{ Label string }](),
		"field Body.Path: []int cannot":      entity[struct{ Body struct{ Path []int } }](),
		"field Colour: uint32 cannot":        entity[struct{ Colour uint32 }](),
		"field Born: time.Time has nothing":  entity[struct{ Born time.Time }](),
		"field Cells[128]: at most 128":      entity[struct{ Cells [129]uint8 }](),
		"field x: only exported":             entity[struct{ x, y int }](),
		"did you mean 50*time.Millisecond":   serve(game, netcode.ServerOptions{Link: netcode.Link{Lag: 50}}),
		"must be a struct":                   entity[*dot](),
		`field X: the net tag has no option "lerp"`: entity[struct {
			X float64 `net:"lerp"`
		}](),
		"field A: an angle is a float": entity[struct {
			A int `net:"angle"`
		}](),
		"field X: no value lies between": entity[struct {
			X float64 `net:"min=2,max=1"`
		}](),
		"its Origin must be sent": entity[struct {
			netcode.Origin `net:"-"`
			X              int
		}](),
		"field withChannel.Inner.Wake":  events(withChannel{}),
		"is not a named struct":         events(&news{}),
		"have the same name":            events(news{}, news{}),
		"ServerOptions.Rate is 61":      serve(game, netcode.ServerOptions{Rate: 61}),
		"Link.Loss is 10; it must be":   serve(game, netcode.ServerOptions{Link: netcode.Link{Loss: 10}}),
		"Link.Loss is NaN; it must be ": serve(game, netcode.ServerOptions{Link: netcode.Link{Loss: math.NaN()}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestEveryKindOfFieldTravels(t *testing.T) {
	type vec struct{ X, Y float32 }
	type thing struct {
		vec
		At            vec `net:"scale=2"`
		On            bool
		I8            int8
		U8            [2]uint8
		I16           int16
		U16           uint16
		I32           int32
		Big           int
		Fuel          float64 `net:"min=0,max=1"`
		NaN, Infinite float64
		Turn          float64 `net:"angle"`
		Secret        string  `net:"-"`
		private       int
	}
	sent := thing{
		vec{1.5, -2}, vec{0.3, 7}, true, -128, [2]uint8{1, 255}, -300, 65535, math.MinInt32, math.MaxInt,
		7, math.NaN(), math.Inf(-1), -math.Pi / 2, "mine", 1,
	}
	want := thing{
		vec{1.5, -2}, vec{0.5, 7}, true, -128, [2]uint8{1, 255}, -300, 65535, math.MinInt32, math.MaxInt32,
		1, 0, math.MinInt32 / 256, 1.5 * math.Pi, "", 0,
	}
	n := nettest.New(t, netcode.Game[thing, struct{}]{}, func(r *netcode.Room[thing, struct{}]) netcode.Rules[thing, struct{}] {
		r.Spawn(sent)
		return netcode.Rules[thing, struct{}]{}
	}, nettest.Options{})
	p := n.Join(netcode.ClientOptions{})
	n.Run(time.Second)
	got := p.Last.Entities[0].State
	if math.Abs(got.Turn-want.Turn) < 1e-9 {
		got.Turn = want.Turn
	}
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAddressesWorkAsTypedAndPasted(t *testing.T) {
	for text, want := range map[string]string{
		"127.0.0.1":                         "127.0.0.1:7777",
		" Example.COM:9000\r\n":             "example.com:9000",
		"\ufeff\"192.0.2.1:80\",":           "192.0.2.1:80",
		"::1":                               "[::1]:7777",
		"[::1]":                             "[::1]:7777",
		"[fe80::1%Eth0]:5":                  "[fe80::1%Eth0]:5",
		":9000":                             "localhost:9000",
		"0.0.0.0:7777":                      "localhost:7777",
		"my-join.example":                   "my-join.example:7777",
		"udp://example.com":                 "example.com:7777",
		"http://192.0.2.1:7777/":            "ws://192.0.2.1:7777/ws",
		"HTTPS://example.com/game?name=A#x": "wss://example.com/game/ws?name=A",
		"<https://example.com/index.html>.": "wss://example.com/ws",
		"http://example.com/?lag=5&room=2":  "ws://example.com/ws?lag=5&room=2",
		"127.0.0.1:7777/?room=2":            "127.0.0.1:7777/?room=2",
		"http://example.com/?room=1#room=2&watch=1": "ws://example.com/ws?room=2&watch=1",
		"example.com?room=2":                        "example.com:7777/?room=2",
		"udp://example.com/?room=2":                 "example.com:7777/?room=2",
		"http://example.com/ws":                     "ws://example.com/ws",
		"ws://example.com:7777":                     "ws://example.com:7777/ws",
		"wss://example.com/own/path":                "wss://example.com/own/path",

		"":                       "error: empty",
		"7777":                   "error: not a host name",
		"192.0.2":                "error: not a host name",
		"two words":              "error: not a host name",
		"example.com:http":       "error: port",
		"example.com:65536":      "error: port",
		"http://example.com:0":   "error: port",
		"ftp://example.com":      "error: must start with",
		"http://":                "error: not a whole URL",
		"example.com:7777:extra": "error: not a host name",
	} {
		got, err := netcode.ParseAddress(text)
		if why, bad := strings.CutPrefix(want, "error: "); bad && (err == nil || !strings.Contains(err.Error(), why)) || !bad && got != want {
			t.Errorf("%q gave %q, %v; want %s", text, got, err, want)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"example.com", "[::1]:5", "game -join https://example.com/a/?b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := netcode.ParseAddress(text); (err == nil) == (address == "") {
			t.Errorf("%q gave %q, %v", text, address, err)
		}
		if clean := netcode.CleanText(text, 10); len([]rune(clean)) > 10 || netcode.CleanText(clean, 10) != clean {
			t.Errorf("%q is cleaned to %q", text, clean)
		}
	})
}
