// Package sound makes the game's few sounds and plays them.
//
// It uses oto, the layer under Ebitengine's audio package, because that package
// ends the game when the machine has no sound device or loses it.
package sound

import (
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/ebitengine/oto/v3"
)

// buffers returns how much sound waits in the device, where 0 is oto's default, and
// how much in the player before it. Less risks crackle; more is heard as lag.
func buffers(system string) (device, player time.Duration) {
	if system == "linux" {
		return 30 * time.Millisecond, 30 * time.Millisecond
	}
	// oto's defaults are what it has found to work on macOS and Windows. It then reads
	// up to 50 ms at once, and the player holds two such reads.
	return 0, 100 * time.Millisecond
}

// Speaker plays cues, or nothing if there is no sound device.
type Speaker struct {
	// Volume is from 0 to 1. It belongs to the goroutine that calls Play.
	Volume float64

	output atomic.Pointer[output] // nil until the device is open
}

type output struct {
	mixer  *mixer
	player *oto.Player // stops when nothing refers to it
}

// Open returns at once, and opens the device in the background. A process may
// call it once.
func Open(log *slog.Logger) *Speaker {
	s := &Speaker{}
	go func() {
		if err := s.open(); err != nil {
			log.Debug("playing without sound", "cause", err)
		}
	}()
	return s
}

func (s *Speaker) open() error {
	silenceALSA()
	deviceBuffer, playerBuffer := buffers(runtime.GOOS)
	device, ready, err := oto.NewContext(&oto.NewContextOptions{
		SampleRate: sampleRate, ChannelCount: 2, Format: oto.FormatFloat32LE,
		BufferSize: deviceBuffer, ApplicationName: "Hindsight",
	})
	if err != nil {
		return err
	}
	<-ready
	if err := device.Err(); err != nil {
		return err
	}
	m := &mixer{cues: compose()}
	player := device.NewPlayer(m)
	player.SetBufferSize(int(playerBuffer*sampleRate/time.Second) * frameBytes)
	player.Play()
	s.output.Store(&output{m, player})
	return nil
}

// Play starts a cue, at a volume from 0 to 1 and a place from -1 (left) to 1.
func (s *Speaker) Play(cue Cue, volume, pan float64) {
	if out := s.output.Load(); out != nil && s.Volume > 0 {
		out.mixer.add(cue, volume*s.Volume*s.Volume, pan) // the ear hears the square as even steps
	}
}
