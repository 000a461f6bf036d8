package sound

import (
	"math"
	"math/rand/v2"
)

// Cue is one of the game's sounds.
type Cue int

// The cues.
const (
	Drop    Cue = iota // a click's ripple
	Knock              // a hit
	Whoosh             // a dash
	Pluck              // a grab
	Chat               // a line of chat
	Tick               // a second of a countdown
	Go                 // the start of a round
	Win                // its end
	Thump              // a kick
	Clang              // the ball strikes a post
	Cheer              // the crowd, at a goal
	Whistle            // the referee
	cueCount
)

// Notes, in Hz. All cues are in one key, so that they sound well together.
const (
	c5 = 523.25
	e5 = 659.26
	g5 = 783.99
	c6 = 2 * c5
)

// compose returns each cue as mono samples.
func compose() [cueCount][]float32 {
	return [cueCount][]float32{
		Drop:   mix(note{from: g5 / 2, to: c5 / 4, length: 0.35, gain: 0.5}),
		Knock:  mix(note{from: g5, to: c5, length: 0.07, gain: 0.35}),
		Whoosh: mix(note{from: 2400, to: 300, length: 0.25, gain: 0.7, noise: true}),
		Pluck:  mix(note{from: e5 / 2, to: e5, length: 0.12, gain: 0.35}),
		Chat:   mix(chime(g5, 0, 0.12), chime(c6, 0.07, 0.18)),
		Tick:   mix(chime(c5, 0, 0.18)),
		Go:     mix(chime(g5, 0, 0.5), chime(c6, 0, 0.5)),
		Win:    mix(chime(c5, 0, 0.3), chime(e5, 0.11, 0.3), chime(g5, 0.22, 0.3), chime(c6, 0.33, 0.8)),
		Thump:  mix(note{from: 210, to: 55, length: 0.14, gain: 0.7}, note{from: 3000, to: 600, length: 0.03, gain: 0.3, noise: true}),
		// Struck metal rings at pitches that are no multiples of each other.
		Clang: mix(chime(e5, 0, 0.6), chime(2.76*e5, 0, 0.35), chime(5.4*e5, 0, 0.15)),
		// Noise in the three bands of an open vowel, and a few who whistle.
		Cheer: mix(roar(620, 0.34), roar(1150, 0.2), roar(2600, 0.06),
			note{from: 1900, to: 2900, start: 0.3, length: 0.5, gain: 0.05, swell: 0.1},
			note{from: 2700, to: 1800, start: 0.8, length: 0.7, gain: 0.04, swell: 0.1}),
		// Two pitches that beat, as the pea does.
		Whistle: mix(note{from: 2750, to: 2850, length: 0.6, gain: 0.16, swell: 0.03}, note{from: 2790, to: 2890, length: 0.6, gain: 0.12, swell: 0.03}),
	}
}

// note glides from one pitch to another as it dies away.
type note struct {
	from, to      float64 // Hz; for noise, where its low-pass filter cuts
	start, length float64 // seconds
	gain          float64
	swell         float64 // seconds in which it grows to its gain; at least attack
	noise         bool
	band          bool // noise in a band around the pitch
}

func roar(pitch, gain float64) note {
	return note{from: 1.15 * pitch, to: 0.8 * pitch, length: 2.8, gain: gain, swell: 0.35, band: true}
}

func chime(pitch, start, length float64) note {
	return note{from: pitch, to: pitch, start: start, length: length, gain: 0.22}
}

// attack is how long a note swells, in seconds. A sudden start would click.
const attack = 0.004

func mix(notes ...note) []float32 {
	var samples []float32
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range notes {
		first, count := int(n.start*sampleRate), int(n.length*sampleRate)
		samples = append(samples, make([]float32, max(0, first+count-len(samples)))...)
		var phase, wave, low float64
		for i := range count {
			done := float64(i) / float64(count)
			step := 2 * math.Pi * n.from * math.Pow(n.to/n.from, done) / sampleRate
			switch {
			case n.band: // Chamberlin's state-variable filter
				const damping, makeUp = 0.35, 3
				low += step * wave
				wave += step * (makeUp*(2*random.Float64()-1) - low - damping*wave)
			case n.noise:
				wave += (2*random.Float64() - 1 - wave) * step
			default:
				phase += step
				wave = math.Sin(phase) + 0.2*(1-done)*math.Sin(2*phase)
			}
			swell := min(1, float64(i)/(max(attack, n.swell)*sampleRate))
			samples[first+i] += float32(wave * n.gain * swell * (1 - done) * (1 - done) * (1 - done))
		}
	}
	return samples
}
