package session

import (
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// guessFor is how long a client tries earlier fingerprints on a host of release 1.
const guessFor = 10 * time.Second

// versions is the search for a fingerprint that the host accepts, and that belongs to a
// version of the game that fits this one. Each attempt is a new connection.
type versions struct {
	started   bool
	deadline  time.Duration
	guesses   []string // not yet tried
	described bool     // the host has described its game, and its fingerprint is being tried
}

// nextVersion answers a refusal of the hello's fingerprint. It puts another in the hello
// and returns nil, or returns the reason to give up.
func (m *Machine) nextVersion(now time.Duration, refusal *wire.Refusal) error {
	v, identity, hello := &m.versions, m.config.Identity, &m.config.Hello
	if hello.Schema == "" || v.described {
		return refusal
	}
	if refusal.Game != nil {
		if difference := identity.Difference(refusal.Game); difference != "" {
			return otherGame(difference)
		}
		hello.Schema, v.described = refusal.Game.Fingerprint, true
		return nil
	}
	if !v.started {
		v.started, v.deadline, v.guesses = true, now+guessFor, identity.Earlier()
		if own := identity.Description.Fingerprint; hello.Schema != own { // the host has changed since the last welcome
			v.guesses = append([]string{own}, v.guesses...)
		}
	}
	if len(v.guesses) == 0 || now >= v.deadline {
		return refusal
	}
	hello.Schema, v.guesses = v.guesses[0], v.guesses[1:]
	return nil
}

// checkVersion refuses a welcome whose rows this game cannot use. That takes a game
// that still lists an earlier fingerprint after a change to its entity or input.
func (m *Machine) checkVersion(w *wire.Welcome) error {
	m.versions = versions{}
	if schema := m.config.Hello.Schema; schema == "" || schema == m.config.Identity.Description.Fingerprint {
		return nil
	}
	if difference := m.config.Identity.FieldsDifference(w.TickRate, w.Entity, w.Input); difference != "" {
		return otherGame(difference)
	}
	return nil
}

func otherGame(difference string) error {
	return &wire.Refusal{Code: wire.CodeSchema, Text: wire.CleanText("the host's game does not fit: "+difference, wire.MaxReason)}
}
