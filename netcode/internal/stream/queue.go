package stream

import "slices"

// messageCost is about the memory that a waiting message takes beside its line, in bytes.
const messageCost = 80

// queue is a list of messages, with the sum of their lines.
type queue struct {
	messages []*Message
	bytes    int
	// small holds the few messages of a usual tick, so that a queue which empties allocates nothing.
	small [16]*Message
}

func (q *queue) push(m *Message) {
	if len(q.messages) == 0 {
		clear(q.small[:])
		q.messages = q.small[:0]
	}
	q.messages, q.bytes = append(q.messages, m), q.bytes+len(m.line)
}

func (q *queue) pop() *Message {
	m := q.messages[0]
	q.messages[0] = nil
	q.messages, q.bytes = q.messages[1:], q.bytes-len(m.line)
	return m
}

// expire removes the messages that are too late by tick.
func (q *queue) expire(tick int64) {
	q.messages = slices.DeleteFunc(q.messages, func(m *Message) bool {
		if m.until < tick {
			q.bytes -= len(m.line)
		}
		return m.until < tick
	})
}

func (q *queue) cost() int { return q.bytes + messageCost*len(q.messages) }
