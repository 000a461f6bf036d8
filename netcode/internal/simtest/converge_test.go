package simtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

var convergeSeeds = flag.Int("converge", 24, "number of random matches in TestEveryClientEndsWithTheServersWorld")

// restWithin is how long a world must rest, over working links, for each client to hold it.
const restWithin = 8 * time.Second

// The entities of the random games. Values are whole steps, so they travel exactly.
type (
	pawn struct {
		X, Y   float64
		Team   int8   // 0 is seen by all, and the others by half of the players
		Name   string `net:"bytes=7"`
		Secret int32  `net:"owner"`
	}
	plainPawn struct {
		X, Y float64
		Team int8
	}
	widePawn struct {
		Pawn pawn
		More [40]float32
	}
)

// kind is what a match needs to know of its entity.
type kind[E any] struct {
	stir   func(e *E, dice *rand.Rand)
	team   func(e *E) int8
	public func(e E) E // without its private fields
}

func stirPawn(e *pawn, dice *rand.Rand) {
	if e.X += float64(dice.IntN(9)) / 4; dice.IntN(20) == 0 {
		*e = pawn{e.X, float64(dice.IntN(900)), int8(dice.IntN(3)), fmt.Sprint(dice.IntN(1e7) >> dice.IntN(24)), dice.Int32()}
	}
}

// TestEveryClientEndsWithTheServersWorld plays random games over random links, budgets and outages.
// Once things rest, each client must hold exactly what the server shows it. It must have had each
// event since it joined, once and in order.
func TestEveryClientEndsWithTheServersWorld(t *testing.T) {
	long(t)
	for seed := range uint64(*convergeSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			switch seed % 3 {
			case 0:
				converge(t, seed, kind[plainPawn]{
					stir: func(e *plainPawn, dice *rand.Rand) {
						p := pawn{X: e.X, Y: e.Y, Team: e.Team}
						stirPawn(&p, dice)
						*e = plainPawn{p.X, p.Y, p.Team}
					},
					team:   func(e *plainPawn) int8 { return e.Team },
					public: func(e plainPawn) plainPawn { return e },
				})
			case 1:
				converge(t, seed, kind[pawn]{
					stir:   stirPawn,
					team:   func(e *pawn) int8 { return e.Team },
					public: func(e pawn) pawn { e.Secret = 0; return e },
				})
			default:
				converge(t, seed, kind[widePawn]{
					stir:   func(e *widePawn, dice *rand.Rand) { stirPawn(&e.Pawn, dice); e.More[dice.IntN(40)]++ },
					team:   func(e *widePawn) int8 { return e.Pawn.Team },
					public: func(e widePawn) widePawn { e.Pawn.Secret = 0; return e },
				})
			}
		})
	}
}

// match is the rules of a random game, and what they have done.
type match[E comparable] struct {
	kind[E]
	*netcode.Room[E, keys]
	dice    *rand.Rand
	size    int
	fog     bool
	resting bool
	owners  map[*E]*seat
	events  int
	sent    map[*seat][]any // the events since each player joined
}

func (m *match[E]) rules(r *netcode.Room[E, keys]) netcode.Rules[E, keys] {
	m.Room = r
	made := netcode.Rules[E, keys]{Tick: m.tick}
	if m.fog {
		made.Visible = m.visible
	}
	return made
}

func (m *match[E]) visible(p *seat, e *E) bool {
	return !m.fog || m.team(e) == 0 || int(m.team(e)) == 1+p.ID()%2
}

func (m *match[E]) tick() {
	if m.resting {
		return
	}
	if m.dice.IntN(400) == 0 {
		m.Reset(nil)
	}
	count, players := 0, m.Players()
	for id, e := range m.All() {
		switch count++; m.dice.IntN(300) {
		case 0:
			m.Remove(id)
		case 1:
			m.Teleport(id)
		case 2, 3, 4:
			m.owners[e] = players[m.dice.IntN(len(players))]
			m.SetOwner(id, m.owners[e])
		default:
			if id%3 != 0 {
				m.stir(e, m.dice)
			}
		}
	}
	for ; count < m.size; count++ {
		_, e := m.Spawn(*new(E))
		m.stir(e, m.dice)
	}
	for range m.dice.IntN(3) {
		m.events++
		m.Emit(news{m.events})
		for _, p := range players {
			m.sent[p] = append(m.sent[p], news{m.events})
		}
	}
}

