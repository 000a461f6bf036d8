package prediction

import (
	"math"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

func TestAnIDInAFieldFindsNothingOnceItsEntityIsGone(t *testing.T) {
	r := newRig(t, game{}, usual, 1)
	given := map[netcode.ID]bool{r.seat().Body(): true}
	for round := range 6 {
		if round == 4 {
			r.room.Reset(nil)
		}
		if r.seat().Body() == 0 {
			id, _ := r.room.Spawn(thing{})
			r.seat().SetAvatar(id)
		}
		id, _ := r.room.Spawn(thing{Timer: round})
		r.body().Target = id
		r.Run(time.Second)
		f := r.me.Last
		if target := f.Get(f.Get(f.Own).Target); target == nil || target.Timer != round || given[id] {
			t.Fatalf("round %d: the target %d is %+v", round, id, target)
		}
		for old := range given {
			_, seen := r.room.SeenOne(r.seat(), old)
			if old != f.Own && (seen || r.room.Get(old) != nil || f.Get(old) != nil) {
				t.Errorf("round %d: %d names something", round, old)
			}
		}
		given[id] = true
		r.room.Remove(id)
		r.Run(3 * time.Second)
	}
}

// mines is a game in which a press of Fire lays one.
var mines = game{Step: func(w *world) {
	for id, e := range w.All() {
		if input, ok := w.Input(id); ok && input.Fire {
			w.Spawn(id, thing{Kind: dart, X: e.X})
		}
	}
}}

func TestANewcomerDoesNotInheritAMineOrASerial(t *testing.T) {
	r := newRig(t, mines, usual, 1)
	ann := r.join(usual)
	ann.Input.Fire = true
	r.Run(300 * ms)
	annsSeat := *r.room.Players()[1]
	_ = ann.Close()
	r.Run(3 * time.Second)
	bob := r.join(usual)
	bobsSeat := r.room.Players()[1]
	if f := bob.Last; len(f.Entities) < 4 || !slices.Equal(f.Ahead, []netcode.ID{f.Own}) {
		t.Errorf("Bob predicts %v of %d entities", f.Ahead, len(f.Entities))
	}
	if bobsSeat.ID() != annsSeat.ID() || bobsSeat.Serial() == annsSeat.Serial() {
		t.Errorf("Bob has the id %d and the serial %d", bobsSeat.ID(), bobsSeat.Serial())
	}
}

func TestOriginsDoNotRepeatAfterAResume(t *testing.T) {
	r := newRig(t, mines, usual, 1)
	provisional := map[netcode.ID]netcode.Origin{}
	r.me.OnFrame = func(f frame) {
		r.me.Input.Fire = f.Time/tick%5 == 0
		for _, e := range f.Entities {
			if was, ok := provisional[e.ID]; ok && was != e.State.Origin {
				t.Fatalf("%d was %v, and is %v", e.ID, was, e.State.Origin)
			}
			provisional[e.ID] = e.State.Origin
		}
	}
	for range 3 {
		r.Run(3 * time.Second)
		r.outage(3 * time.Second)
	}
	origins := map[netcode.Origin]bool{}
	for _, e := range r.room.All() {
		if origins[e.Origin] {
			t.Errorf("two mines have the origin %v", e.Origin)
		}
		origins[e.Origin] = true
	}
	if n := r.me.Stats().Totals.Reconnects; n < 2 || len(origins) < 50 {
		t.Errorf("%d mines and %d resumes", len(origins), n)
	}
}

func TestADriverKeepsHerBodyAndTheCartOutlastsHer(t *testing.T) {
	r := newRig(t, game{Move: func(e *thing, k keys, _ any) { e.X += float64(k.Walk) }}, usual, 1)
	bob := r.join(usual)
	ann, her := r.seat(), r.seat().Body()
	id, vehicle := r.room.Spawn(thing{Kind: cart, Gold: 7})
	r.body().Gold = 100
	ann.Drive(id)
	r.me.Input.Walk = 1
	r.Run(time.Second)
	if f := r.me.Last; f.Own != id || f.Get(her).Gold != 100 || f.Get(id).Gold != 7 || vehicle.X < 50 || r.body().X != 0 {
		t.Errorf("while she drives: %+v", f)
	}
	wreck, _ := r.room.Spawn(thing{Kind: cart})
	ann.Drive(wreck)
	if r.room.Remove(wreck); ann.Avatar() != her {
		t.Errorf("after the wreck her avatar is %d", ann.Avatar())
	}
	ann.Drive(id)
	r.outage(7 * time.Second)
	if f := bob.Last; !ann.Away() || f.Get(id) == nil || f.Get(her) != nil {
		t.Errorf("while she is away Bob sees %+v", f.Entities)
	}
	r.Run(3 * time.Second)
	_ = r.me.Close()
	if r.Run(time.Second); r.room.Get(id) == nil || r.room.Get(her) != nil {
		t.Errorf("after she has left Bob sees %+v", bob.Last.Entities)
	}
}

func TestAPrivateFloatReachesANewOwnerAtOnce(t *testing.T) {
	for name, g := range map[string]game{
		"interpolated": {},
		"predicted":    each(func(_ *world, _ netcode.ID, e *thing) { e.Gold, e.X = e.Gold+1.0/256, e.X+1 }),
	} {
		r := newRig(t, g, netcode.Link{Lag: 50 * ms, Loss: 0.3}, 1)
		r.me.FrameRate = 360
		id, _ := r.room.Spawn(thing{Gold: 500})
		r.Run(time.Second)
		var states []bool
		r.me.OnFrame = func(f frame) {
			gold := f.Get(id).Gold
			if states = append(states, gold != 0); gold != 0 && math.Abs(gold-500) > 1 {
				t.Errorf("%s: it reads %v", name, gold)
			}
		}
		for _, owner := range []*seat{r.seat(), nil} {
			r.room.SetOwner(id, owner)
			r.Run(time.Second)
		}
		if states = slices.Compact(states); !slices.Equal(states, []bool{false, true, false}) {
			t.Errorf("%s: the player had it: %v", name, states)
		}
	}
}
