package sound

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
)

const (
	sampleRate = 48000
	frameBytes = 2 * 4 // left and right, as float32

	// maxVoices bounds the sounds that play at once; the oldest makes way.
	maxVoices = 12
	// minGap, in samples, keeps a burst of one cue from adding up to a buzz.
	minGap = sampleRate / 25
)

// mixer is an endless stream of whatever cues are playing.
type mixer struct {
	cues [cueCount][]float32

	mu     sync.Mutex
	voices []voice
}

type voice struct {
	cue         Cue
	played      int // samples
	left, right float32
}

func (m *mixer) add(cue Cue, volume, pan float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.ContainsFunc(m.voices, func(v voice) bool { return v.cue == cue && v.played < minGap }) {
		return
	}
	if len(m.voices) == maxVoices {
		m.voices = slices.Delete(m.voices, 0, 1)
	}
	// Equal power, so that a sound is as loud at the side as in the middle.
	right, left := math.Sincos((min(max(pan, -1), 1) + 1) * math.Pi / 4)
	volume = min(max(volume, 0), 1)
	m.voices = append(m.voices, voice{cue: cue, left: float32(left * volume), right: float32(right * volume)})
}

// Read fills p with whole frames, silent ones if nothing plays.
func (m *mixer) Read(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := 0
	for ; n+frameBytes <= len(p); n += frameBytes {
		var left, right float32
		for i := range m.voices {
			if v := &m.voices[i]; v.played < len(m.cues[v.cue]) {
				sample := m.cues[v.cue][v.played]
				left, right = left+sample*v.left, right+sample*v.right
				v.played++
			}
		}
		binary.LittleEndian.PutUint32(p[n:], math.Float32bits(min(max(left, -1), 1)))
		binary.LittleEndian.PutUint32(p[n+4:], math.Float32bits(min(max(right, -1), 1)))
	}
	m.voices = slices.DeleteFunc(m.voices, func(v voice) bool { return v.played == len(m.cues[v.cue]) })
	return n, nil
}
