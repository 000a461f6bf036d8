package stream

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/hindsight/netcode/internal/wire"
)

// Token is all that another client needs to go on where this one stands. Only Secret is the
// host's: the rest is the client's own note of its place in both streams.
type Token struct {
	Secret   string
	Events   *int64 // the position up to which the game has had them; nil if unknown
	Commands int64  // how many the host has acknowledged
	Unacked  [][]byte
}

// String joins the parts with dots, and gives the commands in base64. A token without a position is its secret.
func (t Token) String() string {
	if t.Secret == "" || t.Events == nil {
		return t.Secret
	}
	b := fmt.Appendf(nil, "%s.%d.%d", t.Secret, *t.Events, t.Commands)
	for _, message := range t.Unacked {
		b = base64.RawURLEncoding.AppendEncode(append(b, '.'), message)
	}
	return string(b)
}

// maxSecret is far longer than a host's, and still fits a hello.
const maxSecret = 256

var errToken = errors.New("this is not a seat's token, or it is damaged")

// ParseToken undoes String.
func ParseToken(text string) (Token, error) {
	parts := strings.SplitN(text, ".", 3+maxCommands)
	t := Token{Secret: parts[0]}
	switch {
	case len(t.Secret) > maxSecret || len(parts) == 2 || t.Secret == "" && len(parts) > 1:
		return Token{}, errToken
	case len(parts) == 1:
		return t, nil
	}
	events, badEvents := strconv.ParseUint(parts[1], 10, 53)
	commands, badCommands := strconv.ParseUint(parts[2], 10, 53)
	if badEvents != nil || badCommands != nil {
		return Token{}, errToken
	}
	t.Events, t.Commands = new(int64(events)), int64(commands)
	for _, part := range parts[3:] {
		message, err := base64.RawURLEncoding.DecodeString(part)
		if err != nil || len(message) > wire.MaxCommand {
			return Token{}, errToken
		}
		if m, err := wire.ParseMessage(message); err != nil || m.Command == nil {
			return Token{}, errToken
		}
		t.Unacked = append(t.Unacked, message)
	}
	return t, nil
}
