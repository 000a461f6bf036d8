package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.com/hindsight/netcode/internal/wire"
)

// Identity tells whether another end plays the same game, in a version that can play
// with this one. It is safe for concurrent use.
type Identity struct {
	Description wire.Description

	listed   []string // the fingerprints that the game names as its earlier versions
	text     []byte   // what the fingerprint hashes
	lists    []list   // the additions that an earlier version may have lacked
	searched func() []string
}

// NewIdentity returns the identity of a game with that tick rate, types and earlier fingerprints.
func NewIdentity(name string, ticks wire.Ticks, entity, input []wire.Field, events, commands Types, earlier []string) (*Identity, error) {
	for _, fingerprint := range earlier {
		if !isFingerprint(fingerprint) {
			return nil, fmt.Errorf("%q is not a fingerprint, which is %d lower-case hexadecimal digits", fingerprint, 2*fingerprintSize)
		}
	}
	id := &Identity{listed: slices.Clone(earlier), text: fmt.Appendf(nil, "%q [%s] [%s]", name, fieldsText(entity), fieldsText(input))}
	id.Description = wire.Description{Name: name, Entity: entity, Input: input, TickRate: ticks, Messages: map[string]string{}}
	if ticks != 0 {
		id.text = fmt.Appendf(id.text, " %d Hz", ticks)
	}
	id.addTypes("event", events)
	id.addTypes("command", commands)
	id.Description.Fingerprint = fingerprintOf(id.text)
	id.searched = sync.OnceValue(func() []string { return id.ancestors(min(maxAncestors, maxHashed/len(id.text))) })
	return id, nil
}

func (id *Identity) addTypes(role string, types Types) {
	id.text = append(id.text, ' ')
	id.addParts(role, types.outline.parts, len(id.text))
	id.text = append(id.text, types.outline.text...)
	for path, kind := range types.outline.kinds {
		id.Description.Messages[role+" "+path] = kind
	}
}

const fingerprintSize = 8 // bytes

func fingerprintOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:fingerprintSize])
}

func isFingerprint(s string) bool {
	return len(s) == 2*fingerprintSize && strings.Trim(s, "0123456789abcdef") == ""
}

// fieldsText is the fingerprint's text for an entity or an input. It must never change.
func fieldsText(fields []wire.Field) string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		texts[i] = fmt.Sprintf("{%s %s %v %d %d}", f.Name, f.Blend, f.Scale, f.Min, f.Max)
		if f.Owner {
			texts[i] += "owner"
		}
		if f.Bytes > 0 {
			texts[i] += fmt.Sprint("bytes=", f.Bytes)
		}
	}
	return strings.Join(texts, " ")
}

// Check is the host's side: it returns nil if the hello's game may join. The first hello
// with an unknown fingerprint and no wire.Describe starts a search of some milliseconds,
// so call it outside any tick.
func (id *Identity) Check(hello *wire.Hello) *wire.Refusal {
	own := &id.Description
	fits := hello.Schema == "" || hello.Schema == own.Fingerprint || slices.Contains(id.listed, hello.Schema)
	switch describe := hello.Features.Has(wire.Describe); {
	case id.NeedsState() && !hello.Features.Has(wire.State) && (fits || !describe):
		return &wire.Refusal{Code: wire.CodeSchema, Text: fmt.Sprintf(
			"%q has strings, over %d fields or a tick rate of its own, and this client is too old for that; update it",
			wire.CleanText(own.Name, wire.MaxName), wire.MaxFields)}
	case fits:
		return nil
	case describe:
		return &wire.Refusal{Code: wire.CodeSchema, Game: own, Text: "the client's game differs; it was sent the host's types, and comes back if they fit"}
	case slices.Contains(id.searched(), hello.Schema):
		return nil
	}
	return &wire.Refusal{Code: wire.CodeSchema, Text: fmt.Sprintf(
		"the host runs %q, and this client (fingerprint %s) another game or a version that does not fit; use the same release on both",
		wire.CleanText(own.Name, wire.MaxName), wire.CleanText(hello.Schema, 2*fingerprintSize))}
}

// NeedsState reports whether only a client with the feature wire.State can play the game.
func (id *Identity) NeedsState() bool {
	return wire.NeedsState(id.Description.Entity, id.Description.TickRate)
}

// Earlier returns the fingerprints to try on a host that refuses this game without
// describing its own, the likeliest first: those that the game lists, or else guesses.
func (id *Identity) Earlier() []string {
	if len(id.listed) > 0 {
		return id.listed
	}
	return id.ancestors(maxGuesses)
}

// Difference is the client's side: it names what keeps this game from playing with the
// host's, or returns "" if nothing does. They fit if all is equal but for events, commands
// and fields of those, which only one of the two has added. A rename is thus a difference.
func (id *Identity) Difference(host *wire.Description) string {
	own := &id.Description
	if host.Name != own.Name {
		return fmt.Sprintf("it runs %q, and this client %q", wire.CleanText(host.Name, wire.MaxName), own.Name)
	}
	if d := id.FieldsDifference(host.TickRate, host.Entity, host.Input); d != "" {
		return d
	}
	for _, path := range slices.Sorted(maps.Keys(own.Messages)) {
		if kind, ok := host.Messages[path]; ok && kind != own.Messages[path] {
			return fmt.Sprintf("%s is %s there and %s here", path, kind, own.Messages[path])
		}
	}
	if there, here := firstExtra(host.Messages, own.Messages), firstExtra(own.Messages, host.Messages); there != "" && here != "" {
		return fmt.Sprintf("only the host has %s, and only this client %s", there, here)
	}
	return ""
}

// firstExtra returns the first path that a has and b lacks, or "".
func firstExtra(a, b map[string]string) string {
	for _, path := range slices.Sorted(maps.Keys(a)) {
		if _, ok := b[path]; !ok {
			return path
		}
	}
	return ""
}

// FieldsDifference is Difference for the host's tick rate, entity and input alone.
func (id *Identity) FieldsDifference(ticks wire.Ticks, entity, input []wire.Field) string {
	if there, here := ticks.PerSecond(), id.Description.TickRate.PerSecond(); there != here {
		return fmt.Sprintf("the tick rate is %d there and %d here", there, here)
	}
	if d := fieldsDifference("entity", entity, id.Description.Entity); d != "" {
		return d
	}
	return fieldsDifference("input", input, id.Description.Input)
}

func fieldsDifference(of string, there, here []wire.Field) string {
	for i := range max(len(there), len(here)) {
		switch {
		case i >= len(here):
			return fmt.Sprintf("only the host has the %s field %s", of, there[i].Name)
		case i >= len(there):
			return fmt.Sprintf("only this client has the %s field %s", of, here[i].Name)
		case there[i].Name != here[i].Name:
			return fmt.Sprintf("%s field %d is %s there and %s here", of, i+1, there[i].Name, here[i].Name)
		case there[i] != here[i]:
			return fmt.Sprintf("the %s field %s has another type or net tag there", of, here[i].Name)
		}
	}
	return ""
}
