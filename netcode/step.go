package netcode

import (
	"iter"
	"slices"

	"example.com/hindsight/netcode/internal/client/predict"
	"example.com/hindsight/netcode/internal/schema"
)

// Origin says who spawned an entity in [Game.Step]. Embed it in the entity type of a game that
// calls [World.Spawn], which fills it in. Unlike the entity's ID, it stays the same when the
// server confirms a predicted spawn.
type Origin struct {
	By     ID    // the avatar, or other entity, that spawned it
	Serial int32 // tells a player's spawns apart; zero for those of others
}

func (o *Origin) origin() *Origin { return o }

// originOf returns the Origin that e embeds, or nil.
func originOf[E any](e *E) *Origin {
	if has, ok := any(e).(interface{ origin() *Origin }); ok {
		return has.origin()
	}
	return nil
}

// World is what [Game.Step] advances. On the server it holds every entity of the room. On a
// client it holds those that are predicted. It, and the pointers that it gives, hold until Step
// returns.
type World[E, I any] struct {
	game  *contract[E, I]
	end   end[E, I]
	setup any

	// The world is filled when it is first needed. used says that Step has needed it.
	filled, used bool

	bodies  []body[E] // in the order of slots up to sorted, and then as they were spawned
	sorted  int
	emitted []emitted
	pool    []*E // entities that are the world's own, of which pooled are in use
	pooled  int
	seen    E // keeps Seen from allocating
}

// body is an entity during one step.
type body[E any] struct {
	id                  ID
	state               *E
	removed, teleported bool
}

// subject names the entity in an event about it. See predict.Subject.
func (b *body[E]) subject() int32 {
	if origin := originOf(b.state); origin != nil {
		return predict.Subject(int32(b.id), int32(origin.By), origin.Serial)
	}
	return int32(b.id)
}

// emitted is a call of [World.Emit].
type emitted struct {
	about ID
	event any
}

// end is what differs between a step on the server and on a client.
type end[E, I any] interface {
	// fill adds the entities to the world.
	fill()
	// input returns this tick's input for an avatar, if there is one.
	input(avatar ID) (I, bool)
	// plays reports whether this end knows the screen of an avatar's player.
	plays(avatar ID) bool
	// past returns the values of an entity on that screen, or nil.
	past(avatar, id ID) []float64
	// layout is how those values are laid out.
	layout() *schema.Struct[E]
	// spawn returns the place, id and serial of a new entity. With id 0 it is not kept.
	spawn(by ID) (e *E, id ID, serial int32)
	// unpredicted returns the first entity after an id that is known and not in the world, or 0.
	unpredicted(after ID) (ID, *E)
}

// begin empties the world for a step.
func (w *World[E, I]) begin(setup any) {
	clear(w.emitted)
	w.setup, w.bodies, w.emitted, w.sorted, w.pooled = setup, w.bodies[:0], w.emitted[:0], 0, 0
	w.filled = false
}

// use fills the world, if that has not been done.
func (w *World[E, I]) use() {
	if w.used = true; !w.filled {
		w.filled = true
		w.end.fill()
	}
}

// move runs [Game.Move] on an avatar, if there are both.
func (w *World[E, I]) move(avatar ID, input I) {
	if w.game.move == nil {
		return
	}
	if e := w.Get(avatar); e != nil {
		w.game.move(e, input, w.setup)
	}
}

// step runs [Game.Step], if there is one.
func (w *World[E, I]) step() {
	if w.used = false; w.game.step != nil {
		w.game.step(w)
	}
}

// add enters an entity whose slot is above all so far.
func (w *World[E, I]) add(id ID, e *E) {
	w.bodies = append(w.bodies, body[E]{id: id, state: e})
	w.sorted++
}

// blank returns a zero entity that holds until the next step.
func (w *World[E, I]) blank() *E {
	var zero E
	return w.keep(&zero)
}

// keep returns a copy of an entity that holds until the next step.
func (w *World[E, I]) keep(of *E) *E {
	if w.pooled == len(w.pool) {
		w.pool = append(w.pool, new(E))
	}
	e := w.pool[w.pooled]
	w.pooled++
	*e = *of
	return e
}

// find returns the body with that id, even a removed one, or nil.
func (w *World[E, I]) find(id ID) *body[E] {
	w.use()
	i, found := slices.BinarySearchFunc(w.bodies[:w.sorted], id, func(b body[E], id ID) int { return b.id.compareSlots(id) })
	if found && w.bodies[i].id == id {
		return &w.bodies[i]
	}
	for i := w.sorted; i < len(w.bodies); i++ {
		if w.bodies[i].id == id {
			return &w.bodies[i]
		}
	}
	return nil
}

// Setup is the value given to [Room.Reset], or nil.
func (w *World[E, I]) Setup() any { return w.setup }

// All yields each entity that this end simulates. The loop may spawn and remove, and does not
// reach what it spawns.
func (w *World[E, I]) All() iter.Seq2[ID, *E] {
	return func(yield func(ID, *E) bool) {
		w.use()
		for i := range len(w.bodies) {
			if b := &w.bodies[i]; !b.removed && !yield(b.id, b.state) {
				return
			}
		}
	}
}

