package schema

import (
	"reflect"
	"slices"
)

// An end built on release 1 knows only its fingerprint, which is a hash. To recognise one
// that has an earlier version of the game, this file computes the fingerprints of the game
// with some of its types and fields left out.

const (
	// maxAncestors and maxHashed, in bytes, bound a host's search to some tens of ms.
	maxAncestors = 1 << 14
	maxHashed    = 16 << 20
	// maxGuesses bounds a client's search, in which each guess costs a connection.
	maxGuesses = 128
)

// What it costs to suppose that something is an addition. The cheapest versions are tried
// first. Games tend to add whole types, and to add at the end of a list.
const (
	typeCost   = 2
	fieldCost  = 3
	middleCost = 2 // more, if something later in its list stays
	firstCost  = 4 // more for a struct's first field, which it most likely began with
	maxCost    = 40
)

// list is the events, the commands, or the fields of one struct, in the game's order.
type list struct {
	role   string       // of a list of types
	parent reflect.Type // of a list of fields
	items  [][]span     // where each is in the text: a struct may be used in many places
}

type span struct{ start, end int }

// addParts enters the parts of an outline whose text begins at offset.
func (id *Identity) addParts(role string, parts []part, offset int) {
	for _, p := range parts {
		want := list{parent: p.parent}
		if p.parent == nil {
			want.role = role
		}
		at := slices.IndexFunc(id.lists, func(l list) bool { return l.role == want.role && l.parent == want.parent })
		if at < 0 {
			at, id.lists = len(id.lists), append(id.lists, want)
		}
		l := &id.lists[at]
		l.items = append(l.items, make([][]span, max(p.index+1-len(l.items), 0))...)
		l.items[p.index] = append(l.items[p.index], span{offset + p.start, offset + p.end})
	}
}

// ancestors returns the fingerprints of at most limit versions of the game that lack some
// of its types and fields, the likeliest first.
func (id *Identity) ancestors(limit int) []string {
	s := search{Identity: id, seen: map[string]bool{}, limit: limit, hashesLeft: 2 * limit}
	for cost := 1; cost <= maxCost; cost++ {
		s.remove(nil, 0, 0, cost)
	}
	return s.found
}

type search struct {
	*Identity
	found             []string
	seen              map[string]bool // a field of a type that is left out changes nothing
	limit, hashesLeft int
	scratch           []byte
}

// remove tries each way to leave out further items for exactly cost. Each list is walked
// from its end, and skipped is how many items of lists[first] are already decided.
func (s *search) remove(removed []span, first, skipped, cost int) {
	if cost == 0 {
		s.add(removed)
	}
	for i := first; i < len(s.lists) && cost >= typeCost; i, skipped = i+1, 0 {
		l := &s.lists[i]
		price := typeCost
		if l.parent != nil {
			price = fieldCost
		}
		for back := skipped; back < len(l.items) && len(s.found) < s.limit && s.hashesLeft > 0; back++ {
			if back == skipped+1 {
				price += middleCost
			}
			if l.parent != nil && back == len(l.items)-1 {
				price += firstCost
			}
			if price > cost {
				break
			}
			s.remove(slices.Concat(removed, l.items[len(l.items)-1-back]), i, back+1, cost-price)
		}
	}
}

// add enters the fingerprint of the text without the spans, which it reorders.
func (s *search) add(removed []span) {
	slices.SortFunc(removed, func(a, b span) int { return a.start - b.start })
	text, from := s.scratch[:0], 0
	for _, gap := range removed {
		if gap.start >= from { // or else it lies within the last
			text, from = append(text, s.text[from:gap.start]...), gap.end
		}
	}
	text = append(text, s.text[from:]...)
	s.scratch = text
	s.hashesLeft--
	if fingerprint := fingerprintOf(s.scratch); !s.seen[fingerprint] {
		s.seen[fingerprint] = true
		s.found = append(s.found, fingerprint)
	}
}
