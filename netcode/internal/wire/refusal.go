package wire

import (
	"cmp"
	"fmt"
)

// Code names the reason for which a connection is refused or ended.
type Code string

// The codes that travel. A client treats one that it does not know as final.
const (
	CodeVersion  Code = "version"  // another version of the protocol
	CodeSchema   Code = "schema"   // another game, or another version of it
	CodePassword Code = "password" // wrong or missing
	CodeNoRoom   Code = "no-room"  // no room has that name
	CodeFull     Code = "full"     // no free seat
	CodeBusy     Code = "busy"     // a limit on connections or guesses
	CodeProtocol Code = "protocol" // bad, oversized or too many messages
	CodeKicked   Code = "kicked"
	CodeReplaced Code = "replaced" // the seat was resumed by another connection
	CodeCrashed  Code = "crashed"  // the room's rules panicked
	CodeShutdown Code = "shutdown"
	CodeTimeout  Code = "timeout"  // the seat is held: come back with the token
	CodeQuit     Code = "quit"     // the client's goodbye
	CodeDenied   Code = "denied"   // by the game's admission hook
	CodeLocked   Code = "locked"   // the room takes no new players
	CodeEnded    Code = "ended"    // the rules ended the room
	CodeDraining Code = "draining" // the host takes no newcomers before it shuts down
	CodeHandover Code = "handover" // the game goes on at the heir
	CodeStandby  Code = "standby"  // this heir has not taken over
	// CodeNoWebRTC answers an offer at a host without WebRTC. The client plays on a WebSocket.
	CodeNoWebRTC Code = "no-webrtc"
)

// MaxReason bounds the text of a Refusal, in characters.
const MaxReason = 200

// Refusal is the last word on a connection, and the error that reports it.
type Refusal struct {
	Code Code   `json:"code"`
	Text string `json:"text"` // for people
	// Game is the host's game. It comes with CodeSchema.
	Game *Description `json:"game,omitempty"`
}

// Refuse returns a refusal whose text is formatted as by fmt.Sprintf.
func Refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Text: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Text }

// Is makes refusals with the same code match under errors.Is.
func (r *Refusal) Is(target error) bool {
	t, ok := target.(*Refusal)
	return ok && t.Code == r.Code
}

// Cleaned returns a stranger's refusal with a text that is safe to show.
func (r *Refusal) Cleaned() *Refusal {
	return &Refusal{Code: r.Code, Text: cmp.Or(CleanText(r.Text, MaxReason), "the host ended the connection"), Game: r.Game}
}

// RefuseVersion is the refusal between two versions of the protocol. Its text suits both ends.
func RefuseVersion(host, client int) *Refusal {
	older := "the player's program"
	if host < client {
		older = "the host"
	}
	return Refuse(CodeVersion, "the host speaks protocol version %d and the player's program version %d: update %s", host, client, older)
}
