package simtest

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

// logIn is an Admit that takes the join data for an account's name, as the manual's does.
func logIn(_ context.Context, r *netcode.JoinRequest) (any, error) {
	r.Name = r.Data
	return r.Data, nil
}

func wantPlaying(t *testing.T, p *player) {
	t.Helper()
	if p.Last.State != netcode.Playing {
		t.Fatalf("the player is in state %v, with error %v", p.Last.State, p.Err())
	}
}

func TestASecondLoginTakesOverTheSeatInALockedAndFullRoomOfADrainingHost(t *testing.T) {
	rules, lines := diary()
	n := startWith(t, rules, netcode.ServerOptions{MaxPlayers: 1, Admit: logIn})
	first := enter(n, netcode.ClientOptions{JoinData: "ann"})
	post(t, n.Server, "1", func(r *room) { r.SetLocked(true) })
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, n.Server.Drain(impatient), context.Canceled)

	second := enter(n, netcode.ClientOptions{JoinData: "ann"})
	wantPlaying(t, second)
	wantEnded(t, first, netcode.ErrReplaced, "logged in from another")
	if seat := second.Seat(); !seat.Resumed || seat.Name != "ann" || second.Last.Own != first.Last.Own {
		t.Errorf("the seat is %+v, with avatar %d", seat, second.Last.Own)
	}
	wantEnded(t, enter(n, netcode.ClientOptions{JoinData: "bob"}), netcode.ErrDraining, "no new players")
	wantLines(t, lines, "join 1", "away 1", "back 1")
}

func TestAClientThatMissedTheSecondLoginDoesNotTakeTheSeatBack(t *testing.T) {
	n := startWith(t, glider, netcode.ServerOptions{Admit: logIn})
	first := enter(n, netcode.ClientOptions{JoinData: "ann"})
	setLink(t, first, netcode.Link{Loss: 1})
	n.Run(8 * time.Second)
	second := enter(n, netcode.ClientOptions{JoinData: "ann"})
	n.Run(10 * time.Second)
	setLink(t, first, netcode.Link{})
	n.Run(6 * time.Second)
	wantEnded(t, first, netcode.ErrReplaced, "logged in from another")
	wantPlaying(t, second)
}

func TestALoginToAnotherRoomLeavesTheOldOneFirst(t *testing.T) {
	var lines []string
	n := startWith(t, with(func(r *room, rules *rules) {
		rules.Join = func(p *seat) { lines = append(lines, p.Name()+" joins "+r.Name()) }
		rules.Leave = func(p *seat) { lines = append(lines, p.Name()+" leaves "+r.Name()) }
	}), netcode.ServerOptions{Rooms: 3, MaxPlayers: 1, MaxSpectators: 1, AlwaysOn: true, Admit: logIn})
	enter(n, netcode.ClientOptions{JoinData: "bob", Room: "3"})
	first := enter(n, netcode.ClientOptions{JoinData: "ann", Room: "2"})
	wantEnded(t, enter(n, netcode.ClientOptions{JoinData: "ann", Room: "3"}), netcode.ErrFull, "full")
	wantPlaying(t, enter(n, netcode.ClientOptions{JoinData: "ann", Spectate: true}))
	wantPlaying(t, first)

	wantPlaying(t, enter(n, netcode.ClientOptions{JoinData: "ann", Room: "1"}))
	wantEnded(t, first, netcode.ErrReplaced, "logged in from another")
	wantLines(t, &lines, "bob joins 3", "ann joins 2", "ann leaves 2", "ann joins 1")
}

func TestWhichTwoLoginsAreOneAccount(t *testing.T) {
	type login struct {
		name, data, account string
		identity            any
	}
	type user struct{ ID int }
	for what, c := range map[string]struct {
		a, b login
		one  bool
	}{
		"a fresh token":            {login{"Ann", "t1", "", user{7}}, login{"Ann", "t2", "", user{7}}, true},
		"a record loaded twice":    {login{"Ann", "t1", "", &user{7}}, login{"Ann", "t1", "", &user{7}}, true},
		"a list":                   {login{"Ann", "t1", "", []int{7}}, login{"Ann", "t1", "", []int{7}}, true},
		"an Account with new name": {login{"Ann", "", "7", nil}, login{"Annie", "", "7", nil}, true},
		"namesakes":                {login{"Ann", "t1", "", user{7}}, login{"Ann", "t2", "", user{8}}, false},
		"namesakes with records":   {login{"Ann", "t1", "", &user{7}}, login{"Ann", "t2", "", &user{8}}, false},
		"a team":                   {login{"Ann", "red", "", "red"}, login{"Bob", "red", "", "red"}, false},
		"a team without names":     {login{"", "red", "", "red"}, login{"", "red", "", "red"}, false},
		"guests of one name":       {login{"Ann", "", "", "guest"}, login{"Ann", "", "", "guest"}, false},
		"no identity":              {login{"Ann", "pass", "", nil}, login{"Ann", "pass", "", nil}, false},
		"Accounts of their own":    {login{"Ann", "red", "1", "red"}, login{"Ann", "red", "2", "red"}, false},
	} {
		var next login
		n := startWith(t, glider, netcode.ServerOptions{Admit: func(_ context.Context, r *netcode.JoinRequest) (any, error) {
			r.Account = next.account
			return next.identity, nil
		}})
		for _, next = range []login{c.a, c.b} {
			wantPlaying(t, enter(n, netcode.ClientOptions{Name: next.name, JoinData: next.data}))
		}
		if seats := n.Server.Rooms()[0].Players; (seats == 1) != c.one {
			t.Errorf("%s: %d seats are taken", what, seats)
		}
	}
}

