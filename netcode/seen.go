package netcode

import (
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

// Seen returns the entities as they were on a player's screen when that player gave this tick's
// input or, during [Rules.Command], that command. Judge aim by it. It reaches back at most
// 500 ms, whatever the client claims.
//
// It has what the player was shown at that moment, whoever is visible now. An entity in it may
// have been removed since. One that has teleported since is left out, so that a shot at its old
// place does not hit its new life. The player's own avatar is where [Game.Move] had predicted it,
// to within a step, and what [Game.Step] predicts is as it is now. Seen builds the whole world:
// [Room.SeenOne] is far cheaper.
func (r *Room[E, I]) Seen(p *Player[I]) (seen []Entity[E]) {
	screen := r.core.Screen(p.seat, &p.shown)
	for slot := range r.entities {
		if id := r.see(p, &screen, slot); id != 0 {
			seen = append(seen, Entity[E]{id, r.stepper.seen})
		}
	}
	return seen
}

// SeenOne is [Room.Seen] for one entity. ok is false if the player did not see it. Its cost does
// not grow with the room, and it does not allocate.
func (r *Room[E, I]) SeenOne(p *Player[I], id ID) (e E, ok bool) {
	if screen := r.core.Screen(p.seat, &p.shown); id <= 0 || r.see(p, &screen, id.slot()) != id {
		return e, false
	}
	return r.stepper.seen, true
}

// see sets stepper.seen to the entity that a player saw in a slot, and returns its id, or 0.
func (r *Room[E, I]) see(p *Player[I], screen *room.Screen, slot int) ID {
	s, avatar := r.stepper, p.Avatar()
	id := ID(screen.Entity(s.values, slot))
	if id == 0 {
		// What is the player's own is predicted, so it is on the screen before any snapshot of it.
		id, now := r.inSlot(slot)
		if now == nil || !r.game.predicts() || !owns(avatar, id, now) || !r.sees(p, now) {
			return 0
		}
		s.seen = *now
		return id
	}
	if id == avatar && !s.simulates {
		p.path.rewind(s.values, id, r.core.RenderTime(p.seat))
	}
	s.seen = *new(E)
	r.game.entity.StoreBlended(&s.seen, s.values)
	if now := r.Get(id); now != nil && s.simulates && (owns(avatar, id, now) || r.game.picks(r.Get(avatar), &s.seen)) {
		s.seen = *now
	}
	return id
}

// pathLength is how many steps of an avatar are kept: as far as [Room.Seen] reaches back at
// any tick rate.
const pathLength = int(wire.MaxTickRate * wire.MaxRewind / time.Second)

// path remembers the last steps by which [Game.Move] has moved one player's avatar, and with them
// where that player's client has drawn it.
type path struct {
	avatar ID
	moved  []bool // by field: Move has changed it, so the client predicts it
	// In a ring by number: the avatar's fields after each step, and the render time on the
	// player's screen when its input was given.
	rows  []int32
	times [pathLength]time.Duration
	steps int
}

func (p *path) row(step int) []int32 { return p.rows[step%pathLength*len(p.moved):][:len(p.moved)] }

// add notes a step by an input that was given at renderTime.
func (p *path) add(avatar ID, before, after []int32, renderTime time.Duration) {
	if p.rows == nil {
		p.moved, p.rows = make([]bool, len(after)), make([]int32, pathLength*len(after))
	}
	if p.avatar != avatar {
		p.avatar, p.steps = avatar, 0
	}
	for i := range after {
		p.moved[i] = p.moved[i] || after[i] != before[i]
	}
	copy(p.row(p.steps), after)
	p.times[p.steps%pathLength] = renderTime
	p.steps++
}

// rewind sets the predicted fields in values, the avatar at renderTime, to what the player's
// screen had for them. That is the first step given at that time or later, or the last step if
// that input is still to be applied.
func (p *path) rewind(values []float64, avatar ID, renderTime time.Duration) {
	if avatar != p.avatar {
		return
	}
	step := p.steps - 1
	for step > max(p.steps-pathLength, 0) && p.times[(step-1)%pathLength] >= renderTime {
		step--
	}
	for i, value := range p.row(step) {
		if p.moved[i] {
			values[i] = float64(value)
		}
	}
}
