// Package signal is the protocol between a hub and its hosts and players: JSON messages
// on WebSockets. docs/hub.md describes it. Each end ignores fields that it does not know.
package signal

import (
	"time"

	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// Version is in the query of each WebSocket's URL. A hub refuses one that it does not speak.
const Version = "2"

// The routes of a hub, relative to its URL.
const (
	RouteHost  = "hub/host"
	RouteJoin  = "hub/join" // with ?code=
	RouteGames = "hub/games"
)

// SessionLifetime is how long a player and a host have to find a path.
const SessionLifetime = 12 * time.Second

// The codes of a hub's refusals, beside wire.CodeVersion, CodeProtocol, CodeBusy and
// CodeReplaced.
const (
	CodeUnknown wire.Code = "unknown-code" // no host is registered under the code
	CodeGuesses wire.Code = "guesses"      // too many unknown codes from one address
	CodeHosts   wire.Code = "hosts"        // the hub takes no more hosts
)

// Message is all that travels. One field is set, and between hub and host perhaps Session.
type Message struct {
	// Registration, in this order: hub to host, host to hub, hub to host.
	Challenge  []byte      `json:"challenge,omitempty"`
	Register   *Signed     `json:"register,omitempty"`
	Registered invite.Code `json:"registered,omitempty"`
	// Inherits comes with Register, from a host that takes over the code of one that has named it.
	Inherits invite.Code `json:"inherits,omitempty"`
	// Heir names that one, or without a key none. It comes from a host, whenever that changes.
	Heir *Heir `json:"heir,omitempty"`
	// Status comes from a host, after that and whenever it changes.
	Status *Status `json:"status,omitempty"`

	// A host of the pool sends PoolProof with Register, Load as it does Status, and Grant
	// as its first message of a session whose Start has a Request.
	PoolProof []byte `json:"pool_proof,omitempty"`
	Load      *Load  `json:"load,omitempty"`
	Grant     *Grant `json:"grant,omitempty"`

	// Session tells a host's players apart.
	Session uint64 `json:"session,omitempty"`
	// Start is the hub's first message of a session, to each end.
	Start *Start `json:"start,omitempty"`
	// These pass between the player and the host. The player's Description comes first.
	Description *Description `json:"description,omitempty"`
	Candidate   string       `json:"candidate,omitempty"` // an SDP attribute
	Problem     Problem      `json:"problem,omitempty"`

	// Bye ends the session if there is one, and else the connection.
	Bye *wire.Refusal `json:"bye,omitempty"`
}

// ForPeer returns the part of a message that a hub passes between a player and a host.
func (m Message) ForPeer() Message {
	return Message{Description: m.Description, Candidate: m.Candidate, Problem: m.Problem}
}

// Heir is the host that may take over a code.
type Heir struct {
	Key []byte `json:"key,omitempty"`
}

// Status is what a host says of itself.
type Status struct {
	Listed     bool   `json:"listed,omitempty"`
	Game       string `json:"game"`
	About      string `json:"about,omitempty"`
	Players    int    `json:"players"`
	MaxPlayers int    `json:"max_players"`
	Password   bool   `json:"password,omitempty"`
}

// maxStatusText is the most characters of a game's name, and of its line about itself.
const maxStatusText = 40

// Cleaned returns a stranger's status in a form that is safe to show.
func (s Status) Cleaned() Status {
	s.Game, s.About = wire.CleanText(s.Game, maxStatusText), wire.CleanText(s.About, maxStatusText)
	s.Players, s.MaxPlayers = max(s.Players, 0), max(s.MaxPlayers, 0)
	return s
}

// Listing is a registered host.
type Listing struct {
	Code invite.Code `json:"code"`
	Status
	RTT int `json:"rtt_ms"` // between the hub and the host
}

// Games is the answer at RouteGames.
type Games struct {
	Games []Listing `json:"games"`
}

// Start opens a session.
type Start struct {
	Relay Ticket `json:"relay"`
	// Player is the player's IP address. Only the host gets it.
	Player string `json:"player,omitempty"`
	// With the pool, the host also gets a Request, and the player the code of its Host.
	Request *Request    `json:"request,omitempty"`
	Host    invite.Code `json:"host,omitempty"`
}

// Ticket says where one end finds STUN and TURN, and gives its credentials.
type Ticket struct {
	// Host and Port, where empty, are those of the hub's URL.
	Host     string `json:"host,omitempty"`
	Port     uint16 `json:"port,omitempty"`
	Username string `json:"username"`
	Password string `json:"password"`
}

// Description is an offer or an answer: SDP for WebRTC, or else ICE credentials.
type Description struct {
	SDP      string `json:"sdp,omitempty"`
	Ufrag    string `json:"ufrag,omitempty"`
	Password string `json:"password,omitempty"`
	// HostKey, in an answer without SDP, is the key of the UDP handshake.
	HostKey *Signed `json:"host_key,omitempty"`
	// Deeds comes with it from a host that has inherited the code.
	Deeds Deeds `json:"deeds,omitempty"`
}

// Problem is something that one end has found in its way. It serves the player's error message.
type Problem string

// The problems.
const (
	NoUDP            Problem = "no-udp"            // the hub does not answer by UDP
	RelayFull        Problem = "relay-full"        // it refuses a relay
	RelayUnreachable Problem = "relay-unreachable" // it gives none for another reason
)
