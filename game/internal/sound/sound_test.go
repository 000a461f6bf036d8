package sound

import (
	"testing"
	"time"
)

func TestBuffersAreWhatOtoNeedsOnEachSystem(t *testing.T) {
	// The most that oto reads from a player at once, with its default device buffer.
	for system, read := range map[string]time.Duration{"darwin": 32 * time.Millisecond, "windows": 50 * time.Millisecond} {
		if device, player := buffers(system); device != 0 || player < 2*read {
			t.Errorf("%s has %v in the device and %v in the player", system, device, player)
		}
	}
}
