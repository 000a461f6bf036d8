package netcode

import (
	"slices"

	"example.com/hindsight/netcode/internal/replicate"
	"example.com/hindsight/netcode/internal/room"
	"example.com/hindsight/netcode/internal/wire"
)

// world shows a typed Room and its Rules to package room, which knows only rows of
// integers.
type world[E, I any] struct {
	*Room[E, I]
	bySeat map[*room.Seat]*Player[I]
	row    []int32
}

func newWorld[E, I any](game *contract[E, I], core *room.Room, rules func(*Room[E, I]) Rules[E, I]) room.World {
	r := &Room[E, I]{game: game, core: core}
	r.rules = rules(r)
	return &world[E, I]{r, map[*room.Seat]*Player[I]{}, make([]int32, len(game.entity.Fields))}
}

func tell[I any](rule func(*Player[I]), p *Player[I]) {
	if rule != nil {
		rule(p)
	}
}

func (w *world[E, I]) Join(seat *room.Seat) {
	p := &Player[I]{seat: seat, exists: func(id ID) bool { return w.Get(id) != nil }}
	p.viewer = &viewer[E, I]{w.Room, p}
	w.bySeat[seat] = p
	w.players = append(w.players, p)
	tell(w.rules.Join, p)
}

func (w *world[E, I]) Away(seat *room.Seat) {
	p := w.bySeat[seat]
	p.input, p.fresh = *new(I), false
	tell(w.rules.Away, p)
}

func (w *world[E, I]) Back(seat *room.Seat) { tell(w.rules.Back, w.bySeat[seat]) }

func (w *world[E, I]) Leave(seat *room.Seat) {
	p := w.bySeat[seat]
	delete(w.bySeat, seat)
	// A copy, so that a slice from Players stays as it was.
	w.players = slices.DeleteFunc(slices.Clone(w.players), func(q *Player[I]) bool { return q == p })
	id, avatar := p.Avatar(), w.Get(p.Avatar())
	tell(w.rules.Leave, p)
	if p.Avatar() == id && w.Get(id) == avatar { // the rule may have kept it, or reset the room
		w.Remove(id)
	}
}

func (w *world[E, I]) Input(seat *room.Seat, input []int32, fresh, move bool) {
	p := w.bySeat[seat]
	w.game.input.Store(&p.input, input)
	p.fresh = fresh
	if avatar := w.Get(p.Avatar()); move && avatar != nil && w.game.move != nil {
		// The client starts each step from quantised values, so the server does too.
		w.game.entity.Load(w.row, avatar)
		w.game.entity.Store(avatar, w.row)
		w.game.move(avatar, p.input, w.setup)
	}
}

func (w *world[E, I]) Command(seat *room.Seat, payload wire.Payload) error {
	command, err := w.game.commands.Decode(payload)
	if err == nil && w.rules.Command != nil {
		w.rules.Command(w.bySeat[seat], command)
	}
	return err
}

func (w *world[E, I]) Tick() {
	if w.rules.Tick != nil {
		w.rules.Tick()
	}
}

func (w *world[E, I]) Capture(slot int, fields []int32) { w.game.entity.Load(fields, w.entities[slot]) }

// Withhold hides the avatars of players who are away, unless the rules say otherwise.
func (w *world[E, I]) Withhold(present []bool) {
	if w.rules.ShowAway {
		return
	}
	for _, p := range w.players {
		if p.Away() && p.Avatar() != 0 {
			present[p.Avatar()-1] = false
		}
	}
}

func (w *world[E, I]) Viewer(seat *room.Seat) replicate.Viewer { return w.bySeat[seat].viewer }

func (w *world[E, I]) Drain() {}

func (w *world[E, I]) Close() {
	if w.rules.Close != nil {
		w.rules.Close()
	}
}

// viewer asks the rules what one player may see.
type viewer[E, I any] struct {
	*Room[E, I]
	player *Player[I]
}

func (v *viewer[E, I]) SeesAll() bool { return v.rules.Visible == nil }

func (v *viewer[E, I]) Visible(slot int) bool { return v.rules.Visible(v.player, v.entities[slot]) }

func (v *viewer[E, I]) Importance(slot int) float64 {
	if v.rules.Importance == nil {
		return 1
	}
	return v.rules.Importance(v.player, v.entities[slot])
}
