package stream

import (
	"container/list"
	"slices"
	"strconv"
	"unicode/utf8"
)

const (
	// maxKept bounds the numbered messages that a seat keeps for its client, in bytes. Each counts
	// as its line and messageCost. Past the bound the older half is forgotten.
	maxKept = 4 << 20
	// maxPerishable bounds the perishable events that wait. Past it the oldest are dropped.
	maxPerishable = 512 << 10

	// minChunk is the least room that Pull needs.
	minChunk = 64
	// headerRoom holds "+" and the bytes that a line lacks.
	headerRoom = 8
	// contextRoom holds the lines for a tick and an epoch, and a character of the message after them.
	contextRoom = 28
)

// Sender is the host's end of a seat's stream. Its zero value has no connection yet.
type Sender struct {
	kept      queue // numbered messages, from position first on
	first     int64
	acked     int64 // the position up to which the client has confirmed them
	lastEvent int64 // the serial of the latest numbered message
	commands  int64 // taken from the client
	missed    bool
	// inherited, until the first connection, is the position at which another host's stream ended.
	inherited *int64

	connection *connection // nil while the player is away
}

// connection is what a Sender has for one connection alone.
type connection struct {
	position   int64 // of the next numbered message to send
	commands   int64 // as last told to the client
	tick       int64 // as the client has it
	epoch      uint8
	values     list.List // of *waitingValue, in order of serial
	byKey      map[string]*list.Element
	valueBytes int
	perishable queue
	unsent     int // bytes of numbered messages from position on

	rest []byte // of a line that is partly sent
	kind Kind   // of that line
}

// waitingValue is a value of state, and its place among the numbered messages.
type waitingValue struct {
	*Message
	place int64 // a serial
	first bool  // it is of the state that the connection starts with
}

// Positions returns the numbered messages that have been queued, and the commands that have been taken.
func (s *Sender) Positions() (events, commands int64) {
	return s.first + int64(len(s.kept.messages)), s.commands
}

// Inherit returns a sender that goes on from another's Positions.
func Inherit(events, commands int64) Sender {
	return Sender{first: events, acked: events, commands: commands, inherited: &events}
}

// Connect starts a connection whose welcome gives that tick. It sends the state, which starts with
// the scene, and the numbered messages after the position that the client has asked for. With nil
// it goes on from the last acknowledgement. It returns the positions for the welcome.
func (s *Sender) Connect(asked *int64, tick int64, state []*Message) (events, commands int64) {
	c := &connection{position: s.acked, commands: s.commands, tick: tick, byKey: map[string]*list.Element{}}
	if asked != nil {
		c.position = min(max(*asked, 0), s.first+int64(len(s.kept.messages)))
	}
	if s.inherited != nil { // the client may have had more from the old host, under the same numbers as ours
		c.position, s.inherited = min(c.position, *s.inherited), nil
	}
	s.connection, s.missed = c, s.missed || c.position < s.first
	for _, m := range s.kept.messages[max(c.position-s.first, 0):] {
		c.unsent += len(m.line)
	}
	for _, m := range state {
		c.addValue(m)
	}
	c.values.Front().Value.(*waitingValue).place = 0 // the picture must not wait for old events
	return c.position, s.commands
}

// Sync ends the state that a connection starts with, by a message of [Source.Synced]. The client then
// drops the rows that it has not been sent again, so no row may fall behind that message.
func (s *Sender) Sync(synced *Message) {
	for e := s.connection.values.Front(); e != nil; e = e.Next() {
		value := e.Value.(*waitingValue)
		value.first = value.kind() == Row
	}
	s.connection.addValue(synced)
}

// Waits reports whether a value with that key has yet to leave. The next one replaces it.
func (s *Sender) Waits(key string) bool { return s.connection != nil && s.connection.byKey[key] != nil }

// Disconnect ends the connection. Until the next one, only numbered messages are kept.
func (s *Sender) Disconnect() { s.connection = nil }

// Send queues a message.
func (s *Sender) Send(m *Message) {
	switch c := s.connection; {
	case m.kind().Numbered():
		s.keep(m)
	case c == nil:
	case m.kind() == Perishable:
		for c.perishable.push(m); c.perishable.cost() > maxPerishable; {
			c.perishable.pop()
		}
	default:
		c.replaceValue(m, s.lastEvent)
	}
}

func (s *Sender) keep(m *Message) {
	s.kept.push(m)
	s.lastEvent = m.serial
	if s.connection != nil {
		s.connection.unsent += len(m.line)
	}
	if s.kept.cost() > maxKept {
		for s.kept.cost() > maxKept/2 {
			s.forgetOldest()
		}
	}
}

func (s *Sender) forgetOldest() {
	m := s.kept.pop()
	if c := s.connection; c != nil && c.position <= s.first {
		c.unsent -= len(m.line)
		s.missed = true
	}
	s.first++
}

