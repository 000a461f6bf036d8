package football

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

var matches = flag.Int("matches", 4, "how many matches the bots play for each pairing and size of team")

// outcome is what happened in some matches of bots. Arrays are by team, from 0.
type outcome struct {
	wins, goals             [2]int
	ownGoals, passes, ticks int
}

// playOut has bots play a match on the usual terms, with no network: each sees the true world
// 30 times a second.
func (o *outcome) playOut(side int, strengths [2]scene.Strength, seed uint64) {
	m := manifestFor(side)
	frame := scene.Frame{Setup: m, Entities: make([]netcode.Entity[scene.Shape], 1+2*side)}
	var shapes []*scene.Shape
	var bots []*bot
	for i := range frame.Entities {
		e := &frame.Entities[i]
		e.ID, e.State = netcode.ID(i+1), scene.Shape{Kind: scene.Ball, Size: ballRadius}
		if shapes = append(shapes, &e.State); i > 0 {
			e.State = scene.Shape{Kind: scene.Avatar, Size: playerRadius, Owner: uint16(i), Shade: uint8(1 + i%2)}
			bots = append(bots, &bot{dice: rand.New(rand.NewPCG(seed, uint64(i))), strength: strengths[i%2]})
		}
	}
	ball, kickers, goals := shapes[0], scene.Team(1+seed%2), [2]int{}
	var kicker *scene.Shape // of a ball that nobody has touched since
	kickOff := func() {
		put(ball, centre(&m))
		ball.Owner, kicker = 0, nil
		for i, s := range shapes[1:] {
			put(s, startingPlace(&m, s.Team(), i/2))
		}
	}
	kickOff()
	length := scene.Ticks(3 * time.Minute)
	for tick := 0; max(goals[0], goals[1]) < 3 && (tick < length || goals[0] == goals[1] && tick < 2*length); tick++ {
		frame.Time = time.Duration(tick) * time.Second / netcode.TickRate
		for i, s := range shapes[1:] {
			s.Stance = s.Stance.With(scene.Barred, ball.Owner == 0 && s.Team() != kickers)
			if frame.Own = netcode.ID(i + 2); tick%2 == 0 {
				s.Hold(bots[i].play(frame))
			}
		}
		m.Advance(shapes, func(about int, e scene.Effect) {
			if e.Kind == scene.Thump && kicker == nil {
				kicker = shapes[about]
			}
		})
		if kicker != nil && ball.Owner != kicker.Owner {
			if shapes[ball.Owner].Team() == kicker.Team() {
				o.passes++
			}
			kicker = nil
		}
		o.ticks++
		if x := ball.X - centre(&m).x; math.Abs(x) > float64(m.Pitch.Length)/2+ballRadius {
			if kickers = 1; x > 0 {
				kickers = 2
			}
			goals[kickers.Other()-1]++
			if shapes[ball.Owner].Team() == kickers {
				o.ownGoals++
			}
			kickOff()
		}
	}
	for team := range 2 {
		o.goals[team] += goals[team]
		if goals[team] > goals[1-team] {
			o.wins[team]++
		}
	}
}

func playAll(t *testing.T, side int, a, b scene.Strength) (o outcome) {
	scenetest.Long(t)
	for seed := range uint64(*matches) {
		o.playOut(side, [2]scene.Strength{a, b}, seed)
	}
	t.Logf("wins %v, goals %v, %d last touched by a defender, %d passes, %d s a match",
		o.wins, o.goals, o.ownGoals, o.passes, o.ticks / *matches / netcode.TickRate)
	return o
}

func TestEachStrengthBeatsTheOneBelow(t *testing.T) {
	for _, side := range []int{1, 3, 6} {
		for _, strength := range []scene.Strength{scene.Normal, scene.Hard} {
			t.Run(fmt.Sprintf("%d a side, %d against %d", side, strength, strength-1), func(t *testing.T) {
				if o := playAll(t, side, strength, strength-1); 4*o.wins[0] < 3**matches {
					t.Error("want it to win three in four")
				}
			})
		}
	}
}

func TestMatchesOfEqualBotsHaveAWinnerAndPasses(t *testing.T) {
	for _, side := range []int{1, 4} {
		for strength := scene.Easy; strength <= scene.Hard; strength++ {
			t.Run(fmt.Sprintf("%d a side, %d", side, strength), func(t *testing.T) {
				o := playAll(t, side, strength, strength)
				if 4*(o.wins[0]+o.wins[1]) < 3**matches || side > 1 && o.passes < 5**matches {
					t.Error("want a winner in three of four, and five passes a match")
				}
			})
		}
	}
}
