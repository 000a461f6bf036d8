package simtest

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	recording "example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/nettest"
)

// unit has each kind of state.
type unit struct {
	X    float64
	Name string `net:"bytes=12"`
	Ammo int    `net:"owner"`
	Hand struct {
		Best  string  `net:"bytes=6"`
		Worth float64 `net:"scale=4"`
	} `net:"owner"`
}

type (
	unitRoom  = netcode.Room[unit, keys]
	unitRules = netcode.Rules[unit, keys]
)

var units = netcode.Game[unit, keys]{Name: "units", Events: []any{news{}}, Move: func(u *unit, k keys, _ any) {
	if u.X += float64(k.Walk); k.Fire && u.Ammo > 0 {
		u.Ammo, u.Name = u.Ammo-1, "firing"
	}
}}

func armed(name string) unit {
	u := unit{Name: name, Ammo: 500}
	u.Hand.Best, u.Hand.Worth = "A♠", 2.5
	return u
}

func TestPrivateFieldsFollowTheOwner(t *testing.T) {
	var r *unitRoom
	n := nettest.New(t, units, func(made *unitRoom) unitRules {
		r = made
		r.Spawn(armed("chest"))
		return unitRules{Join: func(p *seat) { id, _ := r.Spawn(armed(p.Name())); p.SetAvatar(id) }}
	}, nettest.Options{Server: netcode.ServerOptions{MaxSpectators: 1}})
	enter := func(options netcode.ClientOptions) *nettest.Player[unit, keys] {
		options.Link = netcode.Link{Lag: 40 * ms, Loss: 0.1}
		p := n.Join(options)
		n.Run(3 * time.Second)
		return p
	}
	ann, bob, eve := enter(netcode.ClientOptions{Name: "Ann"}), enter(netcode.ClientOptions{Name: "Bob"}), enter(netcode.ClientOptions{Spectate: true})
	want := func(p *nettest.Player[unit, keys], owned string) {
		t.Helper()
		n.Run(time.Second)
		var got []string
		for _, e := range p.Last.Entities {
			if e.State == armed(e.State.Name) {
				got = append(got, e.State.Name)
			} else if e.State != (unit{Name: e.State.Name}) {
				t.Errorf("player %d has %+v", p.Last.Player, e.State)
			}
		}
		if strings.Join(got, " ") != owned || len(p.Last.Entities) != 3 {
			t.Errorf("player %d has the private fields of %q, not %q, among %v", p.Last.Player, got, owned, p.Last.Entities)
		}
	}
	want(ann, "Ann")
	want(eve, "")
	r.SetOwner(1, r.Players()[0])
	want(ann, "chest Ann")
	want(bob, "Bob")
	r.SetOwner(1, r.Players()[1])
	want(ann, "Ann")
	want(bob, "chest Bob")
	_ = bob.Close()
	n.Run(time.Second)
	want(enter(netcode.ClientOptions{Name: "Cy"}), "Cy") // in Bob's seat

	r.SetOwner(1, r.Players()[0])
	r.Reset(nil)
	for range 3 {
		r.Spawn(armed("new"))
	}
	want(ann, "")
}

// received returns the datagrams in a recording.
func received(t *testing.T, file []byte) (datagrams [][]byte) {
	t.Helper()
	reader, err := recording.NewReader(bytes.NewReader(file))
	for err == nil {
		var entry recording.Entry
		if entry, err = reader.Next(); entry.Kind == recording.Datagram {
			datagrams = append(datagrams, bytes.Clone(entry.Bytes))
		}
	}
	if len(datagrams) < 100 {
		t.Fatalf("%d datagrams, then %v", len(datagrams), err)
	}
	return datagrams
}

// Two matches differ only in what one player owns. The other must get the same bytes in both.
func TestNoByteDependsOnAnothersPrivateFields(t *testing.T) {
	for _, budget := range []int{0, 8000} {
		play := func(secrets uint64) (files [2]bytes.Buffer) {
			dice := rand.New(rand.NewPCG(secrets, 0))
			n := nettest.New(t, units, func(r *unitRoom) unitRules {
				ticks := 0
				return unitRules{Tick: func() {
					if ticks++; ticks < 200 {
						r.Spawn(unit{Name: fmt.Sprint("unit ", ticks*ticks)})
					}
					for id, u := range r.All() {
						if id%3 == 0 {
							u.X = float64(ticks * ticks * int(id) % 997)
						}
						if r.SetOwner(id, r.Players()[0]); dice.IntN(3) == 0 {
							u.Ammo, u.Hand.Best, u.Hand.Worth = dice.Int()>>40, fmt.Sprint(dice.IntN(1e6)), dice.Float64()*100
						}
						if (ticks+int(id))%150 == 0 {
							r.Remove(id)
						}
					}
				}}
			}, nettest.Options{Server: netcode.ServerOptions{Budget: budget}})
			var players []*nettest.Player[unit, keys]
			for i := range files {
				players = append(players, n.Join(netcode.ClientOptions{Record: &files[i], Settings: netcode.Settings{Link: netcode.Link{Lag: 20 * ms}}}))
				n.Run(200 * ms)
			}
			n.Run(4 * time.Second)
			if err := errors.Join(players[1].Close(), players[0].Close()); err != nil {
				t.Fatal(err)
			}
			return files
		}
		a, b := play(1), play(2)
		for i, same := range []bool{false, true} {
			if reflect.DeepEqual(received(t, a[i].Bytes()), received(t, b[i].Bytes())) != same {
				t.Errorf("with a budget of %d, player %d got the same bytes: %v", budget, i+1, !same)
			}
		}
	}
}