// Known is [World.All] followed, on a client, by the entities that are not predicted, as the
// latest snapshot has them. Use it to find what to ask [World.Seen] about. The values are copies.
func (w *World[E, I]) Known() iter.Seq2[ID, E] {
	return func(yield func(ID, E) bool) {
		for id, e := range w.All() {
			if !yield(id, *e) {
				return
			}
		}
		for id, e := w.end.unpredicted(0); id != 0; id, e = w.end.unpredicted(id) {
			if !yield(id, *e) {
				return
			}
		}
	}
}

// Get returns an entity, or nil if this end does not simulate one with that id.
func (w *World[E, I]) Get(id ID) *E {
	if b := w.find(id); b != nil && !b.removed {
		return b.state
	}
	return nil
}

// Input returns this tick's input of the player whose avatar that is. Each input comes once. ok
// is false for any other entity, while an input is late, and on a client for the avatars of
// others. Keep the controls in the avatar's fields, and those carry on as they last went.
func (w *World[E, I]) Input(avatar ID) (input I, ok bool) {
	w.use()
	return w.end.input(avatar)
}

// Late reports whether the server has had to begin this tick without the next input of an avatar's
// player, whose client cannot have predicted it. Let the avatar and its projectiles wait, and they
// stay exactly where that client drew them. After 200 ms the zero I comes instead.
func (w *World[E, I]) Late(avatar ID) bool {
	_, ok := w.Input(avatar)
	return !ok && w.end.plays(avatar)
}

// Spawn adds an entity on behalf of another, and sets its [Origin]. It panics if E embeds none.
//
// If by is a player's avatar, that player owns the entity (see [Room.SetOwner]). Its
// client shows the entity at once, under a negative ID, and predicts it for as long
// as its Origin stays. The server's entity takes its place, or if the server spawned none for that
// input, it is withdrawn. That holds for 64 spawns a tick. A client leaves all others to the
// server: it returns ID zero and keeps nothing.
func (w *World[E, I]) Spawn(by ID, e E) (ID, *E) {
	w.use()
	state, id, serial := w.end.spawn(by)
	*state = e
	origin := originOf(state)
	if origin == nil {
		panic("netcode: World.Spawn needs an entity type that embeds netcode.Origin")
	}
	*origin = Origin{by, serial}
	if id != 0 {
		w.bodies = append(w.bodies, body[E]{id: id, state: state})
	}
	return id, state
}

// Remove takes an entity out of the world, if it is there. Unlike with [Room.Remove], its last
// step is not drawn, so show where it ended by an event.
func (w *World[E, I]) Remove(id ID) {
	if b := w.find(id); b != nil {
		b.removed = true
	}
}

// Teleport is [Room.Teleport].
func (w *World[E, I]) Teleport(id ID) {
	if b := w.find(id); b != nil {
		b.teleported = true
	}
}

// Emit sends an event about an entity, such as a sound, to those who may see that entity. It may
// have been removed in this step. A client that predicts the event has it in its next frame, and
// not again after a rollback or from the server. An event that was predicted wrongly is not taken
// back, so send what must be true, such as a score, from [Rules.Tick].
//
// The event is of a type in [Game.Events]. Two count as the same if they are of one type, about
// one entity and from different runs of Step, and the later run has it at most 12 ticks later.
func (w *World[E, I]) Emit(about ID, event any) {
	if w.find(about) != nil {
		w.emitted = append(w.emitted, emitted{about, event})
	}
}

// Seen returns an entity as it is on the screen of an avatar's player in this tick, at most 500 ms
// back. Judge that player's projectiles by it: both ends get the same answer, so what hits on the
// screen counts. An entity that the player predicts is seen as it is now, which the screen can only
// guess. An avatar without a player sees all as it is now.
//
// ok is false for an entity that the player was not shown at that moment, or that has teleported
// since. It does not allocate.
func (w *World[E, I]) Seen(avatar, id ID) (e E, ok bool) {
	b, now := w.find(id), w.Get(id)
	if w.end.plays(avatar) && (now == nil || !owns(avatar, id, now)) {
		values := w.end.past(avatar, id)
		if values == nil || b != nil && b.teleported {
			return e, false
		}
		w.seen = e
		w.end.layout().StoreBlended(&w.seen, values)
		// The player's client chose what to predict by its predicted avatar and the past of the rest.
		if now == nil || !w.game.picks(w.Get(avatar), &w.seen) {
			return w.seen, true
		}
	}
	if now == nil {
		return e, false
	}
	return *now, true
}

// predicts reports whether the game's clients run anything ahead of the server.
func (c *contract[E, I]) predicts() bool { return c.move != nil || c.step != nil }

// picks is [Game.Predict], for an avatar that may be nil.
func (c *contract[E, I]) picks(avatar, e *E) bool {
	return avatar != nil && c.predict != nil && c.predict(avatar, e)
}

// owns reports whether an entity is an avatar itself, or was spawned by it.
func owns[E any](avatar, id ID, e *E) bool {
	origin := originOf(e)
	return avatar != 0 && (id == avatar || origin != nil && origin.By == avatar)
}
