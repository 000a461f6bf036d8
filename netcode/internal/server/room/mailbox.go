package room

import (
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Bounds on what waits for one tick.
const (
	// maxPackets is for one connection. Further packets are dropped, as by a router.
	maxPackets = 64
	// maxMessages is for one connection too: its packets, and a whole burst of commands.
	maxMessages = maxPackets + 2*wire.CommandBurst
	// maxTasks is for the room. Post refuses further ones.
	maxTasks = 1024
)

// Connection is a client that the lobby has admitted. The lobby sets the exported fields
// before Room.Arrive, and nobody changes them afterwards.
type Connection struct {
	Seat      *Seat
	Token     string // resumes the seat
	Link      link.Link
	Origin    link.Origin
	Keyframes bool
	Received  *int64 // see wire.Hello
	Willing   bool
	// Admitted, unless nil, is what admission has found for a restored seat's player.
	Admitted *Admission
	// End tells the client why and closes the link, without waiting. Only the first call counts.
	End func(why *wire.Refusal)

	room *Room
	// Guarded by the mailbox: how many messages the connection has in which batch.
	batch    int64
	messages int
}

type messageKind uint8

const (
	packetMessage messageKind = iota
	commandMessage
	ackMessage
	standingMessage
	arrivedMessage
	endedMessage
	taskMessage
)

// message is one thing for the room to deal with.
type message struct {
	kind messageKind
	from *Connection

	at         time.Duration // when a packet arrived
	start, end int           // of the packet in mail.bytes
	command    *wire.Payload
	ack        *wire.Ack
	standing   *wire.Standing
	why        *wire.Refusal // a connection ended; nil if its link just broke
	task       func()
}

// mail is a batch of messages, in order of arrival. Its memory is reused.
type mail struct {
	messages []message
	bytes    []byte
	read     int
}

func (m *mail) unread() bool { return m.read < len(m.messages) }

func (m *mail) next() message {
	m.read++
	return m.messages[m.read-1]
}

// mailbox is the one way into a room. Its mutex is held only to append or swap slices.
type mailbox struct {
	mu     sync.Mutex
	mail   mail
	batch  int64 // counts the swaps
	tasks  int
	stop   *wire.Refusal // why the room is asked to end
	closed *wire.Refusal // why it has ended
}

// swap exchanges mail that has been read for what has come since.
func (b *mailbox) swap(m *mail) {
	clear(m.messages)
	*m = mail{messages: m.messages[:0], bytes: m.bytes[:0]}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.mail, *m = *m, b.mail
	b.batch, b.tasks = b.batch+1, 0
}

func (b *mailbox) stopped() *wire.Refusal {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stop
}

// close refuses further messages, and adds those that wait to m, without their packets' bytes.
func (b *mailbox) close(m *mail, why *wire.Refusal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	m.messages = append(m.messages, b.mail.messages...)
	b.mail, b.closed = mail{}, why
}

// put adds a message, or returns why the room has ended.
func (b *mailbox) put(msg message) *wire.Refusal {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed == nil {
		b.mail.messages = append(b.mail.messages, msg)
	}
	return b.closed
}

// putFrom adds a client's message, unless the client has limit messages waiting already.
func (b *mailbox) putFrom(msg message, packet []byte, limit int) (fitted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if msg.from.batch != b.batch {
		msg.from.batch, msg.from.messages = b.batch, 0
	}
	if msg.from.messages >= limit {
		return false
	}
	if b.closed == nil {
		msg.from.messages++
		msg.start, msg.end = len(b.mail.bytes), len(b.mail.bytes)+len(packet)
		b.mail.messages, b.mail.bytes = append(b.mail.messages, msg), append(b.mail.bytes, packet...)
	}
	return true
}

// Arrive brings a connection to its seat, new or held. If the room has ended, it returns why.
func (r *Room) Arrive(c *Connection) *wire.Refusal {
	c.room = r
	return r.mailbox.put(message{kind: arrivedMessage, from: c})
}

// Packet passes on an input packet, and keeps none of its bytes.
func (c *Connection) Packet(b []byte) {
	if len(b) <= wire.MaxDatagram {
		c.room.mailbox.putFrom(message{kind: packetMessage, from: c, at: c.room.game.Clock.Now()}, b, maxPackets)
	}
}

// Command passes on a command. It returns false if too many are waiting.
func (c *Connection) Command(command *wire.Payload) bool {
	return c.room.mailbox.putFrom(message{kind: commandMessage, from: c, command: command}, nil, maxMessages)
}

// Ack passes on an acknowledgement of the seat's stream. It returns false if too many messages are waiting.
func (c *Connection) Ack(ack *wire.Ack) bool {
	return c.room.mailbox.putFrom(message{kind: ackMessage, from: c, ack: ack}, nil, maxMessages)
}

// Standing passes on an heir's answer. It returns false if too many messages are waiting.
func (c *Connection) Standing(standing *wire.Standing) bool {
	return c.room.mailbox.putFrom(message{kind: standingMessage, from: c, standing: standing}, nil, maxMessages)
}

// Ended says that the connection is over. why is nil if its link just broke.
func (c *Connection) Ended(why *wire.Refusal) {
	_ = c.room.mailbox.put(message{kind: endedMessage, from: c, why: why}) // an ended room needs no telling
}

// Post has task run at the start of the next tick. A task that is accepted runs before
// World.Close, unless the room crashes first.
func (r *Room) Post(task func(World)) *wire.Refusal {
	b := &r.mailbox
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed != nil:
		return wire.Refuse(wire.CodeEnded, "room %s has ended", r.Name)
	case b.tasks == maxTasks:
		return wire.Refuse(wire.CodeBusy, "%d functions are waiting for room %s already", maxTasks, r.Name)
	}
	b.tasks++
	b.mail.messages = append(b.mail.messages, message{kind: taskMessage, task: func() { task(r.world) }})
	return nil
}

// Evict gives up a seat. If that has a connection, the owner ends it.
func (r *Room) Evict(seat *Seat) {
	r.order(func() {
		if !r.succession.leaving {
			r.release(seat)
		}
	})
}

// Drain tells the world that the server is draining.
func (r *Room) Drain() {
	r.order(func() {
		r.draining = true
		r.world.Drain()
	})
}

// order posts a task of the owner's. Those need no bound, and lapse when the room ends.
func (r *Room) order(task func()) {
	_ = r.mailbox.put(message{kind: taskMessage, task: func() {
		if r.ending == nil {
			task()
		}
	}})
}

// Stop ends the room before its next tick.
func (r *Room) Stop(why *wire.Refusal) {
	r.mailbox.mu.Lock()
	defer r.mailbox.mu.Unlock()
	r.mailbox.stop = why
}
