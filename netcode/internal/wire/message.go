package wire

import (
	"encoding/json"
	"fmt"
)

// Message is a reliable message outside the host's stream: a JSON object with one member set.
// Such messages are rare, so they are made easy to read and to extend rather than
// small. Members that a receiver does not know are ignored.
type Message struct {
	Hello   *Hello   `json:"hello,omitempty"`
	Welcome *Welcome `json:"welcome,omitempty"`
	Command *Payload `json:"command,omitempty"` // to the rules
	Ack     *Ack     `json:"ack,omitempty"`     // from the client
	Flow    *Flow    `json:"flow,omitempty"`    // from the host
	Bye     *Refusal `json:"bye,omitempty"`

	Succession *Succession `json:"succession,omitempty"` // from the host
	Standing   *Standing   `json:"standing,omitempty"`   // from the client

	// These come in the host's stream. They take this form within the client, and in a recording.
	Scene  *Payload `json:"scene,omitempty"`  // an epoch begins; the value is its set-up
	Event  *Payload `json:"event,omitempty"`  // from the rules
	Missed int64    `json:"missed,omitempty"` // so many events are missing here
	Row    *Payload `json:"row,omitempty"`    // of a table; without a value it is gone
	Synced bool     `json:"synced,omitempty"` // the connection has brought every row
	Chunk  *Chunk   `json:"chunk,omitempty"`
}

// Chunk is news of a square of the grid's cells. See package tiles.
type Chunk struct {
	Index int    `json:"index"`
	Cells []byte `json:"cells,omitempty"` // none if it is out of reach
	Patch bool   `json:"patch,omitempty"` // Cells has only those that have changed
	Epoch uint8  `json:"epoch"`
	Tick  int64  `json:"tick"`
}

// Ack lets the host forget the numbered messages of its stream up to a position.
type Ack struct {
	Position int64 `json:"position"`
	// Missed says that the client has dropped events, because its game did not take them.
	Missed bool `json:"missed,omitempty"`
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
	// Received is the position in the stream of Token's seat at which to go on, if the client has one.
	Received *int64 `json:"received,omitempty"`

	// Willing offers to host when the host goes.
	Willing bool `json:"willing,omitempty"`
	// Ticket is Heir.Ticket. A host that knows it takes it for the Token.
	Ticket string `json:"ticket,omitempty"`
	// Ask is a host's question to its heir, which is answered with CodeStandby or CodeHandover.
	Ask bool `json:"ask,omitempty"`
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
	// Spectator says that the client watches.
	Spectator bool `json:"spectator,omitempty"`
	// Idle lets the client send its inputs in batches while its player does nothing.
	Idle bool `json:"idle,omitempty"`
	// Private says that Room is a code, which lets in whoever is told it.
	Private bool `json:"private,omitempty"`

	// Events and Commands are the types of the host's game.
	Events   []Shape  `json:"events,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// Position is how many numbered messages lie before those of this connection, and
	// Taken how many commands the seat has taken.
	Position int64 `json:"position,omitempty"`
	Taken    int64 `json:"taken,omitempty"`

	// Term counts the room's handovers. Rewound says that the last went on from a moment before the
	// old host's end.
	Term    int  `json:"term,omitempty"`
	Rewound bool `json:"rewound,omitempty"`

	// Packet is for a recording that starts in mid-connection: the number of the packet before its first.
	Packet int64 `json:"packet,omitempty"`
}

// Shape gives the names in the JSON of a type, so that its values can travel without them.
type Shape struct {
	Name     string  `json:"name,omitempty"`     // of an event's type, or of a member
	Optional bool    `json:"optional,omitempty"` // the member may be absent
	Members  []Shape `json:"members,omitempty"`  // of a struct
	Item     *Shape  `json:"item,omitempty"`     // of a list that holds structs
}

// maxTick is 70 years at TickRate. Up to it, times cannot overflow.
const maxTick = 1 << 37

// Valid reports whether a client can work with the welcome.
func (w *Welcome) Valid() bool {
	return validFields(w.Entity, MaxEntityFields) && validFields(w.Input, MaxFields) &&
		w.TickRate.Valid() && w.Rate >= 1 && w.Rate <= w.TickRate.MaxRate() &&
		w.TickRate.Reaches(w.Tick) && ValidTick(w.Seq) && ValidTick(w.Position) && ValidTick(w.Taken) && ValidTick(w.Packet)
}

// ValidTick reports whether a host can have reached the tick.
func ValidTick(tick int64) bool { return tick >= 0 && tick < maxTick }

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
	// Key is that of a row, in the table of its type.
	Key string `json:"key,omitempty"`
	// Request says that a command expects an answer.
	Request bool `json:"request,omitempty"`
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
