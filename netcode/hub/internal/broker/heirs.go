package broker

import (
	"bytes"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/transport/invite"
)

// inheritWithin is how long after a host's departure its code can still be taken over.
const inheritWithin = time.Minute

// heirs knows who may register a code without the key behind it: the heir that its host has named, and
// once that has taken over, the same again after a broken connection. The right ends with the game: when
// the host names nobody, when the key's owner registers anew, or a minute after the last host has gone.
// The zero value is ready to use.
type heirs struct {
	mu    sync.Mutex
	codes map[invite.Code]*tenure
}

// tenure is one registration of a code.
type tenure struct{ own, heir []byte }

// admit starts a registration of a code with a key, which for its owner needs no leave. Call end when
// it is over.
func (h *heirs) admit(code invite.Code, key []byte, owner bool) (t *tenure, end func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if last := h.codes[code]; !owner && (last == nil || !bytes.Equal(key, last.own) && !bytes.Equal(key, last.heir)) {
		return nil, nil
	}
	if h.codes == nil {
		h.codes = map[invite.Code]*tenure{}
	}
	t = &tenure{own: key}
	h.codes[code] = t
	forget := func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.codes[code] == t {
			delete(h.codes, code)
		}
	}
	return t, func() {
		h.mu.Lock()
		needed := !owner || t.heir != nil
		h.mu.Unlock()
		if needed {
			time.AfterFunc(inheritWithin, forget)
		} else {
			forget()
		}
	}
}

// name sets the heir of a registration.
func (h *heirs) name(t *tenure, key []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t.heir = key
}
