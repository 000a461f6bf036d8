package simtest

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/nettest"
)

func TestAngleTakesTheShortWay(t *testing.T) {
	const degree = math.Pi / 180
	n := startWith(t, onTick(func(r *room, n int) {
		r.Get(1).Turn = []float64{359 * degree, 1 * degree}[n/6%2]
	}), netcode.ServerOptions{Rate: 10})
	p := join(t, n, netcode.Link{})
	between := 0
	p.OnFrame = func(f frame) {
		d, _ := find(f, 1)
		off := math.Abs(math.Remainder(d.Turn, 2*math.Pi))
		if off > 1.1*degree && !f.Starved {
			t.Fatalf("drawn at %.1f°", d.Turn/degree)
		}
		if off < 0.8*degree {
			between++
		}
	}
	n.Run(time.Second)
	if between == 0 {
		t.Error("it was never drawn on the way")
	}
}

func TestTeleportNeverSlidesEvenIfItsSnapshotIsLost(t *testing.T) {
	for _, distance := range []float64{5, 500} {
		var p *player
		n := start(t, onTick(func(r *room, n int) {
			if n == 300 {
				r.Get(2).Y = distance
				r.Teleport(2)
				p.DropNext()
			}
		}))
		p = join(t, n, netcode.Link{})
		p.FrameRate = 240
		n.Run(100 * ms)
		moves := steps(p, 1)
		glides := p.OnFrame
		seen := map[float64]bool{}
		watcher := func(f frame) { glides(f); d, _ := find(f, 2); seen[d.Y] = true }
		p.OnFrame = watcher
		n.Run(2 * time.Second)
		if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, []float64{0, distance}) || p.Stats().Totals.Dropped != 1 {
			t.Errorf("drawn at %v; want 0 and %v alone", got, distance)
		}
		if least, most := slices.Min(*moves), slices.Max(*moves); least < 0.49 || most > 0.51 {
			t.Errorf("its neighbour's steps are from %.3f to %.3f px", least, most)
		}
	}
}

func TestSpawnsRemovalsAndEventsShowAtRenderTime(t *testing.T) {
	var id netcode.ID
	var born, died time.Duration
	n := start(t, onTick(func(r *room, n int) {
		switch n {
		case 300:
			id, _ = r.Spawn(dot{})
			born = r.Time()
			r.Emit(news{1})
		case 330:
			r.Remove(id)
			died = r.Time()
		}
	}))
	p := join(t, n, netcode.Link{Lag: 30 * ms})
	events, wasThere := 0, false
	p.OnFrame = func(f frame) {
		_, there := find(f, id)
		if want := born > 0 && f.Time >= born && (died == 0 || f.Time < died); there != want {
			t.Fatalf("at %v the entity of %v to %v is there: %v", f.Time, born, died, there)
		}
		if events += len(f.Events); len(f.Events) > 0 && (wasThere || !there || f.Events[0] != netcode.Event{Time: born, Value: news{1}}) {
			t.Errorf("%+v is not in the entity's first frame", f.Events)
		}
		wasThere = there
	}
	n.Run(3 * time.Second)
	if events != 1 {
		t.Errorf("%d events", events)
	}
}

