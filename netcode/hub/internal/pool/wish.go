package pool

import (
	"net/url"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// Wish is what a player asks of the pool, in the query of signal.RouteJoin. All may be zero.
type Wish struct {
	invite.Wish
	// Host is where the player has a seat to resume.
	Host invite.Code
}

// ParseWish takes a stranger's query. It leaves out what makes no sense.
func ParseWish(query url.Values) Wish {
	host, _ := invite.ParseCode(query.Get("host"))
	return Wish{Host: host, Wish: invite.Wish{
		Room: wire.CleanText(query.Get("room"), wire.MaxName), Region: signal.CleanRegion(query.Get("region")),
		Spectate: query.Get("spectate") != "",
	}}
}

// Query is the inverse of ParseWish, with the pool's code.
func (w Wish) Query() url.Values {
	query := url.Values{"code": {string(invite.Play)}, "room": {w.Room}, "region": {w.Region}, "host": {string(w.Host)}}
	if w.Spectate {
		query.Set("spectate", "1")
	}
	return query
}

// Resume returns the request for a player who goes back to its host.
func (w Wish) Resume() signal.Request {
	room, _ := splitName(w.Room)
	return signal.Request{Room: room}
}

// Anew returns the wish of a player whose host has gone. A numbered room has gone with
// it, and any other will do. A room with a name of its own is still wanted.
func (w Wish) Anew() Wish {
	if _, tag := splitName(w.Room); tag != "" {
		w.Room = ""
	}
	w.Host = ""
	return w
}
