package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

type (
	picture = netcode.Frame[Thing]
	tester  = nettest.Player[Thing, Controls]
)

// farLink has a round trip of 150 ms, and loses 5% of the packets each way.
var farLink = netcode.Link{Lag: 75 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.05}

// duel is a match without bots between two players on farLink. Between runs, a test may
// rearrange the room.
type duel struct {
	*nettest.Network[Thing, Controls]
	room      *room
	me, foe   *tester
	recording bytes.Buffer // all that reaches me
	afterTick func()

	myTank, foeTank, ball netcode.ID
}

func newDuel(t *testing.T, seed uint64) *duel {
	d := &duel{afterTick: func() {}, ball: 1}
	d.Network = nettest.New(t, arena, func(r *room) netcode.Rules[Thing, Controls] {
		match := rules(0)(r)
		tick := match.Tick
		d.room, match.Tick = r, func() { tick(); d.afterTick() }
		return match
	}, nettest.Options{Seed: seed, Server: netcode.ServerOptions{MaxPlayers: seats}})
	options := netcode.ClientOptions{Settings: netcode.Settings{Link: farLink}, Record: &d.recording}
	d.me = d.Join(options)
	d.Run(2 * time.Second)
	options.Record = nil
	d.foe = d.Join(options)
	d.Run(3 * time.Second)
	d.myTank, d.foeTank = d.me.Last.Own, d.foe.Last.Own
	return d
}

// arrange puts the tanks and the ball at rest, and lets both players see that.
func (d *duel) arrange(me, foe, ball Vector) {
	d.me.Input, d.foe.Input, d.me.OnFrame, d.foe.OnFrame = Controls{}, Controls{}, nil, nil
	d.Run(time.Second / 2)
	for id, place := range map[netcode.ID]Vector{d.myTank: me, d.foeTank: foe, d.ball: ball} {
		d.room.Get(id).At, d.room.Get(id).Speed = place, Vector{}
		d.room.Teleport(id)
	}
	d.Run(time.Second)
}

var corner = Vector{30, 30}

func shellsIn(f picture) (shells []Thing) {
	for _, e := range f.Entities {
		if e.State.Kind == Shell {
			shells = append(shells, e.State)
		}
	}
	return shells
}

func TestOwnShellIsDrawnAtOnceAndNeverTwice(t *testing.T) {
	long(t)
	const shots, framesApart = 100, 45
	d := newDuel(t, 1)
	d.arrange(Vector{100, 300}, Vector{900, 30}, corner)
	d.me.FrameRate = 45 // so that a tick surely lies between the press and the next frame
	frames, last := 0, 0.0
	d.me.OnFrame = func(f picture) {
		shells, sincePress := shellsIn(f), frames%framesApart
		switch {
		case len(shells) > 1 || sincePress == 1 && len(shells) == 0:
			t.Fatalf("%d frames after press %d there are %d shells", sincePress, frames/framesApart, len(shells))
		case len(shells) == 0:
			last = math.Inf(1)
		case sincePress > 1 && shells[0].At.X < last-shellSpeed:
			t.Fatalf("shell %d came back to %v", frames/framesApart, shells[0].At)
		default:
			last = shells[0].At.X
		}
		d.me.Input.Fire = sincePress == 0 && frames < shots*framesApart
		if frames++; frames > shots*framesApart {
			d.me.OnFrame = nil
		}
	}
	d.Run((shots + 2) * time.Second)
	if p := d.me.Stats().Prediction; p.Matched != shots || len(d.me.Events) != 1+shots { // the score, and a Shot each
		t.Errorf("%d shots made %d events: %+v", shots, len(d.me.Events)-1, p)
	}
}

// flight judges one shell by what is drawn alone: does its line touch the target on the screen?
type flight struct {
	shell, target Vector // in the last frame
	speed         Vector
	unseen        int // frames for which the shell has been carried on
	touched       bool
}

