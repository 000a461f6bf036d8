package netcode

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"example.com/hindsight/netcode/internal/server/lobby"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/openroom"
	"example.com/hindsight/netcode/internal/wire"
)

// ErrRoomExists says that [Server.OpenRoom] was given a name that is in use.
var ErrRoomExists = lobby.ErrRoomExists

// RoomOptions describe a room for [Server.OpenRoom]. The zero value is a public room with a
// generated code for its name.
type RoomOptions struct {
	// Name is what players ask for in [ClientOptions.Room], in any letter case. It must be
	// as [CleanText] leaves it, and at most [MaxNameLength] characters. Empty makes up a code
	// of 8 letters and digits that cannot be guessed.
	Name string
	// Settings is for the rules to read from [Room.Settings]. It is sent to nobody.
	Settings any
	// MaxPlayers is the number of seats: 1 to 1024, by default [ServerOptions.MaxPlayers].
	MaxPlayers int
	// Private keeps the room out of [Server.Rooms], and lets in only those who name it. Unless
	// it is locked, the seat of its longest-present player waits 6 minutes for them, so that the
	// room lasts while its owner is in another app, passing on the code.
	Private bool
	// AlwaysOn keeps the room open while it is empty.
	AlwaysOn bool
	// Checkpoint, unless nil, is what the room starts from.
	Checkpoint *Checkpoint
}

// OpenRoom starts a room beside the numbered ones, and returns its name. The room is gone once
// its rules end it, its last player or spectator has left, or nobody has entered it within 2
// minutes. If a room of that name is still closing, the new one starts after it.
//
// It fails with [ErrRoomExists], with [ErrBusy] at [ServerOptions.MaxOpenedRooms], with
// [ErrDraining] or [ErrHostLeft], or for an option out of range.
func (s *Server[E, I]) OpenRoom(options RoomOptions) (name string, err error) {
	options.MaxPlayers = cmp.Or(options.MaxPlayers, s.options.MaxPlayers)
	if err := within("RoomOptions.MaxPlayers", options.MaxPlayers, 1, maxSeats); err != nil {
		return "", err
	}
	if clean := CleanText(options.Name, MaxNameLength); clean != options.Name {
		return "", fmt.Errorf("netcode: RoomOptions.Name is too long, or has characters or spaces that no player could type; %q would do", clean)
	}
	restore, err := s.game.admitSaved(options.Checkpoint, options.MaxPlayers)
	if err != nil {
		return "", err
	}
	return s.lobby.Open(room.Options{
		Name: options.Name, Settings: options.Settings, MaxPlayers: options.MaxPlayers,
		Private: options.Private, AlwaysOn: options.AlwaysOn, Restore: restore,
	})
}

// RoomOpener returns a handler by which players open private rooms. It answers a POST with
// {"room":"CODE"}, or with {"error":"…"} and a status that is not 200. The request's form has
// the server's "password", if there is one, and may have a random "key": repeating a request
// with the same key gives the same room. One address may have 4 rooms open, and half of
// [ServerOptions.MaxOpenedRooms] at most.
func (s *Server[E, I]) RoomOpener() http.Handler {
	return openroom.Handler(s.options.Proxies, func(_ *http.Request, by link.Opener) (string, error) {
		return s.lobby.OpenFor(by, s.options.MaxOpenedRooms)
	})
}

// Rooms lists the rooms that are not private: the numbered ones, then the others as they were
// opened. Unlike [Server.Stats], it is fit to show to strangers.
func (s *Server[E, I]) Rooms() []RoomStats {
	return slices.DeleteFunc(s.Stats().Rooms, func(r RoomStats) bool { return r.Private })
}

// Post is [Room.Post] for the running room of that name. It fails with [ErrNoRoom] if there
// is none.
func (s *Server[E, I]) Post(name string, f func(*Room[E, I])) error {
	return asError(s.lobby.Post(name, func(w room.World) { f(w.(*world[E, I]).Room) }))
}

// Drain refuses newcomers with [ErrDraining] from now on, calls each room's [Rules.Drain], and
// waits until all rooms have ended and their [Rules.Close] has returned. Players whose seats
// are held may still resume. A room ends when its rules say so or its last player has left,
// whatever AlwaysOn says and whoever is watching.
//
// It returns ctx's error if that ends first, and else names the rooms whose rules panicked
// meanwhile. Call [Server.Close] afterwards in either case. Do not call it from the rules.
// Under package nettest, simulated time passes while it waits.
func (s *Server[E, I]) Drain(ctx context.Context) error { return s.lobby.Drain(ctx) }

// Settings returns [RoomOptions.Settings], which is nil in a numbered room.
func (r *Room[E, I]) Settings() any { return r.core.Settings }

// MaxPlayers is the room's number of seats.
func (r *Room[E, I]) MaxPlayers() int { return r.core.MaxPlayers }

// Private returns [RoomOptions.Private].
func (r *Room[E, I]) Private() bool { return r.core.Private }

// SetLocked says whether the room keeps new players out. Those who name a locked room get
// [ErrLocked], and the others go elsewhere. Seats are still held and resumed, and spectators
// may still come.
func (r *Room[E, I]) SetLocked(locked bool) { r.core.SetLocked(locked) }

// SetListing says what [Server.Rooms] tells of this room, such as its map and score, as
// [RoomStats.Listing]. Other goroutines read the value, so change nothing that it points to.
func (r *Room[E, I]) SetListing(listing any) { r.core.SetListing(listing) }

// End ends the room once the current rule has returned, or if that is [Rules.Tick], once its
// snapshot is sent. Everyone gets the events emitted so far, and then [ErrEnded] with the given
// reason. [Rules.Leave] follows for each, and then [Rules.Close]. A numbered room starts anew
// for its next player.
func (r *Room[E, I]) End(reason string) {
	r.core.End(&wire.Refusal{Code: wire.CodeEnded, Text: cmp.Or(CleanText(reason, wire.MaxReason), "the room has ended")})
}

// Post has f called on the room's goroutine, like one of its rules, before the next tick. It is
// the one method of a room that any goroutine may call, so work that must not hold up a tick,
// such as a database query, can hand in its result. It does not wait.
//
// If it returns nil, f runs before [Rules.Close] unless the room crashes first. It fails with
// [ErrEnded] once the room has ended, and with [ErrBusy] while 1,024 functions are waiting.
func (r *Room[E, I]) Post(f func()) error {
	return asError(r.core.Post(func(room.World) { f() }))
}

// asError keeps a nil refusal from becoming an error that is not nil.
func asError(why *wire.Refusal) error {
	if why == nil {
		return nil
	}
	return why
}
