package assets

import (
	"encoding/json"
	"fmt"
	"image/color"
	"io/fs"
	"sync"
)

// Color is an opaque colour, written "#rrggbb" in the theme's file. It is a
// [color.Color].
type Color struct{ color.NRGBA }

// UnmarshalText reads "#rrggbb".
func (c *Color) UnmarshalText(text []byte) error {
	c.A = 0xff
	if _, err := fmt.Sscanf(string(text), "#%02x%02x%02x", &c.R, &c.G, &c.B); err != nil {
		return fmt.Errorf("colour %q is not #rrggbb: %w", text, err)
	}
	return nil
}

// Palette is the colours of web/theme.json.
type Palette struct {
	Backdrop, Field, Grid, Wall Color // around the world, and in it
	Verge, Turf, Mown, Chalk    Color // around a pitch, its two stripes, and its lines
	Panel, Edge                 Color // a panel and its outline
	Text, Muted, Accent         Color
	Good, Warn, Bad             Color

	Shades  []Color // of shapes that nobody owns
	Players []Color // see [Palette.Player]
	Teams   []Color // see [Palette.Team]
}

// Theme returns the palette. Callers share it and must not change it.
func Theme() *Palette { return theme() }

var theme = sync.OnceValue(func() *Palette {
	var p Palette
	text, err := fs.ReadFile(Web(), "theme.json")
	if err == nil {
		err = json.Unmarshal(text, &p)
	}
	if err != nil {
		panic(fmt.Sprintf("assets: the built-in theme is broken: %v", err))
	}
	return &p
})

// Shade returns neutral colour n, modulo their number.
func (p *Palette) Shade(n uint8) Color { return p.Shades[int(n)%len(p.Shades)] }

// Player returns the colour of the player with that ID, and the number of times
// that the colours have been handed out before. Players who share a colour are told
// apart by a mark for that lap. An ID below 1 names nobody, and gets Muted.
func (p *Palette) Player(id int) (c Color, lap int) {
	if id < 1 {
		return p.Muted, 0
	}
	return p.Players[(id-1)%len(p.Players)], (id - 1) / len(p.Players)
}

// Team returns the colour of team 1 or 2. Any other number gets Muted.
func (p *Palette) Team(n int) Color {
	if n < 1 || n > len(p.Teams) {
		return p.Muted
	}
	return p.Teams[n-1]
}
