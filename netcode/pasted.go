package netcode

import (
	"regexp"
	"strings"
	"unicode"
)

// This file is policy: what people paste where an address is wanted. Parsing the
// address itself is in address.go.

// The flags of the command line that a host prints for its friends.
var (
	joinFlag = regexp.MustCompile(`-join[ =]+(\S*)`)
	roomFlag = regexp.MustCompile(`\s--?room[ =]+(\S+)`)
)

// fromPasted finds the address in pasted text, and the room if the text is a
// command line that names one.
func fromPasted(text string) (address, room string) {
	join := joinFlag.FindStringSubmatch(text)
	if join == nil {
		return trimPunctuation(text), ""
	}
	if found := roomFlag.FindStringSubmatch(text); found != nil {
		room = trimPunctuation(found[1])
	}
	return trimPunctuation(join[1]), room
}

// trimPunctuation removes what a chat message or a shell puts around a word.
func trimPunctuation(word string) string {
	return strings.TrimFunc(word, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("\"'`<>(),.“”‘’", r)
	})
}
