package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"example.com/hindsight/netcode/internal/wire"
)

// Describe returns all that two ends must agree on, for a game with that tick rate and types.
func Describe(name string, ticks wire.Ticks, entity, input []wire.Field, events, commands Types) *wire.Description {
	game := &wire.Description{Name: name, TickRate: ticks, Types: map[string]string{}}
	for role, fields := range map[string][]wire.Field{"entity field ": entity, "input field ": input} {
		for i := 0; i < len(fields); i += fields[i].Columns() {
			game.Types[role+fields[i].Name] = kindOf(fields[i])
		}
	}
	for role, types := range map[string]Types{"event ": events, "command ": commands} {
		for path, kind := range types.outline {
			game.Types[role+path] = kind
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q", name, ticks, game.Types)) // fmt sorts a map's keys
	game.Fingerprint = hex.EncodeToString(sum[:8])
	return game
}

// kindOf says how a field travels, in words that also serve an error message.
func kindOf(f wire.Field) string {
	kind := fmt.Sprintf("%s,scale=%.9g,min=%.10g,max=%.10g", f.Blend, f.Scale, float64(f.Min)/f.Scale, float64(f.Max)/f.Scale)
	if f.Bytes > 0 {
		kind = fmt.Sprint("bytes=", f.Bytes)
	}
	if f.Owner {
		kind += ",owner"
	}
	return kind
}

// Check is the host's side. It returns nil for a client of this very game, and for one that
// adapts to any. Other clients are sent the description, and come back if it fits theirs.
func Check(own *wire.Description, hello *wire.Hello) *wire.Refusal {
	if hello.Schema == "" || hello.Schema == own.Fingerprint {
		return nil
	}
	return &wire.Refusal{Code: wire.CodeSchema, Game: own, Text: "the client's game differs; it was sent the host's types, and comes back if they fit"}
}

// Difference is the client's side. It names what keeps its game from playing with the host's,
// or returns "" if nothing does. Two versions fit if one only adds types and fields to the
// other, so a rename is a difference.
func Difference(own, host *wire.Description) string {
	if host.Name != own.Name {
		return fmt.Sprintf("it runs %q, and this client %q", wire.CleanText(host.Name, wire.MaxName), own.Name)
	}
	if there, here := host.TickRate.PerSecond(), own.TickRate.PerSecond(); there != here {
		return fmt.Sprintf("the tick rate is %d there and %d here", there, here)
	}
	for _, path := range slices.Sorted(maps.Keys(own.Types)) {
		if kind, ok := host.Types[path]; ok && kind != own.Types[path] {
			return fmt.Sprintf("the %s is %s there and %s here", path, kind, own.Types[path])
		}
	}
	if there, here := firstExtra(host.Types, own.Types), firstExtra(own.Types, host.Types); there != "" && here != "" {
		return fmt.Sprintf("only the host has the %s, and only this client the %s", there, here)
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