func TestPrivateFieldsAndStringsArePredicted(t *testing.T) {
	n := nettest.New(t, units, func(r *unitRoom) unitRules {
		return unitRules{Join: func(p *seat) { id, _ := r.Spawn(armed("Zoë the gré♠t")); p.SetAvatar(id) }}
	}, nettest.Options{})
	p := n.Join(over(netcode.Link{Lag: 75 * ms}))
	if n.Run(2 * time.Second); p.Last.Get(1).Name != "Zoë the gr" {
		t.Errorf("the name is cut to %q", p.Last.Get(1).Name)
	}
	if allocations := testing.AllocsPerRun(20, func() { p.Frame() }); allocations > 0 {
		t.Errorf("a frame with strings allocates %v times", allocations)
	}
	p.Input.Fire = true
	if n.Run(3 * tick); p.Last.Get(1).Ammo == 500 || p.Last.Get(1).Name != "firing" {
		t.Errorf("three frames after the press: %+v", p.Last.Get(1))
	}
	if n.Run(time.Second); p.Stats().Totals.Corrections > 0 {
		t.Errorf("%+v", p.Stats().Totals)
	}
}

// snapshotBytes is what 100 orbiting entities cost in a second.
func snapshotBytes[E any](t *testing.T, place func(e *E, i int, x, y float64)) int64 {
	var all [100]*E
	n := nettest.New(t, netcode.Game[E, keys]{}, func(r *netcode.Room[E, keys]) netcode.Rules[E, keys] {
		for i := range all {
			_, all[i] = r.Spawn(*new(E))
		}
		return netcode.Rules[E, keys]{Tick: func() {
			for i, e := range all {
				x, y := orbit(i, r.Time())
				place(e, i, x, y)
			}
		}}
	}, nettest.Options{})
	p := n.Join(over(netcode.Link{Lag: 30 * ms}))
	p.FrameRate = 2
	n.Run(time.Second)
	before := p.Stats().Totals.BytesIn
	n.Run(time.Second)
	return p.Stats().Totals.BytesIn - before
}

func TestFieldsThatNeverChangeCostNothing(t *testing.T) {
	type narrow struct{ X, Y float64 }
	type wide struct {
		Before [63]float64
		X, Y   float64
		After  [63]int32
	}
	few := snapshotBytes(t, func(e *narrow, _ int, x, y float64) { e.X, e.Y = x, y })
	many := snapshotBytes(t, func(e *wide, i int, x, y float64) {
		e.X, e.Y, e.Before[i%63], e.After[i*7%63] = x, y, float64(i), int32(i)
	})
	if t.Logf("2 fields take %d B/s, and 128 take %d", few, many); many > few+few/100 {
		t.Error("the fields at rest have a cost")
	}
}

func TestEventAtAPlaceReachesThoseWhoSeeIt(t *testing.T) {
	n := startWith(t, func(r *room) rules {
		return rules{
			Visible: func(p *seat, d *dot) bool { return p.Spectator() || d.X == float64(p.ID()) },
			Command: func(_ *seat, c any) { r.EmitAt(&dot{X: float64(c.(note).N)}, news{c.(note).N}) },
		}
	}, netcode.ServerOptions{MaxSpectators: 1})
	ann, bob, eve := join(t, n, netcode.Link{}), join(t, n, netcode.Link{}), n.Join(netcode.ClientOptions{Spectate: true})
	n.Run(time.Second)
	for place := range 3 {
		_ = ann.Send(note{N: place})
	}
	n.Run(time.Second)
	if got := fmt.Sprint(ann.Events, bob.Events, eve.Events); got != "[{1}] [{2}] [{0} {1} {2}]" {
		t.Error(got)
	}
}

