// Package handshake opens a connection: it proves the password and the host's key,
// and gives both ends a Cipher. It does no I/O. Package udp carries its packets,
// and so does a sealed WebSocket. docs/transport.md describes the bytes.
//
//	Client.Knock → Host.Challenge → Client.Join → Host.Admit → Client.Verify
package handshake

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"example.com/hindsight/netcode/internal/wire"
)

// Kind says what a packet is for. The header, the refusal and the two packets of a
// search keep their layout in every version of the protocol.
type Kind uint8

// The kinds of packet.
const (
	Knock     Kind = 1 // client: give me a cookie
	Challenge Kind = 2 // host: the cookie
	Join      Kind = 3 // client: the cookie back, and proof of the password
	Admit     Kind = 4 // host: the connection's id, and its own proof
	Refuse    Kind = 5 // host: why not
	Search    Kind = 6 // anyone: who is there?
	Answer    Kind = 7 // host: its description

	// KeyedChallenge and KeyedJoin stand for Challenge and Join if the knock asked for
	// the host's long-lived key. Release 1 knows neither.
	KeyedChallenge Kind = 8
	KeyedJoin      Kind = 9
)

const (
	magic      = "HIND"
	headerSize = len(magic) + 2 + 1 + 8
	// RequestSize is what every request is padded to, and what no reply exceeds,
	// so that a forged source address amplifies nothing.
	RequestSize = 448
	// MaxText bounds a refusal, and the answer to a search.
	MaxText = 400

	// wantsKey is the flag of a knock that asks for a KeyedChallenge. The flags lie
	// in what release 1 takes for padding.
	wantsKey = 1 << 0
)

var le = binary.LittleEndian

type (
	// Cookie ties a join to the challenge that it answers.
	Cookie [16]byte
	// PublicKey is an X25519 key. Zero stands for none.
	PublicKey [32]byte
	proof     [32]byte
	salt      [32]byte
)

// Packet is a packet of the handshake or of a search. Its kind says which fields travel.
type Packet struct {
	Version uint16
	Kind    Kind
	Nonce   uint64 // chosen by the asker and echoed, so that strangers cannot reply

	Cookie Cookie
	ID     [4]byte // of the connection
	Host   [8]byte // tells one host with several addresses from several hosts
	Text   []byte  // a refusal or a description; after Parse, part of the bytes parsed

	flags [1]byte
	key   PublicKey
	salt  salt // of the password; zero if there is none
	proof proof
}

// layout returns the fixed fields of the packet's kind, in their order.
func (p *Packet) layout() (fields [3][]byte, known bool) {
	switch p.Kind {
	case Search, Refuse:
	case Knock:
		fields = [3][]byte{p.flags[:]}
	case Challenge:
		fields = [3][]byte{p.Cookie[:], p.key[:]}
	case KeyedChallenge:
		fields = [3][]byte{p.Cookie[:], p.key[:], p.salt[:]}
	case Join, KeyedJoin:
		fields = [3][]byte{p.Cookie[:], p.key[:], p.proof[:]}
	case Admit:
		fields = [3][]byte{p.ID[:], p.key[:], p.proof[:]}
	case Answer:
		fields = [3][]byte{p.Host[:]}
	default:
		return fields, false
	}
	return fields, true
}

// IsRequest reports whether the packet is one that a host answers.
func (p *Packet) IsRequest() bool { return p.Kind == Knock || p.Kind == Search || p.IsJoin() }

// IsJoin reports whether the packet is a join of either kind.
func (p *Packet) IsJoin() bool { return p.Kind == Join || p.Kind == KeyedJoin }

// IsChallenge reports whether the packet is a challenge of either kind.
func (p *Packet) IsChallenge() bool { return p.Kind == Challenge || p.Kind == KeyedChallenge }

// Marshal returns the packet, in this version of the protocol. A text that is too
// long is cut.
func (p Packet) Marshal() []byte {
	b := append(make([]byte, 0, RequestSize), magic...)
	b = le.AppendUint16(b, wire.Version)
	b = append(b, byte(p.Kind))
	b = le.AppendUint64(b, p.Nonce)
	fields, _ := p.layout()
	for _, field := range fields {
		b = append(b, field...)
	}
	if p.IsRequest() {
		return b[:RequestSize]
	}
	return append(b, p.Text[:min(len(p.Text), MaxText)]...)
}

// HasMagic reports whether b starts like a Packet, well formed or not.
func HasMagic(b []byte) bool { return bytes.HasPrefix(b, []byte(magic)) }

// Parse reads a packet. A request without its padding is none.
func Parse(b []byte) (p Packet, ok bool) {
	if len(b) < headerSize || !HasMagic(b) {
		return Packet{}, false
	}
	p = Packet{Version: le.Uint16(b[4:]), Kind: Kind(b[6]), Nonce: le.Uint64(b[7:])}
	fields, known := p.layout()
	if !known || p.IsRequest() && len(b) < RequestSize {
		return Packet{}, false
	}
	b = b[headerSize:]
	for _, field := range fields {
		if len(b) < len(field) {
			return Packet{}, false
		}
		b = b[copy(field, b):]
	}
	if p.Kind == Refuse || p.Kind == Answer {
		p.Text = b
	}
	return p, len(p.Text) <= MaxText
}

// Refused returns the reply that turns the request away because of err.
func (p *Packet) Refused(err error) Packet {
	r, ok := errors.AsType[*wire.Refusal](err)
	if !ok {
		r = &wire.Refusal{Code: wire.CodeBusy, Text: err.Error()}
	}
	return Packet{Kind: Refuse, Nonce: p.Nonce, Text: []byte(string(r.Code) + " " + r.Text)}
}

// Refusal returns what a packet of the kind Refuse reports.
func (p *Packet) Refusal() *wire.Refusal {
	code, text, _ := bytes.Cut(p.Text, []byte(" "))
	return &wire.Refusal{Code: wire.Code(code), Text: strings.ToValidUTF8(string(text), "")}
}
