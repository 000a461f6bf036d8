// Package invite is the form of invitations: a hub's URL, and after it a code that
// names one host there.
package invite

import (
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"regexp"
	"strings"
	"time"
)

// JoinWithin is how long a client that joins by invitation waits for its welcome. Finding
// a path fails sooner, and says why.
const JoinWithin = 14 * time.Second

const (
	// alphabet is Crockford's base 32, which has no two characters that look alike.
	alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	// A code has hashLength characters, written in groups, and then a check character. The
	// first is a digit from 2 to 9, which tells a code from the words that make up other
	// URLs. That leaves 58 bits.
	hashLength  = 12
	groupLength = 4
	// codeRounds make each try at a key for someone else's code cost 2,048 hashes.
	codeRounds = 1024
)

// Code names a host at a hub, as in "7K3M-9XPD-4RTW-W".
type Code string

// Play stands in place of a code for any free seat in the hub's pool of hosts.
const Play Code = "play"

// Wish is what a player who joins by Play asks of the pool. All of it may be zero.
type Wish struct {
	Room, Region string
	Spectate     bool
}

// Invitation is a parsed invitation.
type Invitation struct {
	Hub  string // an http:// or https:// URL that ends in a slash
	Code Code
}

func (i Invitation) String() string { return i.Hub + string(i.Code) }

// CodeOf returns the code that belongs to a host's key. A code is a hash of the key, so
// a hub needs no store to know whose it is, and a player can check the host.
func CodeOf(key ed25519.PublicKey) Code {
	// Key fails only for a length that is out of range.
	hash, _ := pbkdf2.Key(sha256.New, string(key), []byte("hindsight invitation"), codeRounds, hashLength)
	first := '2' + hash[0]%8
	for i, b := range hash {
		hash[i] = alphabet[int(b)%len(alphabet)]
	}
	hash[0] = first
	return codeFrom(string(hash))
}

// codeFrom writes a hash in groups, and adds its check character.
func codeFrom(hash string) Code {
	return Code(hash[:groupLength] + "-" + hash[groupLength:2*groupLength] + "-" + hash[2*groupLength:] + "-" + checkOf(hash))
}

// checkOf returns a hash's check character: its characters summed by Horner's rule in
// GF(32), modulo x⁵+x²+1. It catches any one wrong character, and any two that have
// changed places. assets/web/page/links.js has its twin.
func checkOf(hash string) string {
	const polynomial = 0b100101
	sum := 0
	for _, character := range hash {
		if sum = (sum ^ strings.IndexRune(alphabet, character)) << 1; sum >= len(alphabet) {
			sum ^= polynomial
		}
	}
	return alphabet[sum : sum+1]
}

var (
	normalizer = strings.NewReplacer("-", "", " ", "", "O", "0", "I", "1", "L", "1")
	// nearCode matches groups of about the right lengths, and a code whose first character is wrong.
	nearCode = regexp.MustCompile(`^([2-9][[:alnum:]]{2,4}([- ][[:alnum:]]{3,5}){2}([- ][[:alnum:]]?)?|([[:alnum:]]{4}[- ]){3}[[:alnum:]]|[2-9][[:alnum:]]{11,12})$`)
	// unchecked matches a whole code but for its check character.
	unchecked = regexp.MustCompile(`^[[:alnum:]]{4}([- ][[:alnum:]]{4}){2}-?$`)

	errLength = errors.New("the code is mistyped: it has 13 letters and digits, as in 7K3M-9XPD-4RTW-W, and no U")
	errCheck  = errors.New("the code is mistyped: one of its characters is wrong")
)

// ResemblesCode reports whether text is meant as a code, though perhaps with a character
// too few, too many or wrong.
func ResemblesCode(text string) bool {
	code, err := ParseCode(text)
	return err == nil && code[0] >= '2' && code[0] <= '9' || nearCode.MatchString(text)
}

// ParseCode takes a code in any letter case, with or without its hyphens, and with O for
// 0 and I or L for 1. The check character may be left out after three whole groups, so
// that invitations which were saved without one still work.
func ParseCode(text string) (Code, error) {
	code := normalizer.Replace(strings.ToUpper(text))
	switch {
	case strings.Trim(code, alphabet) != "", len(code) != hashLength+1 && !unchecked.MatchString(text):
		return "", errLength
	case !strings.HasPrefix(checkOf(code[:hashLength]), code[hashLength:]):
		return "", errCheck
	}
	return codeFrom(code[:hashLength]), nil
}
