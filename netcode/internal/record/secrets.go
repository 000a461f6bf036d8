package record

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"

	"example.com/hindsight/netcode/internal/wire"
)

// minCode is the length from which a private room's name is masked within a longer text too.
// A shorter one would be found in ordinary words.
const minCode = 6

// jsonString matches each string in JSON, and the colon after one that is a member's name.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)

// secrets keeps out of a recording what would let its reader into the game: the seat's token, and
// the name of a private room, which a game's own events may repeat.
type secrets struct {
	rooms map[string]*regexp.Regexp // by name
}

// withhold returns the message as a recording may hold it. It changes nothing that m points to.
func (s *secrets) withhold(m wire.Message) wire.Message {
	if m.Welcome != nil {
		w := *m.Welcome
		if w.Private && w.Room != "" {
			s.add(w.Room)
		}
		w.Token, w.Room, w.Name = "", s.mask(w.Room), s.mask(w.Name)
		w.Events, w.Commands, w.Position, w.Taken = nil, nil, 0, 0 // only the stream needs these
		m.Welcome = &w
	}
	m.Scene, m.Event, m.Row = s.maskPayload(m.Scene), s.maskPayload(m.Event), s.maskPayload(m.Row)
	return m
}

func (s *secrets) add(room string) {
	pattern := regexp.QuoteMeta(room)
	if len(room) < minCode {
		pattern = "^" + pattern + "$"
	}
	if s.rooms == nil {
		s.rooms = map[string]*regexp.Regexp{}
	}
	s.rooms[room] = regexp.MustCompile("(?i)" + pattern) // JSON has made the name valid UTF-8
}

func (s *secrets) mask(text string) string {
	for room, pattern := range s.rooms {
		text = pattern.ReplaceAllLiteralString(text, strings.Repeat("*", utf8.RuneCountInString(room)))
	}
	return text
}

func (s *secrets) maskPayload(p *wire.Payload) *wire.Payload {
	if p == nil || len(s.rooms) == 0 {
		return p
	}
	masked := *p
	masked.Key = s.mask(p.Key)
	masked.Value = jsonString.ReplaceAllFunc(p.Value, func(quoted []byte) []byte {
		var text string
		if json.Unmarshal(quoted, &text) != nil { // a member's name
			return quoted
		}
		quoted, _ = json.Marshal(s.mask(text)) // a string cannot fail
		return quoted
	})
	return &masked
}
