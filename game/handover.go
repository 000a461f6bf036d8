//go:build !server

package game

import (
	"strings"

	"example.com/hindsight/game/internal/session"
)

// followHost keeps a match up to date with a change of its host, to or from this window.
func (w *window) followHost() {
	m := w.match
	// An invitation goes on leading to the game, but an address does not.
	if host := m.client.Succession().Host; host != "" && !strings.HasPrefix(host, "http") {
		m.address = host
	}
	if m.server != nil {
		select {
		case <-m.server.Moved():
			w.closeLater(m.server.Close)
			m.server, m.retired = nil, m.server
			m.hud.Host(nil)
		default:
		}
	} else if server := session.Inherited(m.client); server != nil && server != m.retired {
		m.server = server
		m.hud.Host(server.Invitations())
		server.WatchHub(m.registered)
	}
}
