//go:build lab && linux

package lab_test

import (
	"bytes"
	"fmt"
	"sync"
	"testing"

	"example.com/hindsight/game/e2e/lab"
)

// listener keeps all that crosses a link.
type listener struct {
	mu    sync.Mutex
	heard []byte
}

func listenOn(link *lab.Link) *listener {
	e := new(listener)
	keep := func(packet []byte) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.heard = append(e.heard, packet...)
	}
	link.Up.Tap(keep)
	link.Down.Tap(keep)
	return e
}

// finds reports whether a text of a dozen bytes or more has crossed, also under a WebSocket's mask.
func (e *listener) finds(text string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return bytes.Contains(unmasked(e.heard), unmasked([]byte(text)))
}

// unmasked cancels any mask with a period of four, by XOR of each byte with the fourth after it.
func unmasked(b []byte) []byte {
	out := make([]byte, len(b)-4)
	for i := range out {
		out[i] = b[i] ^ b[i+4]
	}
	return out
}

func TestAPageOnPlainHTTPGivesAListenerNothingUnlessThePlayerAgrees(t *testing.T) {
	t.Parallel()
	const password, joinData, name, chat = "open sesame street", "a login token of Ann's", "Annabel Lee-Smith", "meet at the windmill"
	for _, c := range []struct {
		name         string
		noUDP, agree bool
	}{{"by WebRTC", false, true}, {"without UDP", true, false}, {"without UDP, agreed", true, true}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			server, player, link := l.Pair(lab.Conditions{NoUDP: c.noUDP})
			server.Host(l.Game(), "-headless", "-entities", "20", "-password", password)
			options := fmt.Sprintf(`{"password": %q, "joinData": %q, "name": %q, "chat": %q, "allowUnencrypted": %v}`, password, joinData, name, chat, c.agree)
			eve := listenOn(link)
			page := watchChromium(t, l, player, playerPage(serveSite(t, l, server), options))
			page.until("chat, or the end", func() bool { return page.last().Chats > 0 || page.last().Error != "" })

			got, exposed, wantError := page.last(), c.noUDP && c.agree, ""
			secrets := []string{password, joinData, name}
			if c.agree {
				secrets = append(secrets, chat, got.Token[:min(len(got.Token), 16)]) // its end changes with each event
			} else {
				wantError = "unencrypted"
			}
			if got.Error != wantError || got.Encrypted == exposed {
				t.Fatalf("the page has %+v", got)
			}
			for _, secret := range secrets {
				if eve.finds(secret) != exposed {
					t.Errorf("a listener finds %q: %v", secret, !exposed)
				}
			}
		})
	}
}

func TestChatGoesOnWhenOnlyUDPPassesAndIsNotLostInAChangeOfTransport(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	server, player, link := l.Pair(lab.Conditions{})
	server.Host(l.Game(), "-headless", "-entities", "20")
	page := watchChromium(t, l, player, playerPage(serveSite(t, l, server), `{"chat": "line"}`))
	page.awaitTransport("webrtc")
	for _, c := range []lab.Conditions{{OnlyUDP: true}, {NoUDP: true}, {}} {
		link.Set(c)
		before := page.samples[page.now()].Chats
		page.until(fmt.Sprintf("all chat with %+v", c), func() bool {
			got := page.last()
			if got.Error != "" {
				t.Fatalf("the page has ended: %s", got.Why)
			}
			return got.Chats >= before+2 && got.ChatLag == 0 && got.Encrypted != c.NoUDP
		})
	}
}
