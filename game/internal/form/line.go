package form

import (
	"strings"
	"unicode"

	"github.com/go-text/typesetting/segmenter"
)

// line is the text of a field, split at the caret.
type line struct {
	before, after []rune
	// selected says that all of it is, so that the next edit replaces it.
	selected bool
}

func (l *line) String() string { return string(l.before) + string(l.after) }

// insert types s, or as much as keeps the line within limit characters. Line
// breaks in pasted text become spaces, and other control characters go.
func (l *line) insert(s string, limit int) {
	if s == "" {
		return
	}
	l.dropSelection()
	for _, r := range strings.ToValidUTF8(s, "") {
		if r == '\n' || r == '\t' {
			r = ' '
		}
		if !unicode.IsControl(r) && len(l.before)+len(l.after) < limit {
			l.before = append(l.before, r)
		}
	}
}

func (l *line) dropSelection() (dropped bool) {
	if dropped = l.selected; dropped {
		*l = line{}
	}
	return dropped
}

// erase removes what lies between the caret and a place, or else the selection.
func (l *line) erase(to int) {
	if l.dropSelection() {
		return
	}
	if to < len(l.before) {
		l.before = l.before[:to]
	} else {
		l.after = l.after[to-len(l.before):]
	}
}

// moveTo puts the caret after that many characters.
func (l *line) moveTo(to int) {
	all := []rune(l.String())
	*l = line{before: all[:to:to], after: all[to:]}
}

// stops returns the places where the caret may stand, which are never inside an
// accented letter or an emoji.
func (l *line) stops() []int {
	var s segmenter.Segmenter
	s.Init([]rune(l.String()))
	stops := []int{0}
	for each := s.GraphemeIterator(); each.Next(); {
		stops = append(stops, each.Grapheme().Offset+len(each.Grapheme().Text))
	}
	return stops
}

// beside returns the stops on either side of the caret, or its own place at an end.
func (l *line) beside() (left, right int) {
	caret := len(l.before)
	for _, stop := range l.stops() {
		if stop < caret {
			left = stop
		} else if stop > caret {
			return left, stop
		}
	}
	return left, caret
}
