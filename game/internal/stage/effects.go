package stage

import (
	"math"
	"slices"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/scenes/scene"
)

// maxEffects bounds those on show; the oldest makes way.
const maxEffects = 96

// lifetimes holds the effects that can be drawn.
var lifetimes = map[scene.EffectKind]time.Duration{
	scene.Ripple: 700 * time.Millisecond,
	scene.Spark:  350 * time.Millisecond,
	scene.Whoosh: 350 * time.Millisecond,
	scene.Pluck:  250 * time.Millisecond,
	scene.Thump:  220 * time.Millisecond,
	scene.Clang:  400 * time.Millisecond,
	scene.Cheer:  1900 * time.Millisecond,
}

// effect is drawn from its age in render time alone. So it stands still in a
// paused replay, and one that waited while no frames were drawn is never seen.
type effect struct {
	scene.Effect
	born time.Duration
}

// current returns the effects that are under way in a frame, given those of the last.
func current(effects []effect, frame scene.Frame) []effect {
	for _, event := range frame.Events {
		if e, ok := event.Value.(scene.Effect); ok {
			effects = append(effects, effect{e, min(event.Time, frame.Time)})
		}
	}
	effects = slices.DeleteFunc(effects, func(e effect) bool {
		return e.born > frame.Time || frame.Time-e.born >= lifetimes[e.Kind]
	})
	return slices.Delete(effects, 0, max(0, len(effects)-maxEffects))
}

func (p painter) effect(e effect, now time.Duration) {
	done := float64(now-e.born) / float64(lifetimes[e.Kind])
	spread := 1 - (1-done)*(1-done)*(1-done) // fast, then slow
	tint := ui.Fade(PlayerColor(e.Player), 1-done)
	switch e.Kind {
	case scene.Ripple:
		p.figure(glow, e.X, e.Y, 50, 0, ui.Fade(tint, 0.7*(1-done)))
		p.figure(ring, e.X, e.Y, 8+82*spread, 0, tint)
		p.figure(ring, e.X, e.Y, 52*spread*spread, 0, ui.Fade(tint, 0.6))
	case scene.Spark:
		const sparks = 7
		reach := 12 + 26*clamp(e.Strength)
		for i := range sparks {
			// The angle comes from the position, so that every screen shows the same.
			turn := float64(i)*2*math.Pi/sparks + e.X + e.Y
			sin, cos := math.Sincos(turn)
			far := reach * spread * (0.75 + 0.25*math.Sin(5*turn))
			p.figure(dot, e.X+cos*far, e.Y+sin*far, 0.6+1.8*(1-done), 0, lighten(tint, 0.4))
		}
	case scene.Whoosh:
		p.figure(glow, e.X, e.Y, 44, 0, ui.Fade(tint, 0.6))
		p.figure(ring, e.X, e.Y, 16+26*spread, 0, tint)
	case scene.Pluck:
		p.figure(ring, e.X, e.Y, 34-26*spread, 0, tint)
	case scene.Thump:
		p.figure(ring, e.X, e.Y, 10+16*spread, 0, ui.Fade(white, 0.8*(1-done)))
	case scene.Clang:
		p.figure(glow, e.X, e.Y, 36, 0, ui.Fade(white, 1-done))
		p.figure(ring, e.X, e.Y, 6+(14+20*clamp(e.Strength))*spread, 0, ui.Fade(white, 1-done))
	case scene.Cheer:
		p.confetti(e, done, spread)
	}
}

// confetti bursts out of a goal, in the colour of the team that attacks it.
func (p painter) confetti(e effect, done, spread float64) {
	const pieces = 70
	team, out := scene.Team(2), 1.0
	if e.X > float64(p.manifest.Width)/2 {
		team, out = 1, -1
	}
	p.figure(glow, e.X, e.Y, 220, 0, ui.Fade(TeamColor(team), 0.7*(1-spread)))
	for i := range pieces {
		// Multiples of irrational numbers scatter evenly.
		way, far := math.Mod(float64(i)*math.Phi, 1), math.Mod(float64(i)*math.Sqrt2, 1)
		sin, cos := math.Sincos((way - 0.5) * 2.8)
		reach, tint := (40+300*far)*spread, lighten(TeamColor(team), float64(i%3)/2)
		p.figure(box, e.X+out*cos*reach, e.Y+sin*reach+30*done*done, 2+1.5*way, 20*spread*(far-0.5), ui.Fade(tint, 3*(1-done)))
	}
}
