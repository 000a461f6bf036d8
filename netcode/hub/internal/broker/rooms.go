package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/openroom"
	"example.com/hindsight/netcode/internal/wire"
)

// An address may open openBurst private rooms at once, then one each openEvery. A room
// that nobody enters lasts 2 minutes.
const (
	openBurst = 4
	openEvery = 30 * time.Second
)

// Room is a public room of the pool, as signal.RouteRooms lists it.
type Room struct {
	Name       string `json:"name"`
	Title      string `json:"title"`
	Region     string `json:"region"`
	Players    int    `json:"players"`
	MaxPlayers int    `json:"max_players"`
	Spectators int    `json:"spectators"`
	Locked     bool   `json:"locked"`
}

// Census is the pool as one hub sees it. Draining hosts count only among Hosts and Players.
type Census struct {
	Hosts, Players int
	FreeSeats      int // in public rooms that are not locked
	// PrivateRooms says that some host would open a private room, and Watching
	// that some host lets in spectators.
	PrivateRooms, Watching bool
	// Rooms has at most maxListed: first those with a seat, and of those the fullest.
	Rooms []Room
}

// censusCache keeps a crowd that asks for the list from costing a pass over the pool each.
type censusCache struct {
	mu     sync.Mutex
	latest Census
	at     time.Time
}

// Census is at most listEvery old. Its Rooms are shared, and must not be changed.
func (b *Broker) Census() Census {
	b.census.mu.Lock()
	defer b.census.mu.Unlock()
	if time.Since(b.census.at) > listEvery {
		b.census.latest, b.census.at = b.takeCensus(), time.Now()
	}
	return b.census.latest
}

func (b *Broker) takeCensus() Census {
	census := Census{Rooms: []Room{}}
	for m := range b.members {
		census.Hosts++
		if census.Players += m.Load.Players(); m.Load.Draining {
			continue
		}
		census.PrivateRooms, census.Watching = census.PrivateRooms || m.Load.Openable > 0, census.Watching || m.Load.Watching
		for _, r := range m.Load.Rooms {
			if r.Private {
				continue
			}
			if !r.Locked {
				census.FreeSeats += max(r.MaxPlayers-r.Players, 0)
			}
			if r.Name != "" {
				census.Rooms = append(census.Rooms, Room{m.NameOf(r.Name), r.Title, m.Load.Region, r.Players, r.MaxPlayers, r.Spectators, r.Locked})
			}
		}
	}
	appeal := func(r Room) int {
		if r.Locked || r.Players >= r.MaxPlayers {
			return -1
		}
		return r.Players
	}
	slices.SortFunc(census.Rooms, func(a, b Room) int {
		return cmp.Or(appeal(b)-appeal(a), len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name)) // 2 before 10
	})
	census.Rooms = slices.Clone(census.Rooms[:min(len(census.Rooms), maxListed)])
	return census
}

// serveRooms serves signal.RouteRooms.
func (b *Broker) serveRooms(w http.ResponseWriter, r *http.Request) {
	answer := func(status int, fields map[string]any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(fields) // fails only if the reader left
	}
	switch {
	case b.config.PoolKey == "":
		answer(http.StatusNotFound, map[string]any{"error": "this hub has no pool of hosts"})
	case r.Method == http.MethodPost:
		openroom.Handler(b.config.Proxies, b.openRoom).ServeHTTP(w, r)
	default:
		census := b.Census()
		w.Header().Set("Access-Control-Allow-Origin", "*")
		answer(http.StatusOK, map[string]any{"rooms": census.Rooms, "private_rooms": census.PrivateRooms, "watching": census.Watching})
	}
}

var errOpensTooFast = wire.Refuse(link.ErrTooManyRooms.Code, "your address has asked for too many private rooms; try again in a minute")

// openRoom asks one host after another for a private room.
func (b *Broker) openRoom(r *http.Request, by link.Opener) (string, error) {
	ctx, region := r.Context(), signal.CleanRegion(r.URL.Query().Get("region"))
	for tried := []invite.Code{}; len(tried) < maxProposals && ctx.Err() == nil; {
		proposal, why := b.placer.Open(time.Now(), region, by, tried)
		if why != nil {
			return "", why
		}
		if len(tried) == 0 && !proposal.Repeated && !b.opens.Take(by.Addr) {
			b.placer.Withdraw(proposal)
			return "", errOpensTooFast
		}
		room, why := b.askToOpen(ctx, proposal)
		if why == nil {
			return room, nil
		}
		if b.placer.Withdraw(proposal); why.Code == wire.CodePassword {
			return "", why
		}
		tried = append(tried, proposal.Member.Code)
	}
	return "", errBusy
}

func (b *Broker) askToOpen(ctx context.Context, proposal pool.Proposal) (string, *wire.Refusal) {
	host := b.config.Directory.Find(ctx, proposal.Member.Code)
	if host == nil {
		return "", errHostLeft
	}
	session, grant, why := ask(ctx, host, signal.Start{Request: &proposal.Request}, func(signal.Message) {})
	if why == errSilent {
		b.placer.Skip(time.Now(), proposal.Member)
	}
	if why != nil {
		return "", why
	}
	session.Close()
	return wire.CleanText(grant.Room, wire.MaxName), nil
}
