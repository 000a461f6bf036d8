package worlds

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

type server = netcode.Server[miner, keys]

// party is a game whose rules log each command, and echo it to all.
type party struct {
	*network
	t       *testing.T
	lives   []*life // one for each host, in order
	players map[string]*player
}

// life is the game at one host.
type life struct {
	*room
	Log    []int // of the commands
	Ticks  int
	closed bool
	left   []string
}

func (p *party) rules(r *room) rules {
	l := &life{room: r}
	if p.lives = append(p.lives, l); !r.Restored(l) {
		r.Reset(level{rock(512, 160)})
	}
	return rules{
		Interest: nearby,
		Tick:     func() { l.Ticks++ },
		Save:     func() any { return map[string]any{"Log": l.Log, "Ticks": l.Ticks} },
		Close:    func() { l.closed = true },
		Leave:    func(s *seat) { l.left = append(l.left, s.Name()) },
		Join: func(s *seat) {
			place(r, s)
			check(p.t, netcode.TableOf[bag](r).Set(s.Name(), bag{Gold: s.ID()}, netcode.Only(s)))
		},
		Command: func(_ *seat, command any) {
			l.Log = append(l.Log, command.(note).N)
			r.Emit(command)
		},
	}
}

// newParty seats the named players, of whom the first has the best link, and waits for an heir.
func newParty(t *testing.T, seed uint64, names ...string) *party {
	p := &party{t: t, players: map[string]*player{}}
	p.network = nettest.New(t, game, p.rules, nettest.Options{
		Seed: seed, Uptime: time.Hour, Server: netcode.ServerOptions{Handover: true, MaxSpectators: 4, Admit: byName},
	})
	for i, name := range names {
		options := over(name, netcode.Link{Lag: time.Duration(20+15*i) * ms, Loss: 0.02})
		options.Spectate = name == "Eye"
		options.Standby = func(options netcode.ServerOptions, _ string) (netcode.Standby, error) {
			options.Admit = byName
			return netcode.NewServer(game, p.rules, options)
		}
		p.players[name] = p.Join(options)
		p.Run(700 * ms)
	}
	p.Run(3 * time.Second)
	return p
}

func (p *party) current() *life { return p.lives[len(p.lives)-1] }

func (p *party) hostOf(name string) *server {
	p.t.Helper()
	hosting := p.players[name].Succession().Hosting
	if hosting == nil {
		p.t.Fatalf("%s does not host", name)
	}
	return hosting.(*server)
}

// watchPauses returns a function that gives the longest time for which any picture has stood still.
func (p *party) watchPauses(names ...string) func() time.Duration {
	var longest time.Duration
	for _, name := range names {
		movedAt, last := p.Now(), time.Duration(0)
		p.players[name].OnFrame = func(f frame) {
			if longest = max(longest, p.Now()-movedAt); f.Time != last {
				movedAt, last = p.Now(), f.Time
			}
		}
	}
	return func() time.Duration { return longest }
}

// chatter has each player send a numbered command every 100 ms, for d.
func (p *party) chatter(next *int, d time.Duration, names ...string) {
	for range d / (100 * ms) {
		for _, name := range names {
			*next++
			check(p.t, p.players[name].Send(note{*next}))
		}
		p.Run(100 * ms)
	}
}

func (p *party) wantSeated(handovers int, names ...string) {
	p.t.Helper()
	for _, name := range names {
		player := p.players[name]
		own := player.Last.Get(player.Last.Own)
		kept := name == "Eye" || own != nil && own.Name == name && bagsOf(player.Last)[name].Gold == player.Last.Player && len(bagsOf(player.Last)) == 1
		if s := player.Succession(); player.Last.State != netcode.Playing || s.Handovers != handovers || player.Seat().Lost > 0 || !kept {
			p.t.Fatalf("%s is %v (%v), as %+v, with %+v and %v", name, player.Last.State, player.Err(), own, s, bagsOf(player.Last))
		}
	}
}

