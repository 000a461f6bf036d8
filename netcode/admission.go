package netcode

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"reflect"
	"unicode/utf8"

	"example.com/hindsight/netcode/internal/server/lobby"
)

// JoinRequest is a newcomer, as [ServerOptions.Admit] sees it. Name, Room, Data, Spectator and
// Query are the client's own word.
type JoinRequest struct {
	// Name and Room are those that the client asks for, cleaned by [CleanText]. Either may be
	// empty. Admit may change them, to give a player the name of an account or a match.
	Name, Room string
	// Data is the client's [ClientOptions.JoinData].
	Data string
	// Spectator says that the client asks to watch.
	Spectator bool

	// Addr is where the client connects from. It is not valid for one of [Server.Join].
	Addr netip.Addr
	// Transport is what it connects by: "udp", "websocket", "webrtc" or "memory".
	Transport string
	// Query is that of the URL by which it reached [Server.Bridge], if it did.
	Query url.Values

	// Account is for Admit to set: the key of the player's account. An account has one seat on
	// the server. A second login takes it over, even in a locked or full room; the first client
	// ends with [ErrReplaced], and the rules hear Away and Back. If the second login names
	// another room, the rules hear Leave in the old room and then Join in the new.
	//
	// If Admit leaves it empty, two players who show Data or a Query are one account if they end
	// up with the same Name, which is not empty, and identities that are equal by ==. For an
	// identity that is a pointer or not comparable, what they show must be the same.
	Account string
	// Yields is for Admit to set, as for a bot that fills a room: a newcomer who finds no free
	// seat takes this one, and its client ends with [ErrKicked].
	Yields bool
}

// account returns the key of the account that Admit has let in, or "" for a guest. An identity
// alone does not make an account, since it may be a team or a role that many share.
func (r *JoinRequest) account(identity any) string {
	credentials, value := cmp.Or(r.Data, r.Query.Encode()), reflect.ValueOf(identity)
	switch {
	case r.Account != "":
		return "named " + r.Account
	case identity == nil || r.Name == "" || credentials == "":
		return ""
	case value.Kind() == reflect.Pointer || !value.Comparable():
		// The rules may be changing what it refers to, so it is not read.
		return fmt.Sprintf("shown %q %x", r.Name, sha256.Sum256([]byte(credentials)))
	}
	return fmt.Sprintf("found %q %#v", r.Name, identity)
}

// maxJoinData bounds [ClientOptions.JoinData] as it travels, so that a hello fits a message.
const maxJoinData = 2048

func checkJoinData(data string) error {
	if !utf8.ValidString(data) {
		return errors.New("netcode: ClientOptions.JoinData must be UTF-8; encode other bytes, for example in base64")
	}
	quoted, _ := json.Marshal(data) // a string cannot fail
	return within("the length of ClientOptions.JoinData, escaped for JSON,", len(quoted)-len(`""`), 0, maxJoinData)
}

// admissionHook turns [ServerOptions.Admit], which may be nil, into the lobby's hook.
func admissionHook(admit func(context.Context, *JoinRequest) (any, error)) lobby.Hook {
	if admit == nil {
		return nil
	}
	return func(ctx context.Context, r *lobby.Request) (lobby.Login, error) {
		query, _ := url.ParseQuery(r.Origin.Query) // it keeps the pairs that make sense, as URL.Query does
		request := JoinRequest{
			Name: r.Name, Room: r.Room, Data: r.Data, Spectator: r.Spectator,
			Addr: r.Origin.Addr, Transport: r.Origin.Transport, Query: query,
		}
		identity, err := admit(ctx, &request)
		r.Name, r.Room = request.Name, request.Room
		return lobby.Login{Identity: identity, Account: request.account(identity), Yields: request.Yields}, err
	}
}
