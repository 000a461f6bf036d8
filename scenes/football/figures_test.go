package football

import (
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

// far is the link on which the ball must still feel instant.
var far = scenetest.Link(150*time.Millisecond, 0.05)

func ballOf(frame scene.Frame) *scene.Shape {
	for i := range frame.Entities {
		if s := &frame.Entities[i].State; s.Kind == scene.Ball {
			return s
		}
	}
	return nil
}

func TestTheBallMovesInTheFirstFrameAfterAKick(t *testing.T) {
	for seed := range uint64(3) {
		tb := newTable(t, 1, far, scenetest.Options{Seed: seed, Lobby: true})
		p := tb.players[0]
		effects := scenetest.Collect[scene.Effect](p)
		effectsOnly := p.OnFrame
		const kicks = 10
		for kick := range kicks {
			tb.lay(tb.ball(), -200, 100)
			tb.lay(tb.avatar(0), -200-kickRange+2, 100)
			tb.Run(1500 * time.Millisecond)
			var drawn []float64
			p.OnFrame = func(frame scene.Frame) {
				effectsOnly(frame)
				drawn, p.Input.Dash = append(drawn, ballOf(frame).X), true
			}
			tb.Run(500 * time.Millisecond)
			if drawn[1] < drawn[0]+0.1 || !slices.IsSorted(drawn) {
				t.Errorf("seed %d, kick %d: the ball was at %v", seed, kick, drawn)
			}
			p.OnFrame = effectsOnly
			p.Input.Dash = false
		}
		if len(*effects) != kicks {
			t.Errorf("seed %d: %d kicks were heard as %+v", seed, kicks, *effects)
		}
	}
}

func TestALoneDribblerIsCorrectedLessThanOnceASecond(t *testing.T) {
	const length = 30 * time.Second
	for seed := range uint64(3) {
		tb := newTable(t, 1, far, scenetest.Options{Seed: seed, Lobby: true})
		p, frames, near := tb.players[0], 0, 0
		// It runs the ball round the centre circle.
		p.OnFrame = func(frame scene.Frame) {
			ball, own := place(ballOf(frame)), place(frame.Get(frame.Own))
			out := centre(&tb.manifest).to(ball)
			way := vector{-out.y, out.x}.unit().plus(out.times(-0.012)).plus(vector{0.01, 0}).unit()
			way = own.to(ball.plus(way.times(-playerRadius)))
			p.Input = scene.Towards(way.x, way.y)
			if frames++; own.to(ball).length() < kickRange+playerRadius {
				near++
			}
		}
		before := p.Stats().Totals.Corrections
		tb.Run(length)
		rate := float64(p.Stats().Totals.Corrections-before) / length.Seconds()
		t.Logf("seed %d: %.2f corrections a second, with the ball at its feet in %d of %d frames", seed, rate, near, frames)
		if rate >= 1 || near < frames/2 {
			t.Errorf("seed %d: want under 1, and half of the frames", seed)
		}
	}
}

func TestBotsOverALinkPlayAMatchToItsEnd(t *testing.T) {
	scenetest.Long(t)
	tb := newTable(t, 4, far, scenetest.Options{Seed: 1, Server: netcode.ServerOptions{Rate: 30}})
	for _, p := range tb.players {
		tb.Bot(p).FrameRate = 30
	}
	match := &tb.referee.Match
	for match.Phase != scene.Result && tb.Now() < 8*time.Minute {
		tb.Run(time.Second)
	}
	t.Logf("%v after %v", match.Goals, tb.Now())
	if match.Winner == 0 {
		t.Errorf("the match is %+v", *match)
	}
}