func TestAnyTickRatePlaysSmoothly(t *testing.T) {
	for rate, snapshots := range map[int]int{10: 10, 20: 20, 64: 64, 75: 37, 128: 64} {
		paced := game
		paced.TickRate, paced.Move = rate, func(d *dot, k keys, _ any) { d.X += float64(k.Walk) }
		var began, emitted time.Duration
		var ticks, fresh int
		var missed float64
		n := nettest.New(t, paced, func(r *room) rules {
			began = r.Time()
			return onTick(func(r *room, n int) {
				if ticks++; n == 5*rate {
					emitted = r.Time()
					r.Emit(news{})
				}
				for _, p := range r.Players() {
					if p.Fresh() && n > 4*rate {
						fresh++
						missed = max(missed, r.Get(1).X-r.Seen(p)[0].State.X)
					}
				}
			})(r)
		}, nettest.Options{Uptime: 1000 * time.Hour})
		p := join(t, n, netcode.Link{Lag: 40 * ms, Jitter: 5 * ms})
		p.Input.Walk, ticks = 1, 0
		before, heard := p.Stats().Totals, false
		p.OnFrame = func(f frame) {
			if off := f.Get(1).X - glide(f.Time-began); math.Abs(off) > 0.1 {
				t.Fatalf("at %d Hz the glider is %v off", rate, off)
			}
			heard = heard || len(f.Events) == 1 && f.Events[0].Time == emitted && f.Time-emitted < 2*tick
		}
		n.Run(5 * time.Second)
		s := p.Stats()
		if ticks != 5*rate || fresh < ticks*97/100 || s.Rate != snapshots || !heard || starvedShare(p, before) > 0 || s.Totals.Corrections > 0 {
			t.Errorf("at %d Hz: %d ticks, %d fresh inputs, %d snapshots a second, the event on time: %v, %+v", rate, ticks, fresh, s.Rate, heard, s.Totals)
		}
		if least := glide(80*ms + s.Delay); missed < least || missed > least+glide(30*ms+4*time.Second/time.Duration(rate)) {
			t.Errorf("at %d Hz Seen lies %v behind, and the link and the delay explain %v", rate, missed, least)
		}
	}
}

func TestBadStateFailsAtStartUpByName(t *testing.T) {
	type label struct {
		Text string `net:"bytes=8"`
	}
	none := netcode.ServerOptions{}
	for want, err := range map[string]error{
		"Game.TickRate is 9; it must be from 10 to 128": serve(netcode.Game[dot, keys]{TickRate: 9}, none),
		"Game.TickRate is 129":                          serve(netcode.Game[dot, keys]{TickRate: 129}, none),
		"Rate is 21; it must be from 1 to 20":           serve(netcode.Game[dot, keys]{TickRate: 20}, netcode.ServerOptions{Rate: 21}),
		"Rate is 128; it must be from 1 to 64":          serve(netcode.Game[dot, keys]{TickRate: 128}, netcode.ServerOptions{Rate: 128}),
		"field Text: string cannot be sent in an input": serve(netcode.Game[dot, label]{}, none),
		"field Keys[30]: at most 30":                    serve(netcode.Game[dot, struct{ Keys [31]bool }]{}, none),
		"field Names[64].Text: at most 128":             entity[struct{ Names [65]label }](),
		"field S: bytes is a whole number from 1 to 64": entity[struct {
			S string `net:"bytes=65"`
		}](),
		"field S: a string has no blend": entity[struct {
			S string `net:"bytes=4,linear"`
		}](),
		"field N: bytes is for strings": entity[struct {
			N int `net:"bytes=4"`
		}](),
		"field N: owner is for an entity's fields": serve(netcode.Game[dot, struct {
			N int `net:"owner"`
		}]{}, none),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

// The fixture is an earlier recording of the same match. It must open for good.
func TestRecordingCarriesAllOfTheState(t *testing.T) {
	type piece struct {
		Unit  unit
		Spare [100]int16
	}
	pieces := netcode.Game[piece, keys]{Name: "pieces", TickRate: 20}
	want := piece{Unit: armed("Ann"), Spare: [100]int16{99: -7}}
	n := nettest.New(t, pieces, func(r *netcode.Room[piece, keys]) netcode.Rules[piece, keys] {
		r.Spawn(want)
		_, clock := r.Spawn(piece{})
		return netcode.Rules[piece, keys]{
			Join: func(p *seat) { r.SetOwner(1, p) },
			Tick: func() { clock.Unit.X, clock.Unit.Ammo = r.Time().Seconds(), 9 },
		}
	}, nettest.Options{})
	var fresh bytes.Buffer
	p := n.Join(netcode.ClientOptions{Record: &fresh})
	if n.Run(2 * time.Second); p.Close() != nil {
		t.Fatal(p.RecordErr())
	}
	fixture, err := os.ReadFile("testdata/state.rec")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range [][]byte{fresh.Bytes(), fixture} {
		replay, err := netcode.NewReplay(pieces, bytes.NewReader(file), netcode.Settings{})
		if err != nil || replay.Seek(1500*ms) != nil {
			t.Fatal(err)
		}
		f := replay.Client().Frame()
		if len(f.Entities) != 2 || *f.Get(1) != want || f.Get(2).Unit.Ammo != 0 || math.Abs(f.Get(2).Unit.X-f.Time.Seconds()) > 0.01 {
			t.Errorf("at %v: %v", f.Time, f.Entities)
		}
	}
}