// follow takes a frame's shell, which is nil once it is gone. A shell ends before it is drawn in
// its target, so its line is carried on for two frames.
func (f *flight) follow(shell *Thing, target Vector) {
	next := f.shell.plus(f.speed)
	if shell == nil {
		f.unseen++
	} else if shell.At.minus(f.shell).length() > 0.95*shellSpeed {
		next = shell.At
	}
	from := f.shell.minus(f.target)
	way := next.minus(target).minus(from)
	nearest := from.plus(way.times(min(max(-from.dot(way)/way.dot(way), 0), 1)))
	f.touched = f.touched || f.unseen <= 2 && nearest.length() < tankRadius+shellRadius
	f.shell, f.target = next, target
}

func TestShotsCountAsTheShooterSawThem(t *testing.T) {
	long(t)
	for _, c := range []struct {
		name                  string
		distance              float64
		length                time.Duration
		leastHits, mostMisses int // per cent that count
	}{
		{"far", 270, 5 * time.Minute, 95, 2},
		{"near", 70, 4 * time.Minute, 95, 2},
		// Here the target is predicted, so the screen is wrong for a round trip after each turn.
		{"brushing past", 40, 4 * time.Minute, 80, 50},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, luck := newDuel(t, 2), rand.New(rand.NewPCG(2, 0))
			d.arrange(Vector{330, 300}, Vector{330 + c.distance, 300}, corner)

			d.foe.Input.Y = 1
			d.foe.OnFrame = func(f picture) { // it dodges, and turns about once a second
				if y := f.Get(f.Own).At.Y - 300; y*float64(d.foe.Input.Y) > 90 || luck.IntN(90) == 0 {
					d.foe.Input.Y *= -1
				}
			}

			counted, flying := map[netcode.Origin]bool{}, netcode.Origin{}
			d.afterTick = func() {
				foe := d.room.Get(d.foeTank)
				counted[flying] = counted[flying] || foe.Health < fullHealth
				foe.Health, d.room.Get(d.myTank).Ammo = fullHealth, fullAmmo
				for _, e := range d.room.All() {
					if e.Kind == Shell {
						flying = e.Origin
					}
				}
			}

			flights, frames := map[netcode.Origin]*flight{}, 0
			var current *flight
			d.me.OnFrame = func(f picture) {
				own, foe, shells := f.Get(f.Own), f.Get(d.foeTank), shellsIn(f)
				switch {
				case len(shells) > 0 && flights[shells[0].Origin] == nil:
					current = &flight{shell: shells[0].At, speed: shells[0].Speed, target: foe.At}
					flights[shells[0].Origin] = current
				case len(shells) > 0:
					current.follow(&shells[0], foe.At)
				case current != nil:
					current.follow(nil, foe.At)
				}
				frames++
				lead := foe.Speed.times(foe.At.minus(own.At).length() / shellSpeed)
				aim := foe.At.plus(lead).plus(Vector{Y: 80 * (luck.Float64() - 0.5)})
				d.me.Input = Controls{Aim: aim.minus(own.At).angle(), Fire: frames%45 == 0}
			}
			d.Run(c.length)
			d.me.OnFrame, d.me.Input = nil, Controls{}
			d.Run(time.Second)

			var hits, hitsCounted, misses, missesCounted int
			for origin, f := range flights {
				switch {
				case f == current: // it may have been cut short
				case f.touched && counted[origin]:
					hits, hitsCounted = hits+1, hitsCounted+1
				case f.touched:
					hits++
				case counted[origin]:
					misses, missesCounted = misses+1, missesCounted+1
				default:
					misses++
				}
			}
			t.Logf("%d of %d hits on the screen counted, and %d of %d misses", hitsCounted, hits, missesCounted, misses)
			if hits < 50 || misses < 50 || 100*hitsCounted < c.leastHits*hits || 100*missesCounted > c.mostMisses*misses {
				t.Errorf("want at least %d%% of 50 or more hits, and at most %d%% of 50 or more misses", c.leastHits, c.mostMisses)
			}
		})
	}
}

