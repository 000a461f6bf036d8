// Package udp is the native transport: one kcp-go session for each connection,
// above a gate that admits, addresses and encrypts its packets.
// docs/transport.md describes the bytes.
//
// A packet goes from the socket to a Listener or a dial, which handle the
// handshake, then to its conn, whose session turns it into a datagram or a
// piece of the stream of messages.
package udp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"example.com/hindsight/netcode/internal/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Config is what both ends need. Its zero value is an open, unmetered link.
type Config struct {
	// Password, if set, guards the handshake and encrypts all that follows it.
	Password string
	// Sim, unless nil or perfect, carries each packet in and out of the socket.
	Sim *link.Simulator
	// Meter, unless nil, counts the UDP payload that crosses the socket.
	Meter *link.Meter
}

var le = binary.LittleEndian

// A data packet is a channel, a connection id and a payload, perhaps sealed.
const (
	channelDatagram = 1
	channelStream   = 2

	dataHeaderSize = 1 + 4
)

// dataID returns the connection id of a data packet.
func dataID(b []byte) (id uint32, ok bool) {
	if len(b) < dataHeaderSize || b[0] != channelDatagram && b[0] != channelStream {
		return 0, false
	}
	return le.Uint32(b[1:]), true
}

// kind says what a control packet is for. The header, the refusal and the two
// packets of a search keep their layout in every version of the protocol.
type kind uint8

const (
	kindKnock     kind = 1 // client: give me a cookie
	kindChallenge kind = 2 // host: the cookie
	kindJoin      kind = 3 // client: the cookie back, and proof of the password
	kindAdmit     kind = 4 // host: the connection's id, and its own proof
	kindRefuse    kind = 5 // host: why not
	kindSearch    kind = 6 // anyone: who is there?
	kindAnswer    kind = 7 // host: its description
)

const (
	magic             = "HIND"
	controlHeaderSize = len(magic) + 2 + 1 + 8
	// requestSize is what every request is padded to, and what no reply exceeds,
	// so that a forged source address gains its forger nothing.
	requestSize = 448
	// maxDescription bounds the answer to a search.
	maxDescription = 400
)

type (
	cookie    [16]byte
	publicKey [32]byte // X25519; zero where there is no password
	proof     [32]byte
)

// control is a packet of the handshake or of a search. Its kind says which
// fields travel.
type control struct {
	version uint16
	kind    kind
	nonce   uint64 // chosen by the asker and echoed, so that strangers cannot reply

	cookie cookie
	key    publicKey
	proof  proof
	id     [4]byte // of the connection
	host   [8]byte // tells one host with several addresses from several hosts
	text   []byte  // a refusal or a description; after parsing, part of the packet
}

// layout returns the fixed fields of the packet's kind, in their order.
func (c *control) layout() (fields [3][]byte, known bool) {
	switch c.kind {
	case kindKnock, kindSearch, kindRefuse:
	case kindChallenge:
		fields = [3][]byte{c.cookie[:], c.key[:]}
	case kindJoin:
		fields = [3][]byte{c.cookie[:], c.key[:], c.proof[:]}
	case kindAdmit:
		fields = [3][]byte{c.id[:], c.key[:], c.proof[:]}
	case kindAnswer:
		fields = [3][]byte{c.host[:]}
	default:
		return fields, false
	}
	return fields, true
}

func (c *control) isRequest() bool {
	return c.kind == kindKnock || c.kind == kindJoin || c.kind == kindSearch
}

// marshal returns the packet, in this version of the protocol. A text that is
// too long is cut.
func (c *control) marshal() []byte {
	b := append(make([]byte, 0, requestSize), magic...)
	b = le.AppendUint16(b, wire.Version)
	b = append(b, byte(c.kind))
	b = le.AppendUint64(b, c.nonce)
	fields, _ := c.layout()
	for _, field := range fields {
		b = append(b, field...)
	}
	if c.isRequest() {
		return b[:requestSize]
	}
	return append(b, c.text[:min(len(c.text), maxDescription)]...)
}

// parseControl reads a control packet. A request without its padding is none.
func parseControl(b []byte) (c control, ok bool) {
	if len(b) < controlHeaderSize || string(b[:len(magic)]) != magic {
		return control{}, false
	}
	c = control{version: le.Uint16(b[4:]), kind: kind(b[6]), nonce: le.Uint64(b[7:])}
	fields, known := c.layout()
	if !known || c.isRequest() && len(b) < requestSize {
		return control{}, false
	}
	b = b[controlHeaderSize:]
	for _, field := range fields {
		if len(b) < len(field) {
			return control{}, false
		}
		b = b[copy(field, b):]
	}
	if c.kind == kindRefuse || c.kind == kindAnswer {
		c.text = b
	}
	return c, len(c.text) <= maxDescription
}

// refuse returns the packet that reports err.
func refuse(err error) control {
	r, ok := errors.AsType[*wire.Refusal](err)
	if !ok {
		r = &wire.Refusal{Code: wire.CodeBusy, Text: err.Error()}
	}
	return control{kind: kindRefuse, text: []byte(string(r.Code) + " " + r.Text)}
}

// refusal returns what a packet of kindRefuse reports.
func (c *control) refusal() *wire.Refusal {
	code, text, _ := bytes.Cut(c.text, []byte(" "))
	return &wire.Refusal{Code: wire.Code(code), Text: strings.ToValidUTF8(string(text), "")}
}
