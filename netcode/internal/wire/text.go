package wire

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxName bounds a name, in characters.
const MaxName = 32

// maxMarks bounds the accents on one letter. Scripts need a few; a tower of them
// would cover other lines.
const maxMarks = 4

// CleanText is netcode.CleanText.
func CleanText(text string, limit int) string {
	var kept []rune
	space, marks := false, 0
	for _, r := range text {
		joins := r == '\u200c' || r == '\u200d' || unicode.Is(unicode.Mn, r) // Persian and emoji need the first two
		switch {
		case unicode.IsSpace(r):
			space = len(kept) > 0
			continue
		case joins && (len(kept) == 0 || space || marks == maxMarks):
			continue
		case joins:
			marks++
		case r == utf8.RuneError || r == '\u2800' ||
			unicode.In(r, unicode.Cc, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point):
			continue
		default:
			marks = 0
		}
		if space {
			kept, space = append(kept, ' '), false
		}
		if kept = append(kept, r); len(kept) >= limit {
			break
		}
	}
	return strings.TrimRight(string(kept[:min(len(kept), max(limit, 0))]), " ")
}