func TestChurnLeavesNoGhostAndMissesNothing(t *testing.T) {
	long(t)
	for seed := range uint64(4) {
		dice := rand.New(rand.NewPCG(seed, 0))
		truth := map[time.Duration]map[netcode.ID]int32{}
		var tags int32
		var highest int
		n := nettest.New(t, game, func(r *room) rules {
			return rules{Tick: func() {
				now := map[netcode.ID]int32{}
				for id := range r.All() {
					if dice.IntN(20) == 0 {
						r.Remove(id)
					}
				}
				for range dice.IntN(5) {
					tags++
					id, _ := r.Spawn(dot{Tag: tags, X: float64(tags)})
					highest = max(highest, snapshot.Slot(int32(id)))
				}
				for id, d := range r.All() {
					now[id] = d.Tag
				}
				truth[r.Time()] = now
			}}
		}, nettest.Options{Seed: seed})
		p := join(t, n, netcode.Link{Lag: 50 * ms, Jitter: 20 * ms, Loss: 0.2, Duplicate: 0.2, Reorder: 0.2})
		p.OnFrame = func(f frame) {
			got := map[netcode.ID]int32{}
			for _, e := range f.Entities {
				if got[e.ID] = e.State.Tag; e.State.X != float64(e.State.Tag) {
					t.Fatalf("entity %d slid from its slot's last owner: %+v", e.ID, e.State)
				}
			}
			s := p.Stats()
			from := s.Timeline[s.From-s.Timeline[0].Seq].Time
			if !maps.Equal(got, truth[from]) {
				t.Fatalf("seed %d: at %v the frame has %v; the server had %v", seed, f.Time, got, truth[from])
			}
		}
		n.Run(15 * time.Second)
		if int32(highest) > tags/4 {
			t.Errorf("%d entities took %d slots, so few were reused", tags, highest)
		}
	}
}

func TestSceneSwitchesWholeAtRenderTime(t *testing.T) {
	n := startWith(t, func(r *room) rules {
		ticks := 0
		return rules{Tick: func() {
			if ticks++; ticks%31 == 1 { // 300 times, so epochs wrap
				r.Reset(stage{fmt.Sprint(ticks)})
				r.Publish(score{ticks})
				for range 1 + ticks%5 {
					r.Spawn(dot{Tag: int32(ticks)})
				}
			}
		}}
	}, netcode.ServerOptions{Rate: 30})
	p := join(t, n, netcode.Link{Lag: 40 * ms, Jitter: 10 * ms, Loss: 0.1})
	stages := map[any]bool{}
	p.OnFrame = func(f frame) {
		stages[f.Setup] = true
		tag := f.Entities[0].State.Tag
		if f.Setup != (stage{fmt.Sprint(tag)}) || len(f.Entities) != 1+int(tag)%5 || f.Entities[len(f.Entities)-1].State.Tag != tag {
			t.Fatalf("set-up %v with entities %v", f.Setup, f.Entities)
		}
		for _, event := range f.Events {
			if event.Value.(score).Points > int(tag) {
				t.Fatalf("%v came before its scene", event)
			}
		}
	}
	n.Run(300 * 31 * tick)
	if len(stages) < 295 || p.Stats().Totals.Reconnects > 0 {
		t.Errorf("%d scenes were seen, with %d reconnects", len(stages), p.Stats().Totals.Reconnects)
	}
}

func TestLateJoinerSeesTheWorldAndWhatIsPublished(t *testing.T) {
	n := startWith(t, onTick(func(r *room, n int) {
		if n <= 3 {
			r.Publish(score{n})
			r.Emit(news{n})
		}
	}), netcode.ServerOptions{AlwaysOn: true})
	n.Run(time.Minute)
	p := n.Join(netcode.ClientOptions{})
	var got []any
	p.OnFrame = func(f frame) {
		for _, event := range f.Events {
			got = append(got, event.Value)
		}
	}
	n.Run(250 * ms)
	if d, _ := find(p.Last, 1); math.Abs(d.X-glide(p.Last.Time)) > 0.1 || !slices.Equal(got, []any{score{3}}) {
		t.Errorf("the dot is at %v, not %v; the events are %v", d.X, glide(p.Last.Time), got)
	}
}

func TestHiddenEntitiesNeverReachAPlayer(t *testing.T) {
	var revealed time.Duration
	n := start(t, with(func(r *room, rules *rules) {
		rules.Visible = func(p *seat, d *dot) bool { return d.Tag == int32(p.ID()) || revealed > 0 && r.Time() >= revealed }
	}))
	ann, bob := n.Join(netcode.ClientOptions{}), n.Join(over(netcode.Link{Lag: 30 * ms, Loss: 0.2}))
	for _, p := range []*player{ann, bob} {
		p.OnFrame = func(f frame) {
			if revealed == 0 && len(f.Entities) > 0 && (len(f.Entities) > 1 || f.Entities[0].ID != f.Own) {
				t.Fatalf("player %d sees %v", f.Player, f.Entities)
			}
		}
	}
	n.Run(3 * time.Second)
	for _, want := range []int{3, 1} {
		revealed = n.Now()
		if want == 1 {
			revealed = time.Hour
		}
		n.Run(time.Second)
		if len(ann.Last.Entities) != want || len(bob.Last.Entities) != want {
			t.Errorf("they see %v and %v; want %d each", ann.Last.Entities, bob.Last.Entities, want)
		}
	}
}