func TestThreeHostsInARowLeaveAndNothingIsLost(t *testing.T) {
	names := []string{"Ann", "Bob", "Cat", "Dan", "Eye"}
	p, sent := newParty(t, 1, names...), 0
	host := p.Server
	p.players["Dan"].Input.Run = true
	for i := range 3 {
		heir := p.current().Heir().Name()
		if told := p.players["Dan"].Succession().Heir; told != heir {
			t.Fatalf("the heir is %s, and Dan is told of %q", heir, told)
		}
		stay := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.players[name].Succession().Hosting != nil })
		longest := p.watchPauses(stay...)
		p.chatter(&sent, time.Second, "Dan")
		check(t, p.players["Dan"].Send(note{-1 - i})) // under way just then
		old := p.current()
		check(t, host.HandOver(t.Context()))
		check(t, host.Close())
		for _, name := range names {
			if !slices.Contains(stay, name) {
				check(t, p.players[name].Close())
			}
		}
		p.chatter(&sent, 4*time.Second, "Dan")

		p.wantSeated(i+1, stay...)
		t.Logf("%s took over; the longest pause was %v", heir, longest())
		if next := p.current(); longest() >= 1500*ms || next.Rewound() || next.Ticks <= old.Ticks || !old.closed || slices.Contains(old.left, "Dan") {
			t.Errorf("it went from tick %d to %d, and %v left", old.Ticks, next.Ticks, old.left)
		}
		host, names = p.hostOf(heir), stay
		if heir == "Dan" {
			break
		}
	}
	p.players["Dan"].Input.Run = false
	p.Run(time.Second)
	var heard []int
	for _, event := range p.players["Dan"].Events {
		heard = append(heard, event.(note).N)
	}
	log := p.current().Log
	if sorted := slices.Sorted(slices.Values(log)); len(slices.Compact(sorted)) != sent+len(p.lives)-1 || !slices.Equal(heard, log) {
		t.Errorf("of %d commands, the rules ran %v, and Dan heard %v", sent, log, heard)
	}
	wantSameCells(t, p.players["Dan"].Last, p.current().Setup().(level).Tiles)
}

func TestACrashCostsAShortPauseAndLittlePlay(t *testing.T) {
	for seed := range uint64(8) {
		names := []string{"Ann", "Bob", "Cat", "Eye"}
		p, sent := newParty(t, seed, names...), 0
		p.chatter(&sent, time.Duration(1000+130*seed)*ms, "Bob")
		seen, _ := p.current().Spawn(miner{})
		p.Run(100 * ms)
		old, longest := p.current(), p.watchPauses(names...)
		diedAt := old.Time()
		p.Partition(1)
		for len(p.lives) == 1 && old.Time()-diedAt < 10*time.Second {
			p.chatter(&sent, 100*ms, "Bob")
		}
		next := p.current()
		lost := diedAt - next.Time()
		if id, _ := next.Spawn(miner{}); id == seen {
			t.Errorf("seed %d: an ID of the lost time is given again", seed)
		}
		p.chatter(&sent, 3*time.Second, "Bob")
		p.Run(time.Second)

		p.wantSeated(1, names...)
		t.Logf("seed %d: a pause of %v, and %v of play lost", seed, longest(), lost)
		if longest() >= 6*time.Second || lost >= 1400*ms || !next.Rewound() || p.players["Bob"].Succession().Rewinds != 1 {
			t.Errorf("seed %d: that is too much, or nobody was told", seed)
		}
		if log := next.Log; !slices.IsSorted(log) || len(slices.Compact(slices.Clone(log))) != len(log) || sent-len(log) > 15 || log[len(log)-1] != sent {
			t.Errorf("seed %d: of %d commands it ran %v", seed, sent, log)
		}
	}
}

func TestADropoutOfTwoSecondsIsNoHandover(t *testing.T) {
	for seed := range uint64(8) {
		p := newParty(t, seed, "Ann", "Bob", "Cat")
		p.Partition(1)
		p.Run(time.Duration(1950+20*seed) * ms)
		p.Partition(0)
		p.Run(10 * time.Second)
		if p.wantSeated(0, "Ann", "Bob", "Cat"); len(p.lives) > 1 {
			t.Errorf("seed %d: there was a handover", seed)
		}
	}
}

func TestAnHeirWhoAloneIsCutOffDoesNotTakeOver(t *testing.T) {
	p := newParty(t, 1, "Ann", "Bob", "Cat")
	p.players["Ann"].Partition(1)
	p.Run(25 * time.Second)
	if heir := p.current().Heir(); len(p.lives) > 1 || heir == nil || heir.Name() != "Bob" {
		t.Fatalf("there are %d hosts, and the heir is %v", len(p.lives), heir)
	}
	p.players["Ann"].Partition(0)
	p.Run(6 * time.Second)
	p.wantSeated(0, "Ann", "Bob", "Cat")
}

