package netcode

import (
	"example.com/hindsight/netcode/internal/client/session"
	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/wire"
)

// The reasons for which a client ends. Match [Client.Err] against them with
// [errors.Is]; show its own text, which says more, to the player.
var (
	// ErrVersion says that the host speaks another version of the protocol.
	ErrVersion = refusal(wire.CodeVersion, "the host speaks another version of the protocol")
	// ErrSchema says that the host runs another [Game], or a version of it that does
	// not fit. The text names what differs.
	ErrSchema = refusal(wire.CodeSchema, "the host runs another game")
	// ErrPassword says that the password is wrong or missing.
	ErrPassword = refusal(wire.CodePassword, "wrong password")
	// ErrHostKey says that the host could not prove [ClientOptions.HostKey] to be its own.
	ErrHostKey = refusal(handshake.CodeHostKey, "the host has another key")
	// ErrNoRoom says that the host has no room of that name.
	ErrNoRoom = refusal(wire.CodeNoRoom, "no such room")
	// ErrFull says that no seat is free.
	ErrFull = refusal(wire.CodeFull, "the game is full")
	// ErrBusy says that there are too many connections, rooms or wrong passwords, or that
	// [ServerOptions.Admit] took too long.
	ErrBusy = refusal(wire.CodeBusy, "the host is busy")
	// ErrProtocol says that one end sent bad, oversized or too many messages, or
	// values on which [Game.Move] panicked at the client.
	ErrProtocol = refusal(wire.CodeProtocol, "the protocol was broken")
	// ErrKicked says that the rules called [Room.Kick].
	ErrKicked = refusal(wire.CodeKicked, "kicked")
	// ErrReplaced says that the player's seat was resumed from elsewhere.
	ErrReplaced = refusal(wire.CodeReplaced, "the seat was resumed from elsewhere")
	// ErrDenied says that [ServerOptions.Admit] refused the player. The text is its reason.
	ErrDenied = refusal(wire.CodeDenied, "the host refused this player")
	// ErrLocked says that the room takes no new players. See [Room.SetLocked].
	ErrLocked = refusal(wire.CodeLocked, "the room is locked")
	// ErrEnded says that the rules called [Room.End]. The text is their reason.
	ErrEnded = refusal(wire.CodeEnded, "the room has ended")
	// ErrDraining says that the host takes no newcomers. See [Server.Drain].
	ErrDraining = refusal(wire.CodeDraining, "the host is shutting down")
	// ErrCrashed says that the room's rules panicked.
	ErrCrashed = refusal(wire.CodeCrashed, "the room crashed")
	// ErrHostLeft says that the server was closed.
	ErrHostLeft = refusal(wire.CodeShutdown, "the host left")
	// ErrNoAnswer says that no host could be reached: nothing answered within 5
	// seconds, or the name, the certificate or the HTTP answer was not a host's.
	ErrNoAnswer = session.ErrNoAnswer
	// ErrLost says that the connection broke and did not come back in time.
	ErrLost = session.ErrLost
	// ErrClosed says that [Client.Close] was called.
	ErrClosed = session.ErrClosed
)

func refusal(code wire.Code, text string) error { return &wire.Refusal{Code: code, Text: text} }
