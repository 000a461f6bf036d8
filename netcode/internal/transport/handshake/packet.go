// Package handshake opens a connection: it proves the password and the host's key,
// and gives both ends a Cipher. It does no I/O. Package udp carries its packets,
// and so does a Go client's WebSocket. docs/transport.md describes the bytes.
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

// Kind says what a packet is for. The header, the knock, the refusal and the two
// packets of a search keep their layout in every version of the protocol.
type Kind uint8

// The kinds of packet.
const (
	Knock     Kind = 1 // client: give me a cookie
	Challenge Kind = 2 // host: the cookie, its key and the password's salt
	Join      Kind = 3 // client: the cookie back, and proof of the password
	Admit     Kind = 4 // host: the connection's id, and its own proof
	Refuse    Kind = 5 // host: why not
	Search    Kind = 6 // anyone: who is there?
	Answer    Kind = 7 // host: its description
)

const (
	magic      = "HIND"
	headerSize = len(magic) + 2 + 1 + 8
	// RequestSize is what every request is padded to, and what no reply exceeds,
	// so that a forged source address amplifies nothing.
	RequestSize = 448
	// MaxText bounds a refusal, and the answer to a search.
	MaxText = 400
)

var le = binary.LittleEndian

type (
	// Cookie ties a join to the challenge that it answers.
	Cookie [16]byte
	// PublicKey is an X25519 key. Zero stands for none.
	PublicKey [32]byte
	salt      [32]byte
)

// Packet is a packet of the handshake or of a search. Its kind says which fields travel.
type Packet struct {
	Version uint16
	Kind    Kind
	Nonce   uint64 // chosen by the asker and echoed, so that strangers cannot reply

	Cookie Cookie
	Host   [8]byte // tells one host with several addresses from several hosts
	Text   []byte  // a refusal or a description; after Parse, part of the bytes parsed

	key   PublicKey
	salt  salt            // of the password; zero if there is none
	join  [joinSize]byte  // Noise's first message
	admit [admitSize]byte // and its second
}

// layout returns the fixed fields of the packet's kind, in their order.
func (p *Packet) layout() (fields [3][]byte, known bool) {
	switch p.Kind {
	case Knock, Search, Refuse:
	case Challenge:
		fields = [3][]byte{p.Cookie[:], p.key[:], p.salt[:]}
	case Join:
		fields = [3][]byte{p.Cookie[:], p.join[:]}
	case Admit:
		fields = [3][]byte{p.admit[:]}
	case Answer:
		fields = [3][]byte{p.Host[:]}
	default:
		return fields, false
	}
	return fields, true
}

// IsRequest reports whether the packet is one that a host answers.
func (p *Packet) IsRequest() bool { return p.Kind == Knock || p.Kind == Search || p.Kind == Join }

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

// Refusal returns why a host's reply ends the handshake, or nil if it does not.
func (p *Packet) Refusal() *wire.Refusal {
	switch {
	case p.Version != wire.Version:
		return wire.RefuseVersion(int(p.Version), wire.Version)
	case p.Kind != Refuse:
		return nil
	}
	code, text, _ := bytes.Cut(p.Text, []byte(" "))
	return &wire.Refusal{Code: wire.Code(code), Text: strings.ToValidUTF8(string(text), "")}
}
