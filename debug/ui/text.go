package ui

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
)

// Style says how text looks. The zero value is 12 units high, in [Ink], and
// starts at the place given.
type Style struct {
	Size  float64
	Color color.NRGBA
	Bold  bool
	Align Align
}

// Align says which part of a line of text is at the place given.
type Align int

// The alignments.
const (
	Left Align = iota
	Center
	Right
)

const (
	defaultSize = 12
	// capHeight is the height of the Go fonts' capitals, as a share of their size.
	capHeight = 0.72
	// maxRuns is how many lines are shaped before those not used since the last
	// such time are forgotten.
	maxRuns = 512
)

var (
	regular   = goFont(goregular.TTF)
	bold      = goFont(gobold.TTF)
	fallbacks []*text.GoTextFaceSource
)

func goFont(file []byte) func() *text.GoTextFaceSource {
	return sync.OnceValue(func() *text.GoTextFaceSource {
		source, err := text.NewGoTextFaceSource(bytes.NewReader(file))
		if err != nil {
			panic("ui: an embedded font is damaged: " + err.Error())
		}
		return source
	})
}

// AddFallback adds a font for the characters that the Go fonts and earlier
// fallbacks lack. Each Context takes it up at its next [Context.Begin].
func AddFallback(font *text.GoTextFaceSource) { fallbacks = append(fallbacks, font) }

// Text draws one line whose capitals are centred on y, and returns its width.
func (c *Context) Text(s string, x, y float64, style Style) float64 {
	r := c.shape(s, style)
	if !r.placed {
		r.place(s, &c.atlas)
	}
	width := r.width / c.scale
	baseline := y + cmp.Or(style.Size, defaultSize)*capHeight/2
	origin := image.Pt(c.pixels(x-width*float64(style.Align)/2), c.pixels(baseline))
	tint := cmp.Or(style.Color, Ink)
	for _, g := range r.glyphs {
		c.quad(g.to.Add(origin), g.from, tint)
	}
	return width
}

// Label draws one line in a box: centred from top to bottom, aligned within it,
// and cut as by [Context.Fit].
func (c *Context) Label(r Rect, s string, style Style) {
	c.Text(c.Fit(s, r.W, style), r.X+r.W*float64(style.Align)/2, r.Y+r.H/2, style)
}

// Measure returns the width of one line.
func (c *Context) Measure(s string, style Style) float64 { return c.shape(s, style).width / c.scale }

// Fit returns s, or as much of it as fits a width with an ellipsis after it.
func (c *Context) Fit(s string, width float64, style Style) string {
	// Half a pixel of slack, so that text fits a box that was made to its measure.
	if c.Measure(s, style) <= width+0.5/c.scale {
		return s
	}
	runes := []rune(s)
	cut := func(n int) string { return strings.TrimRight(string(runes[:n]), " ") + "…" }
	fits, tooLong := 0, len(runes)
	for tooLong-fits > 1 {
		if n := (fits + tooLong) / 2; c.Measure(cut(n), style) <= width {
			fits = n
		} else {
			tooLong = n
		}
	}
	return cut(fits)
}

// Wrap breaks s at spaces into lines of at most a width. A longer word has a line
// to itself.
func (c *Context) Wrap(s string, width float64, style Style) []string {
	var lines []string
	space, used := c.Measure(" ", style), 0.0
	for word := range strings.FieldsSeq(s) {
		w := c.Measure(word, style)
		if used += space + w; len(lines) == 0 || used > width {
			lines, used = append(lines, word), w
		} else {
			lines[len(lines)-1] += " " + word
		}
	}
	return lines
}

// typesetter remembers shaped lines, because shaping costs far more than drawing.
type typesetter struct {
	fonts      int // how many fallbacks there were when it was made
	new, older map[runKey]*run
}

type runKey struct {
	text string
	size int // in pixels
	bold bool
}

// run is a shaped line, in pixels from the left end of its baseline.
type run struct {
	face   text.Face
	width  float64
	placed bool // its glyphs are in the atlas, which measuring alone does not need
	glyphs []glyph
}

type glyph struct{ to, from image.Rectangle }

func (c *Context) shape(s string, style Style) *run {
	t := &c.text
	key := runKey{s, max(c.pixels(cmp.Or(style.Size, defaultSize)), 1), style.Bold}
	r := t.new[key]
	if r != nil {
		return r
	}
	if r = t.older[key]; r == nil {
		r = &run{face: key.face()}
		r.width = text.AdvanceAt(s, len(s), r.face)
	}
	if t.new == nil || len(t.new) == maxRuns {
		t.new, t.older = map[runKey]*run{}, t.new
	}
	t.new[key] = r
	return r
}

func (k runKey) face() text.Face {
	first := regular
	if k.bold {
		first = bold
	}
	var faces []text.Face
	for _, source := range slices.Concat([]*text.GoTextFaceSource{first()}, fallbacks) {
		faces = append(faces, &text.GoTextFace{Source: source, Size: float64(k.size)})
	}
	if len(faces) > 1 {
		if all, err := text.NewMultiFace(faces...); err == nil {
			return all
		}
	}
	return faces[0]
}

func (r *run) place(s string, a *atlas) {
	r.placed = true
	ascent := int(r.face.Metrics().HAscent)
	for _, g := range text.AppendGlyphs(nil, s, r.face, nil) {
		if g.Image != nil {
			from := a.glyph(g.Image)
			corner := image.Pt(int(g.X), int(g.Y)-ascent)
			r.glyphs = append(r.glyphs, glyph{image.Rectangle{corner, corner.Add(from.Size())}, from})
		}
	}
}
