package stage

import (
	"image/color"

	"example.com/hindsight/assets"
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/scenes/scene"
)

// PlayerColor returns the colour that a player wears.
func PlayerColor(player int) color.NRGBA {
	c, _ := assets.Theme().Player(player)
	return c.NRGBA
}

// TeamColor returns the colour that a team wears.
func TeamColor(team scene.Team) color.NRGBA { return assets.Theme().Team(int(team)).NRGBA }

// marks tell apart the players who share a colour: with none as the first, there
// are enough for a room of 64. Sizes are shares of the marked shape's radius.
var marks = [...]struct {
	shape ui.Shape
	size  float64
}{
	{ui.Disc, 0.32}, {ui.Cross, 0.55}, {ui.Triangle, 0.55}, {ui.Ring, 0.6},
	{ui.Diamond, 0.58}, {ui.Square, 0.52}, {ui.Disc, 0.66},
}

// Badge draws a disc in a player's colour, with the player's mark.
func Badge(c *ui.Context, player int, x, y, radius float64) {
	c.Mark(ui.Disc, x, y, radius, PlayerColor(player))
	mark(c, player, x, y, radius)
}

// MemberColor returns the colour of a player's team, or the player's own in a scene without teams.
func MemberColor(m scene.Member) color.NRGBA {
	if m.Team != 0 {
		return TeamColor(m.Team)
	}
	return PlayerColor(m.Player)
}

func mark(c *ui.Context, player int, x, y, radius float64) {
	if _, lap := assets.Theme().Player(player); lap > 0 {
		m := marks[(lap-1)%len(marks)]
		// A mark is rasterised at its size, and the host chooses the size of shapes.
		const maxRadius = 32
		c.Mark(m.shape, x, y, min(radius, maxRadius)*m.size, ui.Backdrop)
	}
}

func colorOf(shape *scene.Shape) color.NRGBA {
	c := assets.Theme().Shade(shape.Shade).NRGBA
	if shape.Owner != 0 {
		c = PlayerColor(int(shape.Owner))
	} else if shape.Kind != scene.Disc {
		c = lighten(c, 0.2) // bodies are a scene's subject, where discs are its ground
	}
	// Short of white, so that a lit shape still shows whose it is.
	const brightest = 0.45
	return lighten(c, brightest*clamp(shape.Flash))
}

func lighten(c color.NRGBA, share float64) color.NRGBA {
	lift := func(v uint8) uint8 { return v + uint8(float64(0xff-v)*share) }
	return color.NRGBA{lift(c.R), lift(c.G), lift(c.B), c.A}
}