// replaceValue queues a value instead of any that waits with its key. It takes over the place of
// that one, so that a value which changes often still gets its turn, unless it would then
// overtake an event or a scene.
func (c *connection) replaceValue(m *Message, lastEvent int64) {
	if element := c.byKey[m.key]; element != nil {
		old := element.Value.(*waitingValue)
		if (old.place > lastEvent || old.first) && old.epoch == m.epoch {
			c.valueBytes += len(m.line) - len(old.line)
			old.Message = m
			return
		}
		c.removeValue(element)
	}
	c.addValue(m)
}

func (c *connection) addValue(m *Message) {
	c.byKey[m.key] = c.values.PushBack(&waitingValue{Message: m, place: m.serial})
	c.valueBytes += len(m.line)
}

func (c *connection) removeValue(element *list.Element) *Message {
	m := c.values.Remove(element).(*waitingValue).Message
	delete(c.byKey, m.key)
	c.valueBytes -= len(m.line)
	return m
}

// Ack takes the client's word that it needs no message before position again. missed says that
// the client had to drop some itself.
func (s *Sender) Ack(position int64, missed bool) {
	s.acked, s.missed = max(s.acked, min(position, s.connection.position)), s.missed || missed
	for s.first < s.acked {
		s.kept.pop()
		s.first++
	}
}

// CountCommand notes that the host has taken the client's next command, and returns its number.
func (s *Sender) CountCommand() int64 {
	s.commands++
	return s.commands
}

// TakeMissed reports whether the client has lost numbered messages since the last call.
func (s *Sender) TakeMissed() bool {
	missed := s.missed
	s.missed = false
	return missed
}

// Expire drops the perishable events that are too late by tick.
func (s *Sender) Expire(tick int64) { s.connection.perishable.expire(tick) }

// Waiting returns about how many bytes wait for Pull, which is 0 only if none do. setup says that
// a scene is among them: the client can draw nothing of it until that has come.
func (s *Sender) Waiting() (bytes int, setup bool) {
	c := s.connection
	if c == nil {
		return 0, false
	}
	bytes = len(c.rest) + c.unsent + c.valueBytes + c.perishable.bytes
	if c.commands < s.commands || c.position < s.first {
		bytes += headerRoom
	}
	return bytes, c.byKey[sceneKey] != nil || len(c.rest) > 0 && c.kind == Scene
}

// Pull appends a chunk of at most that many bytes, or of minChunk if that is more, for the link
// to send as one message. If nothing waits, it appends nothing.
func (s *Sender) Pull(b []byte, most int) []byte {
	if bytes, _ := s.Waiting(); bytes == 0 {
		return b
	}
	c, start := s.connection, len(b)
	end := start + max(most, minChunk) - headerRoom
	for len(c.rest) > 0 || len(b)+contextRoom <= end {
		if len(c.rest) == 0 {
			if b = s.beginLine(b); len(c.rest) == 0 {
				break
			}
		}
		n := min(end-len(b)-1, len(c.rest))
		for back := 1; back < utf8.UTFMax && n < len(c.rest) && !utf8.RuneStart(c.rest[n]); back++ {
			n-- // a chunk is text, so it ends with a whole character
		}
		b = append(append(b, '\n'), c.rest[:n]...)
		if c.rest = c.rest[n:]; len(c.rest) > 0 {
			break
		}
	}
	header := append(make([]byte, 0, headerRoom), '+')
	if len(c.rest) > 0 {
		header = strconv.AppendInt(header, int64(len(c.rest)), 10)
	}
	return slices.Insert(b, start, header...)
}

// beginLine makes the next line, if there is one, the connection's rest. It appends the lines that
// give its tick and epoch.
func (s *Sender) beginLine(b []byte) []byte {
	c := s.connection
	switch {
	case c.commands < s.commands: // first, so that the client knows which answers it may miss
		c.rest, c.kind = line{kind: Ran, numbers: [3]int64{s.commands}}.append(nil), Ran
		c.commands = s.commands
	case c.position < s.first:
		c.rest, c.kind = line{kind: Missed, numbers: [3]int64{s.first - c.position}}.append(nil), Missed
		c.position = s.first
	default:
		m := s.next()
		if m == nil {
			break
		}
		if m.tick != c.tick {
			b = line{kind: tickLine, numbers: [3]int64{m.tick - c.tick}}.append(append(b, '\n'))
		}
		if m.epoch != c.epoch {
			b = line{kind: epochLine, numbers: [3]int64{int64(m.epoch)}}.append(append(b, '\n'))
		}
		c.rest, c.kind, c.tick, c.epoch = m.line, m.kind(), m.tick, m.epoch
	}
	return b
}

// next takes the older of the first numbered message and the first value, or else a perishable event.
func (s *Sender) next() *Message {
	c := s.connection
	unsent, value := s.kept.messages[c.position-s.first:], c.values.Front()
	switch {
	case value != nil && (len(unsent) == 0 || value.Value.(*waitingValue).place < unsent[0].serial):
		return c.removeValue(value)
	case len(unsent) > 0:
		c.position++
		c.unsent -= len(unsent[0].line)
		return unsent[0]
	case len(c.perishable.messages) > 0:
		return c.perishable.pop()
	}
	return nil
}
