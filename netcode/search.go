package netcode

import (
	"context"
	"encoding/json"
	"net/netip"
	"time"

	"example.com/hindsight/netcode/internal/transport/lan"
)

// Host is a server that [Search] found.
type Host struct {
	Addr       netip.AddrPort
	Ping       time.Duration
	About      string // from [ServerOptions.Describe], cleaned and cut to 40 characters
	Players    int    // in all public rooms
	MaxPlayers int
	Password   bool // one is needed
}

// description is a server's answer to a search.
type description struct {
	Game       string `json:"game"`
	About      string `json:"about,omitempty"`
	Players    int    `json:"players"`
	MaxPlayers int    `json:"max_players"`
	Password   bool   `json:"password,omitempty"`
}

// maxAbout keeps a description within the room that a search leaves for it.
const maxAbout = 40

// Search broadcasts on the local networks for servers of game that listen on
// port, and returns those that have answered when ctx ends. Give ctx a time-out
// of about a second.
func Search[E, I any](ctx context.Context, game Game[E, I], port int) ([]Host, error) {
	answers, err := lan.Search(ctx, port)
	var hosts []Host
	for _, answer := range answers {
		if host, ok := parseAnswer(answer, game.Name); ok {
			hosts = append(hosts, host)
		}
	}
	return hosts, err
}

func parseAnswer(answer lan.Found, game string) (Host, bool) {
	var d description
	if json.Unmarshal(answer.Description, &d) != nil || d.Game != CleanText(game, maxAbout) {
		return Host{}, false
	}
	return Host{answer.Addr, answer.Ping, CleanText(d.About, maxAbout), max(d.Players, 0), max(d.MaxPlayers, 0), d.Password}, true
}

func (s *Server[E, I]) describe() []byte {
	if s.lobby.StandsBy() {
		return []byte("{}") // of no game, so it is in no list
	}
	players, seats := s.lobby.PublicSeats()
	d := description{
		Game:       CleanText(s.game.name, maxAbout),
		Players:    players,
		MaxPlayers: seats,
		Password:   s.options.Password != "",
	}
	if s.options.Describe != nil {
		d.About = CleanText(s.options.Describe(), maxAbout)
	}
	b, _ := json.Marshal(d) // strings and numbers cannot fail
	return b
}
