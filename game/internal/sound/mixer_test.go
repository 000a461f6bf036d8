package sound

import (
	"encoding/binary"
	"math"
	"testing"
)

// peaks reads that many frames and returns the loudest sample on each side.
func peaks(t *testing.T, m *mixer, frames int) (left, right float64) {
	t.Helper()
	stream := make([]float32, 2*frames)
	if err := binary.Read(m, binary.LittleEndian, stream); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(stream); i += 2 {
		left, right = max(left, math.Abs(float64(stream[i]))), max(right, math.Abs(float64(stream[i+1])))
	}
	return left, right
}

func TestEachCueIsHeardUnclippedAndEnds(t *testing.T) {
	m := &mixer{cues: compose()}
	for cue := range cueCount {
		m.add(cue, 1, -1)
		if left, right := peaks(t, m, 3*sampleRate); left < 0.1 || left > 0.9 || right > 0.001 {
			t.Errorf("cue %d, on the left, peaks at %.2f and %.2f", cue, left, right)
		}
		if left, _ := peaks(t, m, 100); left != 0 || len(m.voices) != 0 {
			t.Errorf("cue %d goes on", cue)
		}
	}
}

func TestAFloodOfCuesStaysBounded(t *testing.T) {
	m := &mixer{cues: compose()}
	for range 1000 {
		m.add(Knock, 1, 0)
	}
	if len(m.voices) != 1 {
		t.Errorf("one instant's hits took %d voices", len(m.voices))
	}
	for range 3 * maxVoices {
		m.add(Win, 1e9, 0)
		if left, _ := peaks(t, m, minGap); left > 1 || len(m.voices) > maxVoices {
			t.Fatalf("%d voices peak at %v", len(m.voices), left)
		}
	}
}
