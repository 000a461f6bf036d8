package hud

import (
	"fmt"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	stepLength = time.Second / netcode.TickRate // of a step
	skip       = 5 * time.Second
	// The speed is a power of two, from 1/16 to 16.
	slowest, fastest = -4, 4
)

// Playback is the wanted place in a recording, and how it moves on.
type Playback struct {
	Position, Length time.Duration

	paused    bool
	scrubbing bool // the seek bar is held
	speed     int  // its logarithm
}

// Advance plays for dt. At the end, it pauses.
func (p *Playback) Advance(dt time.Duration) {
	if !p.paused && !p.scrubbing {
		p.seek(p.Position + dt<<(p.speed-slowest)>>-slowest)
		p.paused = p.Position == p.Length
	}
}

// Nudge moves on by a tick, paused or not. It reports false at the end.
func (p *Playback) Nudge() bool {
	from := p.Position
	p.seek(from + stepLength)
	return p.Position > from
}

// Steady reports whether it is playing at the speed of life, so that sounds suit it.
func (p *Playback) Steady() bool { return !p.paused && !p.scrubbing && p.speed == 0 }

func (p *Playback) seek(to time.Duration) { p.Position = min(max(to, 0), p.Length) }

func (p *Playback) toggle() {
	if p.paused = !p.paused; !p.paused && p.Position == p.Length {
		p.Position = 0
	}
}

func (p *Playback) step(steps int) {
	p.paused = true
	p.seek(p.Position + time.Duration(steps)*stepLength)
}

func (p *Playback) changeSpeed(by int) { p.speed = min(max(p.speed+by, slowest), fastest) }

var playbackKeys = []scene.Hint{
	{Keys: "Space", Action: "pause or play"},
	{Keys: ",  .", Action: "step back or on by a tick"},
	{Keys: "← →", Action: "skip 5 seconds"},
	{Keys: "↓ ↑", Action: "slower, faster"},
	{Keys: "Home", Action: "back to the start"},
}

func (h *HUD) steerPlayback() {
	switch f, p := &h.form, h.game.Playback; {
	case h.pressed(ebiten.KeySpace):
		p.toggle()
	case f.Key(ebiten.KeyComma):
		p.step(-1)
	case f.Key(ebiten.KeyPeriod):
		p.step(1)
	case f.Key(ebiten.KeyArrowLeft):
		p.seek(p.Position - skip)
	case f.Key(ebiten.KeyArrowRight):
		p.seek(p.Position + skip)
	case h.pressed(ebiten.KeyArrowDown):
		p.changeSpeed(-1)
	case h.pressed(ebiten.KeyArrowUp):
		p.changeSpeed(1)
	case h.pressed(ebiten.KeyHome):
		p.seek(0)
	}
}

func (h *HUD) playbackBar(r ui.Rect) {
	f, p := &h.form, h.game.Playback
	if h.panel == noPanel {
		h.steerPlayback()
	}
	label := "Pause"
	if p.paused {
		label = "Play"
	}
	if f.Toggle(r.CutLeft(60), label, p.paused) {
		p.toggle()
	}
	for i, label := range []string{"‹ Step", "Step ›"} {
		if r.CutLeft(4); f.Button(r.CutLeft(52), label) {
			p.step(2*i - 1)
		}
	}
	if f.Button(r.CutRight(26), "+") {
		p.changeSpeed(1)
	}
	speed := fmt.Sprintf("%d×", 1<<max(p.speed, 0))
	if p.speed < 0 {
		speed = fmt.Sprintf("1/%d×", 1<<-p.speed)
	}
	f.Label(r.CutRight(48), speed, ui.Style{Size: 13, Bold: true, Align: ui.Center})
	if f.Button(r.CutRight(26), "−") {
		p.changeSpeed(-1)
	}
	place := fmt.Sprintf("%s.%02d / %s", clock(p.Position), p.Position.Milliseconds()%1000/10, clock(p.Length))
	f.Label(r.CutRight(144), place, ui.Style{Size: 13, Color: ui.Muted, Align: ui.Center})

	share := float64(p.Position) / float64(max(p.Length, 1))
	r.CutLeft(12)
	if p.scrubbing = f.Slider(r, &share); p.scrubbing {
		p.seek(time.Duration(share * float64(p.Length)))
	}
}