// shown is the world that p should hold.
func (m *match[E]) shown(p *seat) (world []netcode.Entity[E]) {
	for id, e := range m.All() {
		state := *e
		if m.owners[e] != p {
			state = m.public(state)
		}
		if m.visible(p, e) {
			world = append(world, netcode.Entity[E]{ID: id, State: state})
		}
	}
	return world
}

func pick[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

func converge[E comparable](t *testing.T, seed uint64, of kind[E]) {
	dice := rand.New(rand.NewPCG(seed, 1))
	m := &match[E]{
		kind: of, dice: rand.New(rand.NewPCG(seed, 2)), size: pick(dice, 3, 30, 30, 250), fog: dice.IntN(2) == 0,
		owners: map[*E]*seat{}, sent: map[*seat][]any{},
	}
	g := netcode.Game[E, keys]{Events: []any{news{}}, TickRate: pick(dice, 10, 30, 60, 60, 128)}
	options := netcode.ServerOptions{Rate: pick(dice, 0, 0, 10), Budget: pick(dice, 0, 8000, 20_000)}
	t.Logf("%d of %T at %d Hz, fog %v, rate %d, budget %d", m.size, *new(E), g.TickRate, m.fog, options.Rate, options.Budget)
	n := nettest.New(t, g, m.rules, nettest.Options{Server: options, Seed: seed})
	anyLink := func() netcode.Link {
		return netcode.Link{
			Lag: pick(dice, 0, 30*ms, 150*ms), Jitter: pick(dice, 0, 10*ms, 40*ms), Loss: pick(dice, 0, 0.05, 0.2),
			Burst: pick(dice, 0.0, 3), Duplicate: pick(dice, 0, 0.1), Reorder: pick(dice, 0, 0.1),
		}
	}
	var players []*nettest.Player[E, keys]
	use := func(p *nettest.Player[E, keys], link netcode.Link) {
		if err := p.Tune(netcode.Settings{Link: link}); err != nil {
			t.Fatal(err)
		}
	}
	for range 3 {
		p := n.Join(over(netcode.Link{Lag: 20 * ms}))
		p.FrameRate, players = 5, append(players, p)
		n.Run(300 * ms)
		use(p, anyLink())
	}
	for range 3 {
		p, length := pick(dice, players...), pick(dice, 200*ms, 1200*ms, 3*time.Second, 6*time.Second)
		switch dice.IntN(5) {
		case 0:
			n.Stall(length)
		case 1:
			p.Freeze(length)
		default:
			use(p, netcode.Link{Loss: 1})
		}
		n.Run(length)
		use(p, anyLink())
		n.Run(pick(dice, 0, 500*ms))
	}
	m.resting = true
	n.Run(restWithin)

	if len(m.Players()) != len(players) {
		t.Fatalf("%d players have seats", len(m.Players()))
	}
	for i, p := range players {
		seat := m.Players()[i]
		if got, want := p.Last.Entities, m.shown(seat); p.Last.State != netcode.Playing || !slices.Equal(got, want) {
			got = slices.DeleteFunc(slices.Clone(got), func(e netcode.Entity[E]) bool { return slices.Contains(want, e) })
			t.Errorf("player %d is %v on %+v, and holds %d entities for %d. Wrong are: %v",
				i+1, p.Last.State, p.Settings().Link, len(p.Last.Entities), len(want), got[:min(len(got), 3)])
		}
		if sent := m.sent[seat]; !slices.Equal(p.Events, sent) {
			t.Errorf("player %d has had %d events, which are not the %d that were sent", i+1, len(p.Events), len(sent))
		}
	}
}
