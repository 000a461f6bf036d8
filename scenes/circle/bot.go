package circle

import (
	"math"
	"math/rand/v2"
	"time"

	"example.com/hindsight/scenes/scene"
)

const (
	// headings is the number of ways among which a bot picks.
	headings = 16
	// A bot picks a new heading about as often as a person does.
	minThought, maxThought = 120 * time.Millisecond, 240 * time.Millisecond
	// Beyond nearby px a disc's worth falls off quickly.
	nearby = 70.0
	// rivalDiscValue is the worth of a rival's disc, that of a neutral one being 1.
	rivalDiscValue = 1.5
	// headingBias is how much more a bot likes the way that it is going than the way back.
	headingBias = 0.6
	// dashThreshold is the worth along a heading, about two near discs, that earns a dash.
	dashThreshold = 1.2
)

// slowness scales the time between a bot's thoughts.
var slowness = map[scene.Strength]float64{scene.Easy: 4, scene.Normal: 1, scene.Hard: 0.4}

// newBot heads for where the discs of other colours lie thickest, and dashes into
// crowds. It knows only what is on its screen.
func newBot(dice *rand.Rand) scene.Bot {
	var input scene.Input
	var next time.Duration
	strength := scene.Normal
	return func(frame scene.Frame) scene.Input {
		strength = strength.After(frame)
		// A restarted host's time begins anew.
		if frame.Time < next && next-frame.Time <= time.Second {
			return input
		}
		next = frame.Time + time.Duration(slowness[strength]*scene.Between(dice, float64(minThought), float64(maxThought)))
		input = scene.Input{}
		if own := frame.Get(frame.Own); own != nil {
			input = choose(scoreHeadings(frame, *own), *own)
			input.Dash = input.Dash && strength != scene.Easy
		}
		return input
	}
}

// scoreHeadings sums, for each heading, what is to be won that way.
func scoreHeadings(frame scene.Frame, own scene.Shape) (worth [headings]float64) {
	for i := range frame.Entities {
		shape := &frame.Entities[i].State
		dx, dy := shape.X-own.X, shape.Y-own.Y
		squared, reach := dx*dx+dy*dy, float64(own.Size)+float64(shape.Size)
		// A disc inside the avatar is hit already, though it does not show yet.
		if shape.Owner == own.Owner || squared < reach*reach {
			continue
		}
		value := 1 / (1 + squared/(nearby*nearby))
		if shape.Kind == scene.Avatar {
			value *= -2 * value // a rival close by is in the way
		} else if shape.Owner != 0 {
			value *= rivalDiscValue
		}
		heading := int(math.Round(math.Atan2(dy, dx)/(2*math.Pi)*headings)) + headings
		worth[heading%headings] += value
		// A near disc is wide enough to be hit on the next heading too.
		spill := value * min(1, 2*reach*reach/squared)
		worth[(heading+1)%headings] += spill / 2
		worth[(heading-1)%headings] += spill / 2
	}
	return worth
}

func choose(worth [headings]float64, own scene.Shape) scene.Input {
	var input scene.Input
	best := 0.0
	for heading, value := range worth {
		sin, cos := math.Sincos(2 * math.Pi * float64(heading) / headings)
		onward := min(1, (cos*float64(own.VX)+sin*float64(own.VY))/float64(movement.Speed))
		if liking := value * (1 + headingBias*onward/2); liking > best {
			best, input = liking, scene.Towards(cos, sin)
			input.Dash = value >= dashThreshold
		}
	}
	return input
}
