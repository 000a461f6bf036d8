package session

import (
	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/wire"
)

// adoptVersion answers a refusal of the hello's fingerprint. If the host's version of the game
// fits this one, it puts the host's fingerprint in the hello and returns nil. Otherwise it
// returns the reason to give up.
func (s *Session) adoptVersion(refusal *wire.Refusal) error {
	if refusal.Game == nil || s.config.Hello.Schema == "" || s.adopting {
		return refusal
	}
	if difference := schema.Difference(s.config.Description, refusal.Game); difference != "" {
		return &wire.Refusal{Code: wire.CodeSchema, Text: wire.CleanText("the host's game does not fit: "+difference, wire.MaxReason)}
	}
	s.config.Hello.Schema, s.adopting = refusal.Game.Fingerprint, true
	return nil
}
