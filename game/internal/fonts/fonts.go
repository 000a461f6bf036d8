// Package fonts finds system fonts for the characters that the Go fonts lack. It
// touches the disk only once such a character turns up, and never within a frame.
package fonts

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
)

const (
	// maxFonts bounds the memory that other players' words can claim. Beyond it,
	// further scripts show as boxes.
	maxFonts = 16
	// maxWanted bounds the characters that wait. One that finds no room is asked
	// for again by the next text that has it.
	maxWanted = 1024
)

// Finder looks for fonts in the background.
type Finder struct {
	wanted chan rune
	found  chan *text.GoTextFaceSource
}

// NewFinder starts a finder, which runs until [Finder.Close].
func NewFinder(log *slog.Logger) *Finder {
	f := &Finder{make(chan rune, maxWanted), make(chan *text.GoTextFaceSource, maxFonts)}
	go f.serve(log)
	return f
}

// Want asks for fonts for s. It does not block.
func (f *Finder) Want(s string) {
	for _, r := range s {
		if r > unicode.MaxLatin1 && unicode.IsGraphic(r) && !unicode.Is(unicode.Variation_Selector, r) {
			select {
			case f.wanted <- r:
			default:
			}
		}
	}
}

// Found returns a font that has been loaded since the last call, or nil.
func (f *Finder) Found() *text.GoTextFaceSource {
	select {
	case source := <-f.found:
		return source
	default:
		return nil
	}
}

// Close ends the search. Do not call Want after it.
func (f *Finder) Close() { close(f.wanted) }

func (f *Finder) serve(log *slog.Logger) {
	own, _ := sfnt.Parse(goregular.TTF) // built in, so sound
	installed := sync.OnceValue(func() []fontscan.Footprint { return scan(log) })
	var tried []fontscan.RuneSet
	for r := range f.wanted {
		if glyph, _ := own.GlyphIndex(nil, r); glyph != 0 || len(tried) == maxFonts ||
			slices.ContainsFunc(tried, func(s fontscan.RuneSet) bool { return s.Contains(r) }) {
			continue
		}
		i := slices.IndexFunc(installed(), func(p fontscan.Footprint) bool { return p.Runes.Contains(r) })
		if i < 0 {
			continue
		}
		best := installed()[i]
		tried = append(tried, best.Runes)
		if source, err := load(best.Location); err != nil {
			log.Warn("cannot load a font", "file", best.Location.File, "cause", err)
		} else {
			f.found <- source
		}
	}
}

// scan lists the system's fonts, best first. An index in the user's cache folder
// makes that quick after the first time.
func scan(log *slog.Logger) []fontscan.Footprint {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	all, err := fontscan.SystemFonts(slog.NewLogLogger(log.Handler(), slog.LevelDebug), filepath.Join(cache, "hindsight"))
	if err != nil {
		log.Warn("cannot list the system's fonts, so some scripts will show as boxes", "cause", err)
	}
	slices.SortStableFunc(all, func(a, b fontscan.Footprint) int { return cmp.Compare(styleMismatch(a), styleMismatch(b)) })
	return all
}

// styleMismatch scores how much a font differs from the Go fonts, which are upright,
// of normal weight, and without serifs.
func styleMismatch(p fontscan.Footprint) int {
	odd := 0
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(p.Family, w) })
	}
	for weight, fault := range [...]bool{
		!has("noto", "segoe", "apple"), // the families that systems ship to cover the world's scripts
		!has("sans", "ui", "gothic", "emoji") || has("mono"),
		p.Aspect.Weight != font.WeightNormal || p.Aspect.Stretch != font.StretchNormal,
		p.Aspect.Style != font.StyleNormal,
		has("lastresort", "unifont"), // they claim every character
	} {
		if fault {
			odd += 1 << weight
		}
	}
	return odd
}

func load(at fontscan.Location) (*text.GoTextFaceSource, error) {
	file, err := os.ReadFile(at.File)
	if err != nil {
		return nil, err
	}
	sources, err := text.NewGoTextFaceSourcesFromCollection(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	if int(at.Index) >= len(sources) {
		return nil, fmt.Errorf("it no longer has a font %d", at.Index)
	}
	return sources[at.Index], nil
}
