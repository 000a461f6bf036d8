package circle

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/evening"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

// common is a 100 ms round trip.
var common = scenetest.Link(100*time.Millisecond, 0.02)

func TestABotBeatsAnIdleAndARandomPlayer(t *testing.T) {
	scenetest.Long(t)
	for seed := range uint64(3) {
		stage := scenetest.New(t, Scene(), scenetest.Options{Seed: seed})
		bot, idle, random := stage.Bot(stage.Enter(common)), stage.Enter(common), stage.Enter(common)
		// Always at full tilt and dashing, with a new way about twice a second.
		dice := stage.Dice()
		random.OnFrame = func(scene.Frame) {
			if dice.IntN(30) == 0 {
				random.Input = scene.Towards(dice.NormFloat64(), dice.NormFloat64())
				random.Input.Dash = true
			}
		}
		boards := scenetest.Collect[scene.Board](idle)
		idle.FrameRate = 10
		stage.Run(evening.CountdownTime + 91*time.Second)
		result := last(t, boards)
		t.Logf("seed %d: the bot is %d, the random player %d: %+v", seed, bot.Last.Player, random.Last.Player, result.Scores)
		if len(result.Winners) != 1 || result.Winners[0] != bot.Last.Player {
			t.Errorf("seed %d: the bot did not win", seed)
		}
	}
}

// look sums up how the discs near the own avatar were drawn.
type look struct {
	frames   int
	ploughed int       // frames with a disc more than 2 px inside the avatar
	deepest  []float64 // px, for each frame
	jolts    []float64 // the largest change of a disc's velocity, px a frame, for each frame
	last     [2][]netcode.Entity[scene.Shape]
}

func (l *look) see(frame scene.Frame) {
	own := frame.Get(frame.Own)
	depth, jolt := 0.0, 0.0
	for i, e := range frame.Entities[:usualDiscs] {
		d := e.State
		depth = max(depth, float64(d.Size+own.Size)-math.Hypot(d.X-own.X, d.Y-own.Y))
		if l.frames >= 2 {
			a, b := l.last[0][i].State, l.last[1][i].State
			jolt = max(jolt, math.Hypot(d.X-2*b.X+a.X, d.Y-2*b.Y+a.Y))
		}
	}
	if l.frames++; depth > 2 {
		l.ploughed++
	}
	l.deepest, l.jolts = append(l.deepest, depth), append(l.jolts, jolt)
	l.last = [2][]netcode.Entity[scene.Shape]{l.last[1], append(l.last[0][:0], frame.Entities...)}
}

func TestContactKeepsDiscsOutOfThePredictedAvatarWithoutJolts(t *testing.T) {
	scenetest.Long(t)
	for seed := range uint64(3) {
		stage := scenetest.New(t, Scene(), scenetest.Options{Seed: seed})
		p := stage.Bot(stage.Enter(common))
		stage.Bot(stage.Enter(common))
		stage.Run(evening.CountdownTime)
		var contact scene.Contact
		var without, with look
		scenetest.Watch(p, func(frame scene.Frame) {
			without.see(frame)
			contact.Apply(&frame)
			with.see(frame)
		})
		stage.Run(30 * time.Second)
		for _, l := range []*look{&without, &with} {
			t.Logf("seed %d, contact %5v: ploughing in %4.1f%% of frames; 99th percentile: depth %4.1f px, jolt %4.1f px; worst jolt %4.1f",
				seed, l == &with, 100*float64(l.ploughed)/float64(l.frames),
				scenetest.Percentile(l.deepest, 99), scenetest.Percentile(l.jolts, 99), scenetest.Percentile(l.jolts, 100))
		}
		if with.ploughed*5 > without.ploughed || scenetest.Percentile(with.jolts, 99) > 1.25*scenetest.Percentile(without.jolts, 99) {
			t.Errorf("seed %d: want a fifth of the ploughing, and jolts no more than a quarter larger", seed)
		}
	}
}
