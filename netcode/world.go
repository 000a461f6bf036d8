package netcode

import (
	"slices"

	"example.com/hindsight/netcode/internal/host"
	"example.com/hindsight/netcode/internal/wire"
)

// world shows a typed Room and its Rules to the host, which knows only rows of
// integers.
type world[E, I any] struct {
	*Room[E, I]
	bySeat map[*host.Seat]*Player[I]
	row    []int32
}

func newWorld[E, I any](game *contract[E, I], core *host.Room, rules func(*Room[E, I]) Rules[E, I]) host.World {
	room := &Room[E, I]{game: game, core: core}
	room.rules = rules(room)
	return &world[E, I]{room, map[*host.Seat]*Player[I]{}, make([]int32, len(game.entity.Fields))}
}

func tell[I any](rule func(*Player[I]), p *Player[I]) {
	if rule != nil {
		rule(p)
	}
}

func (w *world[E, I]) Join(seat *host.Seat) {
	p := &Player[I]{seat: seat, exists: func(id ID) bool { return w.Get(id) != nil }}
	w.bySeat[seat] = p
	w.players = append(w.players, p)
	tell(w.rules.Join, p)
}

func (w *world[E, I]) Away(seat *host.Seat) {
	p := w.bySeat[seat]
	p.input, p.fresh = *new(I), false
	tell(w.rules.Away, p)
}

func (w *world[E, I]) Back(seat *host.Seat) { tell(w.rules.Back, w.bySeat[seat]) }

func (w *world[E, I]) Leave(seat *host.Seat) {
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

func (w *world[E, I]) Input(seat *host.Seat, input []int32, fresh, move bool) {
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

func (w *world[E, I]) Command(seat *host.Seat, payload wire.Payload) error {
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

func (w *world[E, I]) Hides() bool { return w.rules.Visible != nil }

func (w *world[E, I]) Visible(seat *host.Seat, slot int) bool {
	return w.rules.Visible(w.bySeat[seat], w.entities[slot])
}

func (w *world[E, I]) Importance(seat *host.Seat, slot int) float64 {
	if w.rules.Importance == nil {
		return 1
	}
	return w.rules.Importance(w.bySeat[seat], w.entities[slot])
}

func (w *world[E, I]) Close() {
	if w.rules.Close != nil {
		w.rules.Close()
	}
}
