package assets

import (
	"math"
	"slices"
	"testing"
)

type matrix [3][3]float64

// vision turns a colour in linear RGB into the one that is seen.
type vision func([3]float64) [3]float64

// visions holds the matrices of Machado, Oliveira and Fernandes (2009) at full
// severity. Theirs is the weaker model of tritanopia, so Brettel's is there too.
var visions = map[string]vision{
	"typical vision":       matrix{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}.apply,
	"protanopia":           matrix{{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}}.apply,
	"deuteranopia":         matrix{{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}}.apply,
	"tritanopia":           matrix{{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}}.apply,
	"Brettel's tritanopia": brettelTritanopia,
}

// brettelTritanopia projects onto one of the two half-planes of Brettel, Viénot and
// Mollon (1997), with the coefficients that DaltonLens gives for linear sRGB.
func brettelTritanopia(rgb [3]float64) [3]float64 {
	if 0.03901*rgb[0]-0.02788*rgb[1]-0.01113*rgb[2] >= 0 {
		return matrix{{1.01277, 0.13548, -0.14826}, {-0.01243, 0.86812, 0.14431}, {0.07589, 0.80500, 0.11911}}.apply(rgb)
	}
	return matrix{{0.93678, 0.18979, -0.12657}, {0.06154, 0.81526, 0.12320}, {-0.37562, 1.12767, 0.24796}}.apply(rgb)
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
func difference(a, b Color, see vision) float64 {
	p, q := toXYZ.apply(see(linear(a))), toXYZ.apply(see(linear(b)))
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

func TestTeamsAreFarApartWithAnyColourVision(t *testing.T) {
	const far = 60 // three times what tells two players apart, since a pass leaves no time to look
	for name, vision := range visions {
		one, two := Theme().Team(1), Theme().Team(2)
		if d := difference(one, two, vision); d < far {
			t.Errorf("with %s the teams differ by %.1f", name, d)
		}
		if d := min(difference(one, Theme().Mown, vision), difference(two, Theme().Mown, vision)); d < 2*far/3 {
			t.Errorf("with %s a team differs from the grass by %.1f", name, d)
		}
	}
}

func TestWordsCanBeReadOnAPanel(t *testing.T) {
	const least = 4.5 // WCAG's contrast for small text
	theme := Theme()
	light := func(c Color) float64 { return toXYZ.apply(linear(c))[1] + 0.05 }
	for _, c := range slices.Concat([]Color{theme.Text, theme.Muted, theme.Accent, theme.Good, theme.Warn, theme.Bad}, theme.Players, theme.Teams) {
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
