package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
)

// maxListBytes is several times the longest list that a hub sends.
const maxListBytes = 1 << 20

// Listing is a game whose host has set [ViaOptions.Listed].
type Listing struct {
	Invitation string
	About      string // from [netcode.ServerOptions.Describe]
	Players    int
	MaxPlayers int
	Password   bool // one is needed
	// Ping is the round trip by way of the hub. A direct path is often shorter.
	Ping time.Duration
}

// List asks the hub at url for the listed hosts of the game with that [netcode.Game.Name].
// Those with the most players come first.
func List(ctx context.Context, url, game string) ([]Listing, error) {
	hub, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	games, rtt, err := fetchGames(ctx, hub)
	var listings []Listing
	for _, g := range games {
		code, bad := invite.ParseCode(string(g.Code))
		if s := g.Cleaned(); bad == nil && s.Game == (signal.Status{Game: game}).Cleaned().Game {
			ping := rtt + time.Duration(max(g.RTT, 0))*time.Millisecond
			listings = append(listings, Listing{hub + string(code), s.About, s.Players, s.MaxPlayers, s.Password, ping})
		}
	}
	return listings, err
}

// fetchGames also returns the round trip to the hub, less the time to connect.
func fetchGames(ctx context.Context, hub string) ([]signal.Listing, time.Duration, error) {
	began := time.Now()
	var connected atomic.Int64
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(int64(time.Since(began))) }}
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), http.MethodGet, hub+signal.RouteGames, nil)
	if err != nil {
		return nil, 0, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, signal.Unreachable(hub, err)
	}
	defer response.Body.Close() // it was only read
	rtt := time.Since(began) - time.Duration(connected.Load())
	if response.StatusCode != http.StatusOK {
		return nil, 0, signal.NotAHub(hub, response.StatusCode)
	}
	var list signal.Games
	if err := json.NewDecoder(io.LimitReader(response.Body, maxListBytes)).Decode(&list); err != nil {
		return nil, 0, fmt.Errorf("%s sent no list of games: %w", hub, err)
	}
	return list.Games, rtt, nil
}