func TestLargeWorldLosesOnlyTheLostPart(t *testing.T) {
	long(t)
	n := start(t, crowd(2000))
	p := join(t, n, netcode.Link{Lag: 50 * ms, Jitter: 10 * ms, Loss: 0.05})
	var errors []float64
	p.OnFrame = func(f frame) {
		if len(f.Entities) != 2000 {
			t.Fatalf("%d entities", len(f.Entities))
		}
		for i := 0; i < 2000; i += 37 {
			x, y := orbit(i, f.Time)
			errors = append(errors, math.Hypot(f.Entities[i].State.X-x, f.Entities[i].State.Y-y))
		}
	}
	n.Run(5 * time.Second)
	slices.Sort(errors)
	totals := p.Stats().Totals
	if p99 := errors[len(errors)*99/100]; p99 > 0.1 || totals.Packets < totals.Snapshots*3/2 {
		t.Errorf("the 99th percentile of error is %.3f px, with %+v", p99, totals)
	}
}

func TestBudgetFavoursTheImportantAndStarvesNone(t *testing.T) {
	long(t)
	const budget, dots = 20_000, 1000
	n := startWith(t, func(r *room) rules {
		made := crowd(dots)(r)
		made.Importance = func(_ *seat, d *dot) float64 { return map[bool]float64{true: 16, false: 1}[d.Tag < 20] }
		return made
	}, netcode.ServerOptions{Budget: budget})
	p := join(t, n, netcode.Link{Lag: 50 * ms, Loss: 0.02})
	var worst [2]float64
	p.OnFrame = func(f frame) {
		if len(f.Entities) != dots {
			t.Fatalf("%d entities", len(f.Entities))
		}
		for i, e := range f.Entities {
			x, y := orbit(i, f.Time)
			class := min(i/20, 1)
			worst[class] = max(worst[class], math.Hypot(e.State.X-x, e.State.Y-y))
		}
	}
	before := p.Stats().Totals
	n.Run(10 * time.Second)
	after := p.Stats().Totals
	rate := (after.BytesIn - before.BytesIn) / 10
	t.Logf("%d bytes a second; worst errors %.2f px", rate, worst)
	if rate > budget || rate < budget*3/4 || after.Withheld == 0 {
		t.Errorf("%d bytes a second on a budget of %d, with %d snapshots withheld", rate, budget, after.Withheld)
	}
	// At 150 px/s, 100 px is two thirds of a second.
	if worst[0] > 0.5 || worst[1] > 100 {
		t.Errorf("the important are off by up to %.1f px, the others by %.1f", worst[0], worst[1])
	}
}

func TestHiddenEntitiesTakeNothingFromTheBudget(t *testing.T) {
	long(t)
	n := startWith(t, func(r *room) rules {
		made := crowd(3000)(r)
		made.Visible = func(_ *seat, d *dot) bool { return bits.OnesCount32(uint32(d.Tag))%2 == 0 }
		return made
	}, netcode.ServerOptions{Budget: 8000})
	p := n.Join(over(netcode.Link{Lag: 30 * ms}))
	p.FrameRate = 5
	n.Run(6 * time.Second)
	if s := p.Stats(); s.BytesIn > 8000 || len(p.Last.Entities) != 1500 || !strings.Contains(s.Verdict, "less than all") {
		t.Errorf("%d bytes a second bring %d of 1500 entities: %s", s.BytesIn, len(p.Last.Entities), s.Verdict)
	}
}
