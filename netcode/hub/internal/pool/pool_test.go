package pool

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

var start = time.Unix(0, 0)

func codeOf(host int) invite.Code { return invite.Code(fmt.Sprintf("2222-%04d-2222", host)) }

// loadOf returns numbered rooms of 4 seats with that many players.
func loadOf(players ...int) (load signal.Load) {
	for i, n := range players {
		load.Rooms = append(load.Rooms, signal.Room{Name: strconv.Itoa(i + 1), Players: n, MaxPlayers: 4})
	}
	return load
}

func placerOf(loads ...signal.Load) *Placer {
	var members []*Member
	for i, load := range loads {
		members = append(members, NewMember(codeOf(i), load))
	}
	return &Placer{Members: slices.Values(members)}
}

func TestPlaceChoosesTheHost(t *testing.T) {
	with := func(load signal.Load, change func(*signal.Load)) signal.Load {
		change(&load)
		return load
	}
	eu := func(l *signal.Load) { l.Region = "EU" }
	for name, c := range map[string]struct {
		wish          invite.Wish
		worse, better signal.Load
	}{
		"the fullest room":               {invite.Wish{}, loadOf(1, 2), loadOf(4, 3)},
		"a new room where there is rest": {invite.Wish{}, loadOf(4, 4, 0), loadOf(4, 0, 0)},
		"the region before all":          {invite.Wish{Region: "eu"}, loadOf(3), with(loadOf(0), eu)},
		"not a full region":              {invite.Wish{Region: "eu"}, with(loadOf(4), eu), loadOf(0)},
		"not a draining host":            {invite.Wish{}, with(loadOf(3), func(l *signal.Load) { l.Draining = true }), loadOf(0)},
		"not a locked room":              {invite.Wish{}, with(loadOf(3), func(l *signal.Load) { l.Rooms[0].Locked = true }), loadOf(0)},
		"not a private room":             {invite.Wish{}, with(loadOf(3), func(l *signal.Load) { l.Rooms[0].Private = true }), loadOf(0)},
		"the host of a tag":              {invite.Wish{Room: "1@2222-0001"}, loadOf(3), loadOf(0)},
		"a full room for a spectator":    {invite.Wish{Spectate: true}, loadOf(3), loadOf(0, 4)},
	} {
		got, why := placerOf(c.worse, c.better).Place(start, Wish{Wish: c.wish}, nil)
		if why != nil || got.Member.Code != codeOf(1) || got.Request.Reserve == c.wish.Spectate {
			t.Errorf("%s: got %+v, %v", name, got, why)
		}
	}
}

func TestASilentHostIsSkippedForAWhile(t *testing.T) {
	p := placerOf(loadOf(2), loadOf(0))
	first, _ := p.Place(start, Wish{}, nil)
	p.Skip(start, first.Member)
	soon, _ := p.Place(start.Add(skipFor-1), Wish{}, nil)
	later, _ := p.Place(start.Add(skipFor), Wish{}, nil)
	if soon.Member == first.Member || later.Member != first.Member {
		t.Errorf("the choices were %s, %s and %s", first.Member.Code, soon.Member.Code, later.Member.Code)
	}
}

func TestASkippedHostStillServesWhatNoOtherCan(t *testing.T) {
	far := loadOf(1)
	far.Openable = 1
	near := far
	near.Region = "eu"
	p := placerOf(near, far)
	skipped := slices.Collect(p.Members)[0]
	p.Skip(start, skipped)
	for _, wish := range []invite.Wish{{}, {Room: "1@2222-0000"}, {Spectate: true}} {
		if got, why := p.Place(start, Wish{Wish: wish}, []invite.Code{codeOf(1)}); got.Member != skipped {
			t.Errorf("%+v: got %+v, %v", wish, got, why)
		}
	}
	for _, want := range []invite.Code{codeOf(1), skipped.Code} {
		if got, why := p.Open(start, "eu", link.Opener{Addr: netip.IPv6Loopback()}, nil); why != nil || got.Member.Code != want {
			t.Errorf("a private room: got %+v, %v, want host %s", got, why, want)
		}
	}
}

