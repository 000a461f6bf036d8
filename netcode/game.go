package netcode

import (
	"errors"
	"fmt"
	"reflect"

	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// Facts of the protocol.
const (
	// ProtocolVersion is the version of the bytes on the wire.
	ProtocolVersion = wire.Version
	// TickRate is how many times a second the rules run and input is taken, unless
	// [Game.TickRate] says otherwise.
	TickRate = wire.TickRate
	// MaxEntities is the most entities that a room holds.
	MaxEntities = wire.MaxEntities
	// MaxRewind is how far back [Room.Seen] reaches, whatever a client claims.
	MaxRewind = wire.MaxRewind
	// ResumeWithin is how long a client tries to get its seat back, and a host holds it.
	ResumeWithin = wire.SeatWaits
	// DefaultPort completes an address that has no port.
	DefaultPort = 7777
)

// Game is what a server and its clients must agree on. E is the state of one
// entity, and I is one player's input for one tick.
//
// Both are structs of exported fields, which may sit in nested structs and arrays: bools,
// floats, [ID], [Rotation], and int, int8, int16, int32, uint8 and uint16. There are
// at most 128 in E, and 30 in I. Unexported fields stay where they
// are. Each field travels as a 32-bit integer, and a tag says how:
//
//	X     float64                     // moves in a straight line, in steps of 1/256
//	Y     float64 `net:"scale=16"`    // in steps of 1/16, which is cheaper
//	Turn  float64 `net:"angle"`       // radians; turns the short way, in 4096 steps
//	Size  float64 `net:"hold"`        // changes at once, as integers and bools do
//	Fuel  int     `net:"linear"`      // an integer that passes through the values between
//	Steer int     `net:"min=-1,max=1"` // held within bounds, whatever a client sends
//	Cache float64 `net:"-"`           // not sent
//
// E may also have private fields and short strings:
//
//	Ammo int    `net:"owner"`    // zero for all but the owner; see Room.SetOwner
//	Name string `net:"bytes=24"` // cut to that many bytes, at most 64; each 4 count as a field
//
// Kinds of entity can share one E. Once it has over 30 fields, those that are zero or
// do not change cost no bytes.
//
// A float reaches ±8,388,607 at the usual scale, and 16 times that at scale=16.
// Values beyond a field's bounds are sent as the nearest bound, and NaN as zero.
// The zero I must mean that the player does nothing.
type Game[E, I any] struct {
	// Name tells this game from others. A client may join if it has the same name, and if
	// its types differ from the host's only by events, commands and fields that one of the
	// two has added. The other end ignores those, and a missing field reads as zero.
	Name string

	// TickRate is how many times a second the rules run and input is taken: 10 to 128.
	// Zero means the constant [TickRate]. Both ends must have the same.
	TickRate int

	// Events holds one value of each type that rules send to players, set-ups
	// (see [Room.Reset]) and answers included. Commands does the same for what players send
	// to the rules, requests included. They are named structs that encoding/json can carry: at most
	// 256 kB for an event and 4 kB for a command. NaN and infinities are sent as
	// zero. A command's fields come from a stranger, so check them.
	Events, Commands []any

	// Move, if set, advances a player's avatar by one tick of input. The server
	// calls it once for each input, in order, before [Rules.Tick]; the player's
	// client calls it ahead of the server, so that controls answer at once. It
	// must depend on nothing but the fields that are sent, so a velocity must be one
	// of them; [Totals.Corrections] counts the times that the two ends disagreed. It
	// may be called from any goroutine. setup is the value given to [Room.Reset], or nil.
	Move func(avatar *E, input I, setup any)

	// Step, if set, advances the world by one tick, after Move and before [Rules.Tick]. The
	// server calls it on all entities. A client calls it ahead of the server on those that it
	// predicts, and again from the server's state whenever the two disagree; the difference
	// fades. It must depend on nothing but its World and the fields that are sent, which are
	// rounded to their steps before each call. Package nettest fails a test in which it does
	// not, and names the field. It may be called from any goroutine.
	//
	// What Move and Step leave between two steps is rounded up or down so that it is right on
	// average, alike at both ends: small changes add up, and a speed that is damped comes to zero.
	// A field that they leave alone keeps its exact value on the server. In a scene that needs no
	// Step, return before using any of the World but its Setup: the scene then costs no more than
	// in a game without one.
	Step func(world *World[E, I])

	// Predict says whether the player of an avatar predicts e with Step, such as a ball that is
	// near. The avatar and what it has spawned always are predicted, and with nil nothing else
	// is. The answer may change at any time: the entity then glides from one way of drawing to
	// the other. It is given the avatar as predicted, and e as the last snapshot has it. Like Step,
	// it may go by sent fields alone.
	Predict func(avatar, e *E) bool
}

// contract is a Game whose types have been checked.
type contract[E, I any] struct {
	entity           *schema.Struct[E]
	input            *schema.Struct[I]
	events, commands schema.Types
	catalog          stream.Catalog // of the events
	commandNames     []string
	move             func(*E, I, any)
	step             func(*World[E, I])
	predict          func(avatar, e *E) bool
	name             string
	ticks            wire.Ticks
	description      *wire.Description
}

func (g Game[E, I]) compile() (*contract[E, I], error) {
	c := &contract[E, I]{move: g.Move, step: g.Step, predict: g.Predict, name: g.Name}
	if g.TickRate != TickRate {
		c.ticks = wire.Ticks(g.TickRate)
	}
	err := within("Game.TickRate", c.ticks.PerSecond(), wire.MinTickRate, wire.MaxTickRate)
	if err != nil {
		return nil, err
	}
	if c.entity, err = schema.OfEntity[E](); err != nil {
		return nil, fmt.Errorf("netcode: entity type %v: %w", reflect.TypeFor[E](), err)
	}
	if c.input, err = schema.OfInput[I](); err != nil {
		return nil, fmt.Errorf("netcode: input type %v: %w", reflect.TypeFor[I](), err)
	}
	if c.events, err = schema.TypesOf(g.Events); err != nil {
		return nil, fmt.Errorf("netcode: Game.Events: %w", err)
	}
	if c.commands, err = schema.TypesOf(g.Commands); err != nil {
		return nil, fmt.Errorf("netcode: Game.Commands: %w", err)
	}
	for _, event := range g.Events {
		if err := tiles.CheckType(reflect.TypeOf(event)); err != nil {
			return nil, fmt.Errorf("netcode: Game.Events: %T: %w", event, err)
		}
	}
	c.catalog = stream.NewCatalog(g.Events)
	for _, command := range g.Commands {
		c.commandNames = append(c.commandNames, reflect.TypeOf(command).Name())
	}
	if g.Predict != nil && g.Step == nil {
		return nil, errors.New("netcode: Game.Predict is set, but there is no Game.Step to predict with")
	}
	if _, _, sent := originFields(c.entity); !sent && originOf(new(E)) != nil {
		return nil, fmt.Errorf("netcode: entity type %v: its Origin must be sent whole, since spawns are matched by it", reflect.TypeFor[E]())
	}
	c.description = schema.Describe(g.Name, c.ticks, c.entity.Fields, c.input.Fields, c.events, c.commands)
	return c, nil
}
