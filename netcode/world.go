package netcode

import (
	"slices"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/server/replicate"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// world shows a typed Room and its Rules to package room, which knows only rows of
// integers.
type world[E, I any] struct {
	*Room[E, I]
}

func newWorld[E, I any](game *contract[E, I], core *room.Room, rules func(*Room[E, I]) Rules[E, I]) room.World {
	r := &Room[E, I]{game: game, core: core, removals: map[int]*removal[E, I]{}}
	r.owned = map[int]ownership[E, I]{}
	r.bySeat, r.stepper = map[*room.Seat]*Player[I]{}, newStepper(r)
	r.startRows()
	if core.Restore != nil {
		r.restore(core.Restore)
	}
	r.start(rules)
	core.Restore = nil
	return &world[E, I]{Room: r}
}

func call(rule func()) {
	if rule != nil {
		rule()
	}
}

func tell[I any](rule func(*Player[I]), p *Player[I]) {
	if rule != nil {
		rule(p)
	}
}

func (r *Room[E, I]) addPlayer(seat *room.Seat, serial int) *Player[I] {
	p := &Player[I]{reader: reader{seat: seat, serial: serial}, since: r.core.Tick(), exists: func(id ID) bool { return r.Get(id) != nil }}
	p.viewer, r.bySeat[seat] = &viewer[E, I]{r, p}, p
	p.inSight.Reset(MaxEntities)
	if p.Spectator() {
		r.spectators = append(r.spectators, p)
	} else {
		r.players = append(r.players, p)
	}
	return p
}

func (w *world[E, I]) Join(seat *room.Seat) {
	w.joined++
	p := w.addPlayer(seat, w.joined)
	if w.rows.connect(&p.reader); p.Spectator() {
		tell(w.rules.Watch, p)
	} else {
		tell(w.rules.Join, p)
	}
}

func (w *world[E, I]) Away(seat *room.Seat) {
	p := w.bySeat[seat]
	p.input, p.fresh, p.reach = *new(I), false, tiles.Reach{}
	if !p.Spectator() {
		tell(w.rules.Away, p)
	}
}

func (w *world[E, I]) Back(seat *room.Seat) {
	w.bySeat[seat].since = w.core.Tick()
	w.rows.connect(&w.bySeat[seat].reader)
	if !seat.Spectator {
		tell(w.rules.Back, w.bySeat[seat])
	}
}

func (w *world[E, I]) Leave(seat *room.Seat) {
	p := w.bySeat[seat]
	delete(w.bySeat, seat)
	if p.Spectator() {
		w.spectators = without(w.spectators, p)
		tell(w.rules.Unwatch, p)
		return
	}
	w.players = without(w.players, p)
	body := p.body
	tell(w.rules.Leave, p)
	if p.body == body { // the rule may have kept it
		w.remove(body)
	}
}

// without returns a copy, so that a slice from [Room.Players] stays as it was.
func without[I any](players []*Player[I], p *Player[I]) []*Player[I] {
	return slices.DeleteFunc(slices.Clone(players), func(q *Player[I]) bool { return q == p })
}

func (w *world[E, I]) Input(seat *room.Seat, input []int32, fresh, move bool) {
	p := w.bySeat[seat]
	w.game.input.Store(&p.input, input)
	p.fresh, p.moves = fresh, move
	if fresh {
		p.step, p.standIns = p.since+seat.Applied(), 0
	} else if move {
		p.standIns++
	}
	w.stepper.move(p)
}

func (w *world[E, I]) Command(seat *room.Seat, payload wire.Payload, request room.Request) error {
	command, err := w.game.commands.Decode(payload)
	switch {
	case payload.Request && (err != nil || w.rules.Request == nil):
		request.Unsupported()
	case payload.Request:
		w.rules.Request(w.bySeat[seat], command, w.replyTo(request))
	case err == nil && w.rules.Command != nil:
		w.rules.Command(w.bySeat[seat], command)
	}
	return err
}

func (w *world[E, I]) Missed(seat *room.Seat) { tell(w.rules.Missed, w.bySeat[seat]) }

func (w *world[E, I]) Tick() {
	w.stepper.run()
	call(w.rules.Tick)
	w.sendCells()
}

func (w *world[E, I]) Capture(slot int, fields []int32) {
	switch id, e := w.inSlot(slot); {
	case e == nil:
		w.game.entity.Load(fields, &w.removals[slot].last)
	case len(fields) > wire.MaxFields: // most wide entities rest, and comparing one is far quicker
		copy(fields, w.rounded(id, e).row)
	default:
		w.game.entity.Load(fields, e)
	}
}

func (w *world[E, I]) Sent() {
	clear(w.removals)
	w.avatarRemoved, w.gridFilled = false, false
}

// Withhold hides the bodies of players who are away, unless the rules say otherwise.
func (w *world[E, I]) Withhold(present []bool) {
	if w.rules.ShowAway {
		return
	}
	for _, p := range w.players {
		if p.Away() && p.body != 0 {
			present[p.body.slot()] = false
		}
	}
}

func (w *world[E, I]) Viewer(seat *room.Seat) replicate.Viewer { return w.bySeat[seat].viewer }

func (w *world[E, I]) Checkpoint() func() *checkpoint.Checkpoint { return w.checkpoint() }

func (w *world[E, I]) Drain() { call(w.rules.Drain) }

func (w *world[E, I]) Close() { call(w.rules.Close) }