func TestASeatThatYieldsGoesToAPersonAndNotToAnotherBot(t *testing.T) {
	n := startWith(t, glider, netcode.ServerOptions{MaxPlayers: 2, Admit: func(_ context.Context, r *netcode.JoinRequest) (any, error) {
		r.Yields = r.Name == "bot"
		return r.Name, nil
	}})
	bot := netcode.ClientOptions{Name: "bot"}
	older, newer := enter(n, bot), enter(n, bot)
	wantEnded(t, enter(n, bot), netcode.ErrFull, "full")
	wantPlaying(t, enter(n, netcode.ClientOptions{}))
	wantEnded(t, newer, netcode.ErrKicked, "went to a newcomer")
	wantPlaying(t, older)
}

func TestThoseWhoLeaveWithTheRoomFindNobodyLeftOverAndCloseSeesThemAll(t *testing.T) {
	var lines []string
	n := start(t, with(func(r *room, rules *rules) {
		rules.Leave = func(p *seat) {
			lines = append(lines, fmt.Sprint("save ", r.Get(p.Avatar()).Tag))
			lines = append(lines, "a forfeit to "+r.Players()[0].Name())
		}
		rules.Close = func() { lines = append(lines, fmt.Sprint("close with ", r.Get(r.Players()[1].Avatar()).Tag)) }
	}))
	enter(n, netcode.ClientOptions{})
	enter(n, netcode.ClientOptions{})
	wantError(t, n.Server.Close(), nil)
	wantLines(t, &lines, "save 1", "save 2", "close with 2")
}

// Players and spectators come, go, drop out and log in twice, while rules kick, lock, end and panic.
func TestEveryJoinHasOneLeaveAndAnAccountOneSeat(t *testing.T) {
	joins := 0
	for seed := range uint64(40) {
		dice := rand.New(rand.NewPCG(seed, 0))
		present, accounts := map[*seat]*room{}, map[any]int{}
		misbehave := func(r *room, p *seat) {
			switch dice.IntN(24) {
			case 0:
				panic("a fault in the rules")
			case 1:
				r.End("")
			case 2:
				r.SetLocked(dice.IntN(2) == 0)
			case 3, 4:
				r.Kick(p, "")
			}
		}
		n := nettest.New(t, game, func(r *room) rules {
			come := func(p *seat) {
				joins++
				if present[p] = r; !p.Spectator() {
					if accounts[p.Identity()]++; accounts[p.Identity()] > 1 {
						t.Errorf("seed %d: %s has two seats", seed, p.Identity())
					}
				}
				misbehave(r, p)
			}
			leave := func(p *seat) {
				if present[p] == nil {
					t.Errorf("seed %d: %s leaves twice", seed, p.Name())
				}
				if delete(present, p); !p.Spectator() {
					accounts[p.Identity()]--
				}
				misbehave(r, p)
			}
			either := func(p *seat) { misbehave(r, p) }
			return rules{Join: come, Watch: come, Leave: leave, Unwatch: leave, Away: either, Back: either, Close: func() {
				for p, in := range present {
					if in == r {
						t.Errorf("seed %d: room %s closes before %s has left", seed, r.Name(), p.Name())
					}
				}
			}}
		}, nettest.Options{Seed: seed, Server: netcode.ServerOptions{
			Rooms: 2, MaxPlayers: 2, MaxSpectators: 1, Rate: 10, Admit: logIn, Logger: slog.New(slog.DiscardHandler),
		}})

		var players []*player
		for range 40 {
			switch action := dice.IntN(8); {
			case action < 5 || len(players) == 0:
				p := n.Join(netcode.ClientOptions{JoinData: fmt.Sprint(dice.IntN(5)), Room: []string{"", "1", "2"}[dice.IntN(3)], Spectate: action == 0})
				p.FrameRate, players = 1, append(players, p)
			case action == 5:
				_ = players[dice.IntN(len(players))].Close() // it records nothing
			default:
				setLink(t, players[dice.IntN(len(players))], netcode.Link{Loss: float64(action - 6)})
			}
			n.Run([]time.Duration{0, tick, 100 * ms, 2 * time.Second}[dice.IntN(4)])
		}
		_ = n.Server.Close() // the rules may panic again
		if len(present) > 0 {
			t.Errorf("seed %d: %d never left", seed, len(present))
		}
	}
	if joins < 200 {
		t.Errorf("only %d joined", joins)
	}
}

func TestAPrivateRoomWaitsForItsOwnerAndNotForAGuest(t *testing.T) {
	rules, lines := diary()
	n := startWith(t, rules, netcode.ServerOptions{OpenedRoomsOnly: true, Rate: 10})
	there := netcode.ClientOptions{Room: openRoom(t, n.Server, netcode.RoomOptions{Private: true, MaxPlayers: 2})}
	owner := enter(n, there)
	owner.Freeze(5*time.Minute + 10*time.Second)
	n.Run(time.Minute)
	guest := enter(n, there)
	wantEnded(t, enter(n, there), netcode.ErrFull, "full")
	setLink(t, guest, netcode.Link{Loss: 1})
	n.Run(4*time.Minute + 20*time.Second)
	wantPlaying(t, owner)
	wantLines(t, lines, "join 1", "away 1", "join 2", "away 2", "leave 2", "back 1")

	owner.Freeze(time.Hour)
	if n.Run(6*time.Minute + 10*time.Second); len(n.Server.Stats().Rooms) > 0 {
		t.Error("the room waits for ever")
	}
}
