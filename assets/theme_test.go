package assets

import (
	"math"
	"testing"
)

type matrix [3][3]float64

// visions holds the matrices of Machado, Oliveira and Fernandes (2009) at full
// severity, for linear RGB.
var visions = map[string]matrix{
	"typical vision": {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
	"protanopia":     {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}},
	"deuteranopia":   {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}},
	"tritanopia":     {{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}},
}

// toXYZ is from linear RGB, with white at 1, 1, 1.
var toXYZ = matrix{{0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0178, 0.1095, 0.8727}}

func (m matrix) apply(v [3]float64) (out [3]float64) {
	for i, row := range m {
		out[i] = min(max(row[0]*v[0]+row[1]*v[1]+row[2]*v[2], 0), 1)
	}
	return out
}

func linear(c Color) (rgb [3]float64) {
	for i, channel := range []uint8{c.R, c.G, c.B} {
		v := float64(channel) / 255
		if rgb[i] = v / 12.92; v > 0.04045 {
			rgb[i] = math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	return rgb
}

// difference is the distance in CIELAB between two colours as they are seen.
// About 2 is the least that can be noticed.
func difference(a, b Color, vision matrix) float64 {
	p, q := toXYZ.apply(vision.apply(linear(a))), toXYZ.apply(vision.apply(linear(b)))
	var d [3]float64
	for i := range d {
		d[i] = math.Cbrt(p[i]) - math.Cbrt(q[i])
	}
	return math.Hypot(116*d[1], math.Hypot(500*(d[0]-d[1]), 200*(d[1]-d[2])))
}

func TestPlayersAreToldApartWithAnyColourVision(t *testing.T) {
	const plain = 20 // told apart at a glance, in small moving shapes
	theme := Theme()
	for name, vision := range visions {
		for i, player := range theme.Players {
			for _, others := range [][]Color{theme.Players[:i], theme.Shades} {
				for _, other := range others {
					if d := difference(player, other, vision); d < plain {
						t.Errorf("with %s, %x and %x differ by %.1f", name, player, other, d)
					}
				}
			}
		}
	}
}

func TestWordsCanBeReadOnAPanel(t *testing.T) {
	const least = 4.5 // WCAG's contrast for small text
	theme := Theme()
	light := func(c Color) float64 { return toXYZ.apply(linear(c))[1] + 0.05 }
	for _, c := range append([]Color{theme.Text, theme.Muted, theme.Accent, theme.Good, theme.Warn, theme.Bad}, theme.Players...) {
		if contrast := light(c) / light(theme.Panel); contrast < least {
			t.Errorf("%x has a contrast of %.1f", c, contrast)
		}
	}
}

func TestNoTwoPlayersShareColourAndLap(t *testing.T) {
	type look struct {
		Color
		lap int
	}
	seen := map[look]bool{}
	for id := range 65 {
		c, lap := Theme().Player(id)
		if seen[look{c, lap}] {
			t.Errorf("player %d looks like an earlier one", id)
		}
		seen[look{c, lap}] = true
	}
}