// Three hubs place players from loads that they never refresh, and the players arrive in any order.
func TestStaleHubsNeitherOverbookNorWasteASeat(t *testing.T) {
	const hosts, seats = 5, 5 * 2 * 4
	dice := rand.New(rand.NewPCG(1, 2))
	players, all := make([][]int, hosts), map[invite.Code]*Seats{}
	var loads []signal.Load
	for i := range hosts {
		players[i] = []int{0, 0}
		all[codeOf(i)] = &Seats{Actual: func() signal.Load { return loadOf(players[i]...) }}
		loads = append(loads, loadOf(0, 0))
	}
	hubs := []*Placer{placerOf(loads...), placerOf(loads...), placerOf(loads...)}
	var arrivals []func()
	granted := 0
	for range 2 * seats {
		hub, tried := hubs[dice.IntN(len(hubs))], []invite.Code{}
		for proposal, why := hub.Place(start, Wish{}, nil); why == nil; proposal, why = hub.Place(start, Wish{}, tried) {
			code := proposal.Member.Code
			if placement, why := all[code].Grant(proposal.Request); why == nil {
				host, _ := strconv.Atoi(string(code[5:9]))
				room, _ := strconv.Atoi(placement.Room)
				granted++
				arrivals = append(arrivals, func() { players[host][room-1]++; placement.Settle() })
				break
			}
			tried = append(tried, code)
		}
		if len(arrivals) > 0 && dice.IntN(2) == 0 {
			i := dice.IntN(len(arrivals))
			arrivals[i]()
			arrivals = slices.Delete(arrivals, i, i+1)
		}
	}
	for _, arrive := range arrivals {
		arrive()
	}
	if granted != seats || slices.Max(slices.Concat(players...)) != 4 {
		t.Errorf("%d seats of %d were granted, and the rooms hold %v", granted, seats, players)
	}
}

func TestAHostReportsAgainAfterAPlayerWhoNeverCame(t *testing.T) {
	s := &Seats{Actual: func() signal.Load { return loadOf(3) }}
	if s.Report(false) == nil || s.Report(false) != nil {
		t.Fatal("a load is to be reported once")
	}
	placement, _ := s.Grant(signal.Request{Reserve: true})
	if _, why := s.Grant(signal.Request{Reserve: true}); why == nil {
		t.Error("the last seat was granted twice")
	}
	placement.Settle()
	if load := s.Report(false); load == nil || load.Rooms[0].Players != 3 {
		t.Errorf("the hub, which has counted the player, is told %+v", load)
	}
}

type ends struct {
	link.Receiver
	redials, messages int
}

func (e *ends) Message([]byte) { e.messages++ }
func (e *ends) Closed(err error) {
	if errors.Is(err, link.ErrRedial) {
		e.redials++
	}
}

func TestAPlayerOutlastsAHostThatGoesDuringTheJoin(t *testing.T) {
	for cause, want := range map[error]int{
		wire.Refuse(wire.CodeShutdown, "in the handshake"): maxMoves,
		wire.Refuse(wire.CodeFull, "from the hub"):         0,
		errors.New("no path"):                              1,
	} {
		p, got := NewPlayer(invite.Wish{}), new(ends)
		for range 2 * maxMoves {
			p.Placed(codeOf(0))
			p.Watch(got).Closed(cause)
		}
		if got.redials != want {
			t.Errorf("%v: %d redials, want %d", cause, got.redials, want)
		}
	}
}

func TestAPlayerMovesOnOnlyWhereThatCanHelp(t *testing.T) {
	for _, c := range []struct {
		room    string
		code    wire.Code
		redials int
	}{
		{"", wire.CodeFull, maxMoves},
		{"", wire.CodeKicked, 0},
		{"1@2222-0001", wire.CodeFull, 0},
		{"1@2222-0001", wire.CodeShutdown, maxMoves},
		{"BCDFGHJK", wire.CodeShutdown, 0},
	} {
		p, got := NewPlayer(invite.Wish{Room: c.room}), new(ends)
		for got.messages == 0 {
			p.Watch(got).Message(wire.Message{Bye: &wire.Refusal{Code: c.code}}.Marshal())
		}
		if got.redials != c.redials {
			t.Errorf("%q, %s: %d redials, want %d", c.room, c.code, got.redials, c.redials)
		}
	}
}

func FuzzPlace(f *testing.F) {
	f.Add("room=1@2222-0000&region=EU&spectate=1&host=2222-0000-2222", `{"rooms":[{"name":"1","players":1,"max_players":2}]}`)
	f.Add("room=%40", `{"openable":-1,"rooms":[{"name":"","players":-5,"max_players":9223372036854775807}]}`)
	f.Fuzz(func(t *testing.T, query, report string) {
		values, _ := url.ParseQuery(query)
		var load signal.Load
		_ = json.Unmarshal([]byte(report), &load)
		wish, p := ParseWish(values), placerOf(load)
		for _, w := range []Wish{wish, wish.Anew()} {
			if proposal, why := p.Place(start, w, nil); (proposal.Member == nil) == (why == nil) {
				t.Errorf("got %+v and %v", proposal, why)
			}
		}
	})
}

// BenchmarkChoice times the hub's pass over the hosts alone.
func BenchmarkChoice(b *testing.B) {
	for _, hosts := range []int{250, 2000, 16000} {
		b.Run(fmt.Sprint(hosts, " hosts"), func(b *testing.B) {
			load := signal.Load{Rooms: []signal.Room{{Name: "1", MaxPlayers: 1 << 20}}}
			p := placerOf(slices.Repeat([]signal.Load{load}, hosts)...)
			for b.Loop() {
				_, _ = p.Place(start, Wish{}, nil)
			}
		})
	}
}
