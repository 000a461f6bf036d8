package netcode

import (
	"time"

	"example.com/hindsight/netcode/internal/server/interest"
	"example.com/hindsight/netcode/internal/server/replicate"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/tiles"
	"example.com/hindsight/netcode/internal/wire"
)

// Rules is a game's side of one room. Each function is optional. All are called
// from the room's own goroutine, one at a time, so they need no locks; rules of
// different rooms run in parallel. A panic ends this room alone, and its players
// are told.
type Rules[E, I any] struct {
	// Tick advances the world by one tick of [Game.TickRate], also while every player
	// is away.
	Tick func()

	// Join is called when a player takes a seat, and Leave when the seat is
	// given up for good. After Leave the player's body is removed, unless Leave
	// has called [Player.SetAvatar].
	//
	// Each Join has exactly one Leave, however the room ends. Those who are still there
	// leave together, before Close: [Room.Players] is empty during their Leave, and
	// Close sees them and their avatars again. After a handover, Leave comes at the heir.
	Join, Leave func(p *Player[I])

	// Away is called when a player's connection has broken, or been silent for 5
	// seconds. The seat then waits for 40 more, and Back or Leave follows. Meanwhile
	// it has no input, and its body is in the room but shown to nobody. Leave comes
	// sooner if a newcomer finds no other seat, and later for the owner of a private room.
	Away, Back func(p *Player[I])
	// ShowAway keeps the avatars of players who are away in view.
	ShowAway bool

	// Watch and Unwatch are Join and Leave for spectators, if the server takes any.
	// A spectator's place is not held, so one whose connection breaks leaves, and
	// comes anew.
	Watch, Unwatch func(p *Player[I])

	// Command takes a value of one of the types in [Game.Commands]. Each arrives
	// once, and those of one player in order, however often the link breaks. Like Request,
	// Visible and Importance, it is called for spectators too.
	Command func(p *Player[I], command any)

	// Request is Command for one that was sent by [Call] or [Ask]. Call reply once: at
	// once, or later from the room's goroutine, as through [Room.Post].
	Request func(p *Player[I], request any, reply Reply)

	// Missed is called when a player has lost events, which its [Frame.EventsDropped] counts:
	// over 4 MB of them were waiting, or it came back by an old [Client.Token]. For one
	// who was away it follows Back. Published values are never lost. Send again whatever
	// else the player's client builds from events.
	Missed func(p *Player[I])

	// Interest shows each player only the entities nearby. The zero value shows all.
	Interest Interest[E, I]

	// Visible says whether a player may know of an entity. Nothing of a hidden
	// entity reaches that player. Nil shows everything. It is asked before each
	// snapshot about each player and each entity that Interest lets through.
	Visible func(p *Player[I], e *E) bool

	// Importance ranks entities when a snapshot does not fit a player's
	// [ServerOptions.Budget]: one of importance 4 is sent four times as often as
	// one of 1. It is held between 1/16 and 16. Nil ranks all at 1, which
	// is best unless the budget is far too small: unequal turns cost bytes to describe.
	Importance func(p *Player[I], e *E) float64

	// Save returns what the rules keep outside the room, for a [Checkpoint]. It must be a value that
	// encoding/json can carry. See [Room.Restored].
	Save func() any

	// Drain is called once, when [Server.Drain] begins. Tell the players, and call
	// [Room.End] at the next good moment.
	Drain func()

	// Close is called last, when the room has emptied, ended, crashed or been shut
	// down. It may take its time to save a result: [Server.Drain] and [Server.Close]
	// wait for it, and so does the next room of the same name.
	Close func()
}

// Player is a seat in a room, or a spectator. Use it from the room's [Rules] alone.
type Player[I any] struct {
	reader
	reach  tiles.Reach
	exists func(ID) bool // in the player's room
	viewer replicate.Viewer
	sight  interest.Sight
	input  I
	fresh  bool
	moves  bool // the avatar takes a step by input in this tick

	body, vehicle ID
	// since is the tick of the latest welcome. step numbers the last input applied, on from that, and
	// standIns counts the steps that the zero I has taken since, in place of a late input.
	since, step, standIns int64
	shown                 room.Shown
	path                  path
}

// ID is the lowest number from 1 that was free in the room when the player came, so
// at most [Room.MaxPlayers]. Those of spectators lie above that.
func (p *Player[I]) ID() int { return p.seat.ID }

// Serial counts the room's players and spectators from 1, as they came. Unlike [Player.ID] it never
// names another while the room lasts, so keep this one in what outlives a player.
func (p *Player[I]) Serial() int { return p.serial }

// Name is what the player is called: cleaned by [CleanText], at most
// [MaxNameLength] characters, never empty, and unique in the room.
func (p *Player[I]) Name() string { return p.seat.Name }

// Identity is what [ServerOptions.Admit] returned for this player, or nil. It stays
// the same when the seat is resumed.
func (p *Player[I]) Identity() any { return p.seat.Identity }

// Token is the secret that resumes the seat, as [ClientOptions.Token]. After a handover, give it to a
// bot of the new host that is to play on in a seat of the old host's.
func (p *Player[I]) Token() string { return p.seat.Token }

// Spectator reports whether this is one who watches, with no seat and no avatar.
func (p *Player[I]) Spectator() bool { return p.seat.Spectator }

// Input is the player's input for this tick. While the next input is on its way
// the last one stands, and after 200 ms the zero I does.
func (p *Player[I]) Input() I { return p.input }

// Fresh reports whether Input is new in this tick. Each input is fresh once, but
// for a few zero ones at the end of a long pause, which the rules may miss.
func (p *Player[I]) Fresh() bool { return p.fresh }

// Ping is the smoothed round trip to the player.
func (p *Player[I]) Ping() time.Duration { return p.seat.RTT() }

// Away reports whether the seat is waiting for its player to come back.
func (p *Player[I]) Away() bool { return p.seat.Away() }

// Local reports whether the player came through [Server.Join].
func (p *Player[I]) Local() bool { return p.seat.Local }

// Behind reports, during [Rules.Command], whether the player gave the command
// while still seeing the world from before the last [Room.Reset]. Input from
// then needs no such check: it arrives as the zero I.
func (p *Player[I]) Behind() bool { return p.seat.Behind }

// MaxNameLength bounds a player's name, in characters.
const MaxNameLength = wire.MaxName

// CleanText makes a player's text safe to show on one line. It drops control
// characters, invisible padding, direction overrides and invalid UTF-8, folds
// white space, and cuts the rest to at most limit characters.
func CleanText(text string, limit int) string { return wire.CleanText(text, limit) }