func TestOfTwoPlayersTheHeirIsAskedAndTheHostThenYields(t *testing.T) {
	p := newParty(t, 1, "Ann")
	own := must(p.Server.Join(netcode.ClientOptions{Name: "Gina"}))
	p.Run(2 * time.Second)
	p.Partition(1)
	p.Run(8 * time.Second)
	ann := p.players["Ann"]
	if !ann.Succession().Undecided || len(p.lives) > 1 {
		t.Fatalf("there are %d hosts, and Ann has %+v", len(p.lives), ann.Succession())
	}
	ann.TakeOver()
	p.Run(15 * time.Second)
	p.Partition(0)
	p.Run(8 * time.Second)
	p.wantSeated(1, "Ann")
	if seat := own.Seat(); !p.lives[0].closed || !seat.Resumed || own.Succession().Handovers != 1 || len(p.current().Players()) != 2 {
		t.Errorf("the old host is closed: %v, and its player has %+v, %v", p.lives[0].closed, seat, own.Err())
	}
}

func TestIfTheHeirGoesWithTheHostTheOthersAreTold(t *testing.T) {
	p := newParty(t, 1, "Ann", "Bob", "Cat")
	p.players["Ann"].Partition(1)
	check(t, p.Server.HandOver(t.Context()))
	p.Run(16 * time.Second)
	if err := p.players["Bob"].Err(); !errors.Is(err, netcode.ErrHostLeft) || len(p.lives) > 1 {
		t.Errorf("Bob has %v, and there are %d hosts", err, len(p.lives))
	}
}

func TestWithoutAWillingPlayerTheRoomPlaysOn(t *testing.T) {
	n, _ := mine(t, nil, nettest.Options{Server: netcode.ServerOptions{Handover: true}})
	p := join(n, "Ann")
	n.Run(3 * time.Second)
	err := n.Server.HandOver(t.Context())
	if n.Run(time.Second); !errors.Is(err, netcode.ErrNoHeir) || p.Last.State != netcode.Playing {
		t.Errorf("got %v, and Ann is %v", err, p.Last.State)
	}
}

func TestAfterAnyPartitionsThereIsOneGame(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dice := rand.New(rand.NewPCG(seed, 7))
			names := []string{"Ann", "Bob", "Cat", "Dan"}[:2+dice.IntN(3)]
			p := newParty(t, seed, names...)
			for range 3 {
				p.Partition(dice.IntN(3) % 2)
				for _, name := range names {
					p.players[name].Partition(dice.IntN(4) % 3)
				}
				p.Run(time.Duration(500+dice.IntN(9000)) * ms)
			}
			p.Partition(0)
			for _, name := range names {
				p.players[name].Partition(0)
			}
			p.Run(30 * time.Second)
			if running := slices.DeleteFunc(slices.Clone(p.lives), func(l *life) bool { return l.closed }); len(running) != 1 {
				t.Fatalf("%d of %d hosts run", len(running), len(p.lives))
			}
			for name, player := range p.players {
				// One who was cut off through two handovers knows the way to neither host, and is told so.
				stranded := len(p.lives)-player.Succession().Handovers > 2 && errors.Is(player.Err(), netcode.ErrHostLeft)
				if player.Last.State != netcode.Playing && !stranded {
					t.Errorf("after %d hosts, %s is %v: %v", len(p.lives), name, player.Last.State, player.Err())
				}
			}
		})
	}
}

func TestAPlayerWhoseVersionCannotLoadTheRoomIsPassedOver(t *testing.T) {
	p, older := newParty(t, 1), game
	older.Events = []any{level{}, note{}} // it lacks the bags
	options := over("Old", netcode.Link{Lag: 5 * ms})
	options.Standby = func(options netcode.ServerOptions, _ string) (netcode.Standby, error) {
		return netcode.NewServer(older, p.rules, options)
	}
	old := p.Join(options)
	p.Run(5 * time.Second)
	if err := p.Server.HandOver(t.Context()); !errors.Is(err, netcode.ErrNoHeir) || old.Err() != nil {
		t.Errorf("the handover gives %v, and the player has %v", err, old.Err())
	}
}

func TestTheTokenOfTheHostsOwnSeatIsOfNoUseFromElsewhere(t *testing.T) {
	p := newParty(t, 1)
	own := must(p.Server.Join(netcode.ClientOptions{Name: "Host"}))
	p.Run(time.Second)
	thief := p.Join(netcode.ClientOptions{Name: "Eve", Token: own.Token()})
	if p.Run(time.Second); thief.Err() == nil || own.Err() != nil {
		t.Errorf("the other client has %v, and the host's %v", thief.Err(), own.Err())
	}
}
