//go:build !server

package game

import (
	"time"

	"example.com/hindsight/game/internal/hud"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/sound"
	"example.com/hindsight/scenes/scene"
)

// maxSoundAge is the age at which an event is no longer heard. Older ones have waited
// while no frames were drawn, and would all sound at once.
const maxSoundAge = 250 * time.Millisecond

var effectCues = map[scene.EffectKind]sound.Cue{
	scene.Ripple: sound.Drop, scene.Spark: sound.Knock, scene.Whoosh: sound.Whoosh, scene.Pluck: sound.Pluck,
	scene.Thump: sound.Thump, scene.Clang: sound.Clang, scene.Cheer: sound.Cheer,
}

var phaseCues = map[scene.Phase]sound.Cue{scene.Play: sound.Go, scene.Result: sound.Win}

// soundtrack decides what is heard in each frame. The zero value is ready to use.
type soundtrack struct {
	time    time.Duration
	phase   scene.Phase
	seconds int // on the round's clock
}

type placedCue struct {
	cue         sound.Cue
	volume, pan float64
}

// cues returns the sounds of a frame. room must have read that frame already.
func (b *soundtrack) cues(frame scene.Frame, room *session.News) (cues []placedCue) {
	for _, event := range frame.Events {
		if frame.Time-event.Time > maxSoundAge {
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
				if value.Player != frame.Player && cue != sound.Cheer {
					volume /= 2 // what the player does stands out
				}
				const width = 1.4 // of the world, in the stereo field of 2
				cues = append(cues, placedCue{cue, volume, width * (value.X/float64(max(room.Manifest.Width, 1)) - 0.5)})
			}
		}
	}

	last := *b
	*b = soundtrack{frame.Time, room.Board.Phase, hud.SecondsLeft(room.Board, frame.Time)}
	if gap := b.time - last.time; gap < 0 || gap > maxSoundAge {
		return cues
	}
	counting := b.phase == scene.Countdown || b.phase == scene.Play && b.seconds <= hud.Hurry
	if cue, ok := phaseCues[b.phase]; ok && b.phase != last.phase && last.phase != "" {
		if room.Manifest.Pitch != nil {
			cues = append(cues, placedCue{cue: sound.Whistle, volume: 1})
			if cue == sound.Go {
				return cues
			}
		}
		return append(cues, placedCue{cue: cue, volume: 1})
	}
	if counting && b.seconds != last.seconds && b.seconds > 0 {
		return append(cues, placedCue{cue: sound.Tick, volume: 1})
	}
	return cues
}
