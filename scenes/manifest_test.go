package scenes_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
	"example.com/hindsight/scenes/scene"
)

// A client runs Move, Advance, Contact and the bots on whatever manifest its host sends.
func TestNoManifestCrashesAClient(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []int{0, 1, -1, 64, 256, 1 << 32, 1<<40 + 256, math.MaxInt, math.MinInt}
	pick := func() int { return odd[random.IntN(len(odd))] }
	for range 2000 {
		manifest := scene.Manifest{
			Width: pick(), Height: pick(), Solid: true, Control: []scene.Control{scene.Steer, scene.Point}[random.IntN(2)],
			Movement: scene.Movement{Speed: pick(), Grip: pick(), DashSpeed: pick(), DashEvery: pick()},
		}
		if random.IntN(2) == 0 {
			manifest.Pitch = &scene.Pitch{Length: pick(), Width: pick(), Mouth: pick(), Net: pick(), Circle: pick()}
		}
		frame := scene.Frame{Setup: manifest, Own: 1, Player: 1, Predicted: true, Entities: []netcode.Entity[scene.Shape]{
			{ID: 1, State: scene.Shape{Kind: scene.Avatar, Size: 17, VX: int16(pick()), Shade: uint8(random.IntN(4)), Stance: scene.Stance(random.Uint32())}},
			{ID: 2, State: scene.Shape{X: 5, Size: 10}}, {ID: 3, State: scene.Shape{Kind: scene.Ball, Size: uint8(pick()), SpeedX: int16(pick())}},
		}}
		var contact scene.Contact
		for _, s := range scenes.All() {
			bot := s.NewBot(random)
			for _, input := range []scene.Input{{Dash: true}, bot(frame)} {
				scene.Move(frame.Get(1), input, manifest)
				if manifest.Pitch != nil {
					manifest.Advance([]*scene.Shape{frame.Get(1), frame.Get(2), frame.Get(3)}, func(int, scene.Effect) {})
				}
				contact.Apply(&frame)
				frame.Time += 20 * time.Millisecond
			}
		}
		if avatar := frame.Get(1); math.IsNaN(avatar.X + avatar.Y) {
			t.Fatalf("%+v left the avatar at %+v", manifest, avatar)
		}
	}
}
