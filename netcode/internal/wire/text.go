package wire

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxName bounds a name, in characters.
const MaxName = 32

// maxMarks bounds the accents on one letter. Scripts need a few; a tower of them
// would cover other lines.
const maxMarks = 4

// The flag of a region, such as Scotland, is blackFlag followed by the region's code in tag
// characters and a cancel tag. Anywhere else, tag characters only hide text.
const blackFlag = '\U0001F3F4'

var flagTags = regexp.MustCompile(`^[\x{E0030}-\x{E0039}\x{E0061}-\x{E007A}]{3,7}\x{E007F}`)

// CleanText is netcode.CleanText.
func CleanText(text string, limit int) string {
	var kept []rune
	space, marks := false, 0
	for at, r := range text {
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
		kept = append(kept, r)
		if r == blackFlag {
			if tags := []rune(flagTags.FindString(text[at+utf8.RuneLen(r):])); len(kept)+len(tags) <= limit {
				kept = append(kept, tags...)
			}
		}
		if len(kept) >= limit {
			break
		}
	}
	return strings.TrimRight(string(kept[:min(len(kept), max(limit, 0))]), " ")
}
