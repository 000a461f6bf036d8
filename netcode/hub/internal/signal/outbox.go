package signal

import "sync"

// outbox holds the messages that wait for a connection's writer.
type outbox struct {
	wake chan struct{} // has a value while there is something to take

	mu       sync.Mutex
	messages [][]byte
	bytes    int
	closed   bool
}

// add reports false if the backlog is too long. After close it drops the message.
func (o *outbox) add(b []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.bytes+len(b) > maxBacklog {
		return false
	}
	if !o.closed {
		o.messages, o.bytes = append(o.messages, b), o.bytes+len(b)
		o.notify()
	}
	return true
}

func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.notify()
}

func (o *outbox) notify() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// take empties the outbox. last says that no more messages will come.
func (o *outbox) take() (messages [][]byte, last bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	messages, o.messages, o.bytes = o.messages, nil, 0
	return messages, o.closed
}
