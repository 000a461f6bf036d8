//go:build !server

package game

import (
	"time"

	"example.com/hindsight/game/internal/hud"
	"example.com/hindsight/game/internal/sound"
	"example.com/hindsight/game/session"
	"example.com/hindsight/scenes/scene"
)

// stale is the age at which an event is no longer heard. Older ones have waited
// while no frames were drawn, and would all sound at once.
const stale = 250 * time.Millisecond

var effectCues = map[scene.EffectKind]sound.Cue{
	scene.Ripple: sound.Drop, scene.Spark: sound.Knock, scene.Whoosh: sound.Whoosh, scene.Pluck: sound.Pluck,
}

var phaseCues = map[scene.Phase]sound.Cue{scene.Play: sound.Go, scene.Result: sound.Win}

// band decides what is heard in each frame. The zero value is ready to use.
type band struct {
	time    time.Duration
	phase   scene.Phase
	seconds int // on the round's clock
}

type placedCue struct {
	cue         sound.Cue
	volume, pan float64
}

// cues returns the sounds of a frame that news has read.
func (b *band) cues(frame scene.Frame, news *session.News) (cues []placedCue) {
	for _, event := range frame.Events {
		if frame.Time-event.Time > stale {
			continue
		}
		switch value := event.Value.(type) {
		case scene.Line:
			if value.Name != "" && value.Player != frame.Player {
				cues = append(cues, placedCue{cue: sound.Chat, volume: 0.7})
			}
		case scene.Effect:
			if cue, ok := effectCues[value.Kind]; ok {
				volume := 0.6 + 0.4*value.Strength
				if value.Player != frame.Player {
					volume /= 2 // what the player does stands out
				}
				const width = 1.4 // of the world, in the stereo field of 2
				cues = append(cues, placedCue{cue, volume, width * (value.X/float64(max(news.Manifest.Width, 1)) - 0.5)})
			}
		}
	}

	last := *b
	*b = band{frame.Time, news.Board.Phase, hud.SecondsLeft(news.Board, frame.Time)}
	if gap := b.time - last.time; gap < 0 || gap > stale {
		return cues
	}
	counting := b.phase == scene.Countdown || b.phase == scene.Play && b.seconds <= hud.Hurry
	if cue, ok := phaseCues[b.phase]; ok && b.phase != last.phase && last.phase != "" {
		return append(cues, placedCue{cue: cue, volume: 1})
	}
	if counting && b.seconds != last.seconds && b.seconds > 0 {
		return append(cues, placedCue{cue: sound.Tick, volume: 1})
	}
	return cues
}
