package netcode

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"net/url"
	"unicode/utf8"

	"example.com/hindsight/netcode/internal/server/lobby"
)

// JoinRequest is a newcomer, as [ServerOptions.Admit] sees it. All but Addr and Transport
// is the client's own word.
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
	return func(ctx context.Context, r *lobby.Request) (any, error) {
		query, _ := url.ParseQuery(r.Origin.Query) // it keeps the pairs that make sense, as URL.Query does
		request := JoinRequest{
			Name: r.Name, Room: r.Room, Data: r.Data, Spectator: r.Spectator,
			Addr: r.Origin.Addr, Transport: r.Origin.Transport, Query: query,
		}
		identity, err := admit(ctx, &request)
		r.Name, r.Room = request.Name, request.Room
		return identity, err
	}
}
