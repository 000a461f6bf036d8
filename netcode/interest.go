package netcode

import (
	"errors"
	"fmt"
	"math"

	"example.com/hindsight/netcode/internal/server/interest"
	"example.com/hindsight/netcode/internal/snapshot"
)

// Interest shows each player only the entities in a circle or a rectangle about its avatar.
// Entities are sorted into a grid, so a tick's cost follows what the players see. Nothing of
// the others reaches them. The zero value shows everything.
//
// Leave room beyond the edge of the screen: a player sees a predicted avatar among entities
// that are a round trip and a delay older.
type Interest[E, I any] struct {
	// Position says where an entity is. One that is not placed, such as a flag that all must
	// see, is in range of every player. It is called once for each entity in each snapshot,
	// and must read nothing but the entity.
	Position func(e *E) (x, y float64, placed bool)

	// Set either Radius, or Width and Height, in the units of Position.
	Radius, Width, Height float64
	// Margin is how far beyond the edge an entity must go before it is hidden again, so that
	// one on the edge does not flicker. The default is a twentieth of the way from the centre
	// to the nearest edge. A negative Margin means none.
	Margin float64

	// Center, if set, says where a player or spectator looks. Where it is nil or not ok, that
	// is the avatar's position. A player who has neither goes on looking at the last place, and
	// one who has had none since [Room.Reset] sees no placed entity. A player's body and vehicle
	// are always in range.
	Center func(p *Player[I]) (x, y float64, ok bool)
}

func (in *Interest[E, I]) check() error {
	for _, length := range []float64{in.Radius, in.Width, in.Height, max(in.Margin, 0)} {
		if !(length >= 0) || math.IsInf(length, 0) {
			return fmt.Errorf("it has a length of %v", length)
		}
	}
	round, rectangular := in.Radius > 0, in.Width > 0 || in.Height > 0
	switch {
	case in.Position == nil && (round || rectangular || in.Center != nil):
		return errors.New("it needs a Position")
	case in.Position != nil && (round == rectangular || rectangular && in.Width*in.Height == 0):
		return errors.New("it needs either a Radius, or a Width and a Height")
	}
	return nil
}

func (in *Interest[E, I]) area() interest.Area {
	area := interest.Area{Round: in.Radius > 0, ReachX: in.Radius + in.Width/2, ReachY: in.Radius + in.Height/2, Margin: max(in.Margin, 0)}
	if in.Margin == 0 {
		area.Margin = min(area.ReachX, area.ReachY) / 20
	}
	return area
}

// SetVisibility replaces [Rules.Interest] and [Rules.Visible] from the next snapshot on, as for
// a new scene. Called while the rules are being made, it holds unless they set one of the two.
// It panics if interest is not valid.
func (r *Room[E, I]) SetVisibility(interest Interest[E, I], visible func(p *Player[I], e *E) bool) {
	if err := interest.check(); err != nil {
		panic(fmt.Errorf("netcode: the Interest is not valid: %w", err))
	}
	r.rules.Interest, r.rules.Visible = interest, visible
}

// start makes the room's rules.
func (r *Room[E, I]) start(makeRules func(*Room[E, I]) Rules[E, I]) {
	rules := makeRules(r)
	if rules.Interest.check() == nil && rules.Interest.Position == nil && rules.Visible == nil {
		rules.Interest, rules.Visible = r.rules.Interest, r.rules.Visible
	}
	r.rules = rules
	r.SetVisibility(rules.Interest, rules.Visible)
}

// inRange returns the slots that Rules.Interest lets a player see in the snapshot being sent.
func (r *Room[E, I]) inRange(p *Player[I]) snapshot.Set {
	if !r.gridFilled {
		r.fillGrid()
	}
	r.aim(p)
	slots := r.grid.Look(&p.sight)
	for _, id := range [...]ID{p.body, p.vehicle} {
		if id != 0 {
			slots.Add(id.slot())
		}
	}
	return slots
}

func (r *Room[E, I]) fillGrid() {
	r.grid.Begin(r.rules.Interest.area(), len(r.entities))
	for slot, e := range r.entities {
		if e == nil {
			removed := r.removals[slot]
			if removed == nil {
				continue
			}
			e = &removed.last
		}
		if x, y, placed := r.rules.Interest.Position(e); placed {
			r.grid.Add(slot, x, y)
		} else {
			r.grid.AddEverywhere(slot)
		}
	}
	r.grid.Sort()
	r.gridFilled = true
}

// aim moves a player's area to where the player looks now.
func (r *Room[E, I]) aim(p *Player[I]) {
	var x, y float64
	var ok bool
	if center := r.rules.Interest.Center; center != nil {
		x, y, ok = center(p)
	}
	if avatar := r.Get(p.Avatar()); !ok && avatar != nil {
		x, y, ok = r.rules.Interest.Position(avatar)
	}
	if ok {
		p.sight.MoveTo(x, y)
	}
}

// sees reports whether both rules of visibility let a player see e, between snapshots. All of
// the margin counts as in range.
func (r *Room[E, I]) sees(p *Player[I], e *E) bool {
	if in := &r.rules.Interest; in.Position != nil && e != r.Get(p.body) && e != r.Get(p.vehicle) {
		r.aim(p)
		if x, y, placed := in.Position(e); placed && !p.sight.Covers(in.area(), x, y) {
			return false
		}
	}
	return r.rules.Visible == nil || r.rules.Visible(p, e)
}
