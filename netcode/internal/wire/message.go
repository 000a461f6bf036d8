package wire

import (
	"encoding/json"
	"fmt"
)

// Message is one reliable message: a JSON object with one member set. Such
// messages are rare, so they are made easy to read and to extend rather than
// small. Members that a receiver does not know are ignored.
type Message struct {
	Hello   *Hello   `json:"hello,omitempty"`
	Welcome *Welcome `json:"welcome,omitempty"`
	Scene   *Payload `json:"scene,omitempty"`   // an epoch begins; the value is its set-up
	Event   *Payload `json:"event,omitempty"`   // from the rules
	Command *Payload `json:"command,omitempty"` // to the rules
	Bye     *Refusal `json:"bye,omitempty"`
	Flow    *Flow    `json:"flow,omitempty"` // from the host, with Pacing
}

// Hello is a client's first message.
type Hello struct {
	Version int `json:"version"`
	// Schema is the fingerprint of the client's game. A client that adapts to
	// any schema leaves it out.
	Schema   string `json:"schema,omitempty"`
	Name     string `json:"name,omitempty"`
	Room     string `json:"room,omitempty"`
	Password string `json:"password,omitempty"` // on a WebSocket alone
	Token    string `json:"token,omitempty"`    // of the seat to resume
	// Keyframes asks for a fresh start every KeyframeEvery snapshots.
	Keyframes bool `json:"keyframes,omitempty"`
	// Data is for the game's admission hook. It is a credential, like Password.
	Data string `json:"data,omitempty"`
	// Spectate asks to watch, without a seat.
	Spectate bool `json:"spectate,omitempty"`
	// Features lists those that the client knows.
	Features Features `json:"features,omitempty"`
}

// KeyframeEvery is the period of keyframes, in snapshots. Nothing from a
// multiple of it onwards has a baseline before that multiple, so a replay can
// start decoding there.
const KeyframeEvery = 512

// Welcome is the host's answer to a good Hello.
type Welcome struct {
	Version int    `json:"version"`
	Player  int    `json:"player"`
	Name    string `json:"name"`
	Room    string `json:"room"`
	Token   string `json:"token,omitempty"`
	Resumed bool   `json:"resumed,omitempty"`
	Rate    int    `json:"rate"` // snapshots a second
	// Seq and Tick are close to those of the first snapshot, for Widen.
	Seq    int64   `json:"seq"`
	Tick   int64   `json:"tick"`
	Entity []Field `json:"entity"`
	Input  []Field `json:"input"`
	// TickRate is the game's. Times on this connection count in its ticks.
	TickRate Ticks `json:"tickRate,omitempty"`
	// Spectator says that the client watches. A host of release 1 seats everyone.
	Spectator bool `json:"spectator,omitempty"`
	// Features lists those of the client's that this connection uses.
	Features Features `json:"features,omitempty"`
}

// Field describes one integer of an entity or an input.
type Field struct {
	Name  string  `json:"name"`
	Blend Blend   `json:"blend"`
	Scale float64 `json:"scale"` // the integer is the value times Scale, rounded
	Min   int32   `json:"min"`   // bounds of the integer
	Max   int32   `json:"max"`
	// Owner says that the field is zero for all but the entity's owner.
	Owner bool `json:"owner,omitempty"`
	// Bytes, if not zero, says that a string of at most that length starts here. See Columns.
	Bytes int `json:"bytes,omitempty"`
}

// MinScale keeps the value of every integer finite.
const MinScale = 1e-9

// maxTick is 70 years at TickRate. Up to it, times cannot overflow.
const maxTick = 1 << 37

// Valid reports whether a client can work with the welcome.
func (w *Welcome) Valid() bool {
	return validEntity(w.Entity) && w.TickRate.Valid() && w.Rate >= 1 && w.Rate <= w.TickRate.MaxRate() &&
		w.TickRate.Reaches(w.Tick) && ValidTick(w.Seq)
}

// ValidTick reports whether a host can have reached the tick.
func ValidTick(tick int64) bool { return tick >= 0 && tick < maxTick }

// Blend says what a field does between two snapshots.
type Blend string

// The blends.
const (
	Hold   Blend = "hold"   // keeps the earlier value
	Linear Blend = "linear" // moves in a straight line
	Angle  Blend = "angle"  // turns the short way
)

// AngleSteps is the number of integers in the full turn of an Angle field.
const AngleSteps = 4096

// Payload is a value of one of the game's message types.
type Payload struct {
	Type  string          `json:"type,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
	Epoch uint8           `json:"epoch"`
	Tick  int64           `json:"tick,omitempty"` // from the host: when it happened
	Seen  int64           `json:"seen,omitempty"` // from a client: its render time, ms
	// With an event of a game's step: the entity that it is about (see predict.Subject), and the
	// number of the recipient's last input applied.
	Subject int32 `json:"subject,omitempty"`
	Input   int64 `json:"input,omitempty"`
}

// Marshal returns the message's bytes.
func (m Message) Marshal() []byte {
	b, err := json.Marshal(m)
	if err != nil {
		panic(err) // only a Value that is not JSON fails, and those are ours
	}
	return b
}

// ParseMessage reads a message.
func ParseMessage(b []byte) (Message, error) {
	var m Message
	if err := json.Unmarshal(b, &m); err != nil {
		return Message{}, fmt.Errorf("%w: a message is not the JSON that the protocol expects", ErrMalformed)
	}
	return m, nil
}
