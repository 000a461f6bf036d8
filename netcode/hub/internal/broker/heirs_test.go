package broker

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyTheNamedHeirGetsACodeAndOnlyWhileItsGameLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var h heirs
		owner, ann, bob := []byte("owner"), []byte("Ann"), []byte("Bob")
		try := func(when string, key []byte, want bool) {
			t.Helper()
			if got, end := h.admit("code", key, false); (got != nil) != want {
				t.Errorf("%s, %s is let in: %v", when, key, !want)
			} else if want {
				end()
			}
		}
		game, end := h.admit("code", owner, true)
		h.name(game, ann)
		try("as a stranger", bob, false)
		h.name(game, nil)
		end()
		try("after the host has ended the game", ann, false)

		game, end = h.admit("code", owner, true)
		h.name(game, ann)
		end()
		try("as the heir", ann, true)
		try("after a broken connection", ann, true)
		h.admit("code", owner, true)
		try("in the owner's next game", ann, false)

		game, end = h.admit("code", owner, true)
		h.name(game, ann)
		end()
		time.Sleep(inheritWithin + time.Second)
		try("long afterwards", ann, false)
	})
}