func TestBallMovesWithinTwoFramesOfOwnTouch(t *testing.T) {
	long(t)
	d, rest, worst := newDuel(t, 3), Vector{480, 300}, 0
	for round := range 30 {
		d.arrange(Vector{150 + 7*float64(round), 300}, Vector{900, 30}, rest)
		frames, touched, moved := 0, 0, 0
		d.me.Input.X = 1
		d.me.OnFrame = func(f picture) {
			frames++
			if touched == 0 && rest.minus(f.Get(f.Own).At).length() <= tankRadius+ballRadius {
				touched = frames
			}
			if moved == 0 && f.Get(d.ball).At != rest {
				moved = frames
			}
			if touched != 0 && moved != 0 {
				d.me.Input.X = 0
			}
		}
		d.Run(2200 * time.Millisecond)
		if worst = max(worst, moved-touched); touched == 0 || moved < touched-2 || moved > touched+2 {
			t.Errorf("round %d: touched in frame %d, moved in frame %d", round, touched, moved)
		}
	}
	t.Logf("the ball moved at most %d frames after the touch", worst)
}

func TestAPushingTankIsNotDrawnGoingBackwards(t *testing.T) {
	long(t)
	d, frames, backwards := newDuel(t, 4), 0, 0
	for range 20 {
		d.arrange(Vector{150, 300}, Vector{300, 300}, corner)
		last := 150.0
		d.me.Input.X = 1
		d.me.OnFrame = func(f picture) {
			own := f.Get(f.Own).At
			if f.Get(d.foeTank).At.minus(own).length() < 2*tankRadius+4 {
				frames++
				if own.X < last {
					backwards++
				}
			}
			last = own.X
		}
		d.Run(4 * time.Second)
		if x := d.room.Get(d.foeTank).At.X; x < 500 {
			t.Fatalf("the other tank was only pushed to %v", x)
		}
	}
	t.Logf("backwards in %d of %d frames of pushing", backwards, frames)
	if frames < 3000 || 100*backwards >= 2*frames {
		t.Error("want under 2% of 3000 or more")
	}
}

// A recording holds all that reaches a client. If it is the same, byte for byte, in two matches
// that differ in a secret, then nothing of that secret has arrived.
func TestNoByteOfASecretReachesAClient(t *testing.T) {
	long(t)
	received := func(foeAt Vector, foeDoes Controls, foeAmmo int) []byte {
		d := newDuel(t, 5)
		d.arrange(Vector{150, 165}, foeAt, corner)
		d.foe.Input, d.room.Get(d.foeTank).Ammo = foeDoes, foeAmmo
		d.Run(300 * time.Millisecond)
		if got := d.foe.Last.Get(d.foeTank).Ammo; got != foeAmmo {
			t.Errorf("the owner sees %d shells of %d", got, foeAmmo)
		}
		d.Run(2 * time.Second)
		return d.recording.Bytes()
	}
	behindWall, farOff, inView := Vector{300, 165}, Vector{800, 500}, Vector{150, 300}
	if !bytes.Equal(received(behindWall, Controls{Aim: 1}, 5), received(farOff, Controls{Y: -1, Aim: 2}, 1)) {
		t.Error("what a hidden tank does makes a difference")
	}
	plain := received(inView, Controls{}, 5)
	if !bytes.Equal(plain, received(inView, Controls{}, 1)) {
		t.Error("another's ammunition makes a difference")
	}
	if bytes.Equal(plain, received(inView, Controls{Aim: 1}, 5)) {
		t.Error("the recording does not even show what a visible tank does")
	}
}

// long skips a test under -short: the race detector is slow on simulated time, and finds
// nothing on its one goroutine.
func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs for a long time")
	}
}
