package ui

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/font"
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
func AddFallback(source *text.GoTextFaceSource) { fallbacks = append(fallbacks, source) }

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
	return strings.TrimRight(c.start(s, width-c.Measure("…", style), style), " ") + "…"
}

// start returns the longest start of s that fits a width, or else its first character.
func (c *Context) start(s string, width float64, style Style) string {
	var ends []int
	for i := range s {
		ends = append(ends, i)
	}
	if len(ends) < 2 {
		return s
	}
	ends = append(ends[1:], len(s))
	fitting := sort.Search(len(ends), func(i int) bool { return c.Measure(s[:ends[i]], style) > width })
	return s[:ends[max(fitting-1, 0)]]
}

// Wrap breaks s into lines of at most a width: at spaces, and within a word that
// is wider than a line.
func (c *Context) Wrap(s string, width float64, style Style) []string {
	var lines []string
	space, used := c.Measure(" ", style), 0.0
	for word := range strings.FieldsSeq(s) {
		if used += space + c.Measure(word, style); len(lines) > 0 && used <= width {
			lines[len(lines)-1] += " " + word
			continue
		}
		for word != "" {
			line := word
			if c.Measure(word, style) > width {
				line = c.start(word, width, style)
			}
			lines, used, word = append(lines, line), c.Measure(line, style), word[len(line):]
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
	for _, source := range slices.Concat(rightToLeft(k.text), []*text.GoTextFaceSource{first()}, fallbacks) {
		faces = append(faces, &text.GoTextFace{Source: source, Size: float64(k.size)})
	}
	if len(faces) > 1 {
		if all, err := text.NewMultiFace(faces...); err == nil {
			return all
		}
	}
	return faces[0]
}

// rightToLeft returns the fallback for the first right-to-left letter of s, if it
// has one. That font must set the spaces too: a MultiFace lays the pieces of its
// faces from left to right, which would turn the order of the words round.
func rightToLeft(s string) []*text.GoTextFaceSource {
	for _, r := range s {
		if !unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko) {
			continue
		}
		for i, source := range fallbacks {
			if face, ok := source.UnsafeInternal().(*font.Face); ok {
				if _, has := face.NominalGlyph(r); has {
					return fallbacks[i : i+1]
				}
			}
		}
	}
	return nil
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
