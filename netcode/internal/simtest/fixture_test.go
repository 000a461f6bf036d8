package simtest

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

const (
	ms   = time.Millisecond
	tick = time.Second / netcode.TickRate
)

// The tests' game: dots that the rules place, and an avatar that walks right.
type (
	dot struct {
		X, Y float64 `net:"scale=16"`
		Turn float64 `net:"angle"`
		Tag  int32
	}
	keys struct {
		Walk int8 `net:"min=-1,max=1"`
		Fire bool
	}
	news  struct{ N int }
	score struct{ Points int }
	stage struct{ Name string }
	note  struct {
		N    int
		Text string
	}

	room    = netcode.Room[dot, keys]
	rules   = netcode.Rules[dot, keys]
	seat    = netcode.Player[keys]
	frame   = netcode.Frame[dot]
	network = nettest.Network[dot, keys]
	player  = nettest.Player[dot, keys]
)

const walkSpeed = 120 // px/s

var game = netcode.Game[dot, keys]{
	Name:     "dots",
	Events:   []any{news{}, score{}, stage{}},
	Commands: []any{note{}},
	Move:     func(d *dot, k keys, _ any) { d.X += float64(k.Walk) * walkSpeed / netcode.TickRate },
}

// glider has entity 1 at glide(time), and gives each player an avatar.
func glider(r *room) rules {
	start := r.Time()
	_, d := r.Spawn(dot{})
	return rules{
		Tick: func() { d.X = glide(r.Time() - start) },
		Join: func(p *seat) {
			id, _ := r.Spawn(dot{Tag: int32(p.ID())})
			p.SetAvatar(id)
		},
	}
}

const glideSpeed = 120 // px/s

func glide(t time.Duration) float64 { return glideSpeed * t.Seconds() }

// with returns glider's rules, changed by amend.
func with(amend func(r *room, rules *rules)) func(*room) rules {
	return func(r *room) rules {
		made := glider(r)
		amend(r, &made)
		return made
	}
}

// onTick returns glider's rules with more to do in each tick; n counts from 1.
func onTick(more func(r *room, n int)) func(*room) rules {
	return with(func(r *room, rules *rules) {
		n, glide := 0, rules.Tick
		rules.Tick = func() { n++; glide(); more(r, n) }
	})
}

// crowd is n dots on curves of their own, whose places are a function of time.
func crowd(n int) func(*room) rules {
	return func(r *room) rules {
		for i := range n {
			r.Spawn(dot{Tag: int32(i)})
		}
		return rules{Tick: func() {
			for _, d := range r.All() {
				d.X, d.Y = orbit(int(d.Tag), r.Time())
			}
		}}
	}
}

func orbit(i int, t time.Duration) (x, y float64) {
	sin, cos := math.Sincos(float64(i) + t.Seconds()*(0.5+float64(i%7)/7))
	return 300 + 100*cos, 200 + 100*sin
}

func start(t testing.TB, rules func(*room) rules) *network {
	t.Helper()
	return startWith(t, rules, netcode.ServerOptions{})
}

func startWith(t testing.TB, rules func(*room) rules, options netcode.ServerOptions) *network {
	t.Helper()
	return nettest.New(t, game, rules, nettest.Options{Server: options, Seed: 1})
}

func over(link netcode.Link) netcode.ClientOptions {
	return netcode.ClientOptions{Settings: netcode.Settings{Link: link}}
}

// join adds a player, and waits until the picture has settled.
func join(t testing.TB, n *network, link netcode.Link) *player {
	t.Helper()
	p := n.Join(over(link))
	n.Run(4 * time.Second)
	if p.Last.State != netcode.Playing {
		t.Fatalf("the player is in state %v, with error %v", p.Last.State, p.Err())
	}
	return p
}

func tune(t testing.TB, p *player, change func(*netcode.Settings)) {
	t.Helper()
	settings := p.Settings()
	change(&settings)
	if err := p.Tune(settings); err != nil {
		t.Fatal(err)
	}
}

func setLink(t testing.TB, p *player, link netcode.Link) {
	t.Helper()
	tune(t, p, func(s *netcode.Settings) { s.Link = link })
}

// outage cuts a player's link for d.
func outage(t testing.TB, n *network, p *player, d time.Duration) {
	t.Helper()
	was := p.Settings().Link
	setLink(t, p, netcode.Link{Lag: was.Lag, Loss: 1})
	n.Run(d)
	setLink(t, p, was)
}

func find(f frame, id netcode.ID) (dot, bool) {
	if d := f.Get(id); d != nil {
		return *d, true
	}
	return dot{}, false
}

// steps records by how much an entity's X moves in each of p's frames from now on.
func steps(p *player, id netcode.ID) *[]float64 {
	var moves []float64
	last, _ := find(p.Last, id)
	p.OnFrame = func(f frame) {
		d, _ := find(f, id)
		moves, last = append(moves, d.X-last.X), d
	}
	return &moves
}

// neverBackwards fails the test if p's render time ever falls.
func neverBackwards(t *testing.T, p *player) {
	last := p.Last.Time
	p.OnFrame = func(f frame) {
		if f.Time < last {
			t.Fatalf("the render time went back from %v to %v", last, f.Time)
		}
		last = f.Time
	}
}

func starvedShare(p *player, since netcode.Totals) float64 {
	now := p.Stats().Totals
	return float64(now.StarvedFrames-since.StarvedFrames) / float64(now.Frames-since.Frames)
}

func wantBehind(t *testing.T, n *network, p *player, want time.Duration) {
	t.Helper()
	if got := n.Now() - p.Frame().Time; (got - want).Abs() > 10*ms {
		t.Errorf("the picture is %v behind the host; want %v ± 10 ms", got, want)
	}
}

// long skips a test under -short: the race detector is slow on minutes of simulated
// time, and finds nothing on their one goroutine.
func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs for a long time")
	}
}
