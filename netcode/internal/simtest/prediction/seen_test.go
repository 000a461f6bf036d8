package prediction

import (
	"math"
	"testing"
	"time"

	"example.com/hindsight/netcode"
)

// watch notes, by the input that it gives, whether each of the first player's frames has an entity.
func (r *rig) watch(id netcode.ID) {
	r.me.OnFrame = func(f frame) { r.me.Input.Walk = map[bool]int8{true: 1, false: -1}[f.Get(id) != nil] }
}

func TestSeenGoesByWhatWasVisibleThen(t *testing.T) {
	r := newRig(t, game{}, usual, 1)
	id, runner := r.room.Spawn(thing{Kind: cart})
	r.room.SetVisibility(netcode.Interest[thing, keys]{}, func(_ *seat, e *thing) bool { return e != runner || e.Timer/60%2 == 0 })
	r.watch(id)
	r.Run(time.Second)
	shots := map[bool]int{}
	r.tick = func() {
		runner.Timer++
		_, seen := r.room.SeenOne(r.seat(), id)
		if onScreen := r.seat().Input().Walk > 0; seen != onScreen {
			t.Errorf("in tick %d it was on the screen: %v", runner.Timer, onScreen)
		}
		shots[seen]++
	}
	if r.Run(20 * time.Second); shots[true] < 500 || shots[false] < 500 {
		t.Errorf("%v", shots)
	}
}

func TestAShotAtAnOldLifeDoesNotHitTheNew(t *testing.T) {
	var victim netcode.ID
	var byStep bool
	r := newRig(t, game{Step: func(w *world) {
		if w.Get(victim) != nil { // only on the server
			e, ok := w.Seen(1, victim)
			byStep = ok && math.Abs(e.X) < 10
		}
	}}, usual, 1)
	victim, _ = r.room.Spawn(thing{Kind: cart})
	hits := func(d time.Duration) (n [3]int) {
		r.tick = func() {
			one, ok := r.room.SeenOne(r.seat(), victim)
			all := frame{Entities: r.room.Seen(r.seat())}.Get(victim)
			for i, hit := range []bool{ok && one.X == 0, all != nil && all.X == 0, byStep} {
				if hit {
					n[i]++
				}
			}
		}
		r.Run(d)
		return n
	}
	hits(time.Second)
	if n := hits(time.Second); n != [3]int{60, 60, 60} {
		t.Fatalf("hits on the first life: %v", n)
	}
	r.room.Get(victim).X = 500
	r.room.Teleport(victim)
	if n := hits(time.Second); n != [3]int{} {
		t.Errorf("hits at the old place: %v", n)
	}
	if e, ok := r.room.SeenOne(r.seat(), victim); !ok || e.X != 500 {
		t.Errorf("the new life is seen as %+v, %v", e, ok)
	}
}
