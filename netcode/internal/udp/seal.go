package udp

import (
	"crypto/aes"
	"crypto/cipher"
)

const (
	counterSize  = 8
	sealOverhead = counterSize + 16 // and GCM's tag
	// replaySpan is how far a packet may be overtaken: seconds of traffic, or a
	// whole window of the stream among the parts of a large world.
	replaySpan = 1024
)

// seal encrypts one connection's data packets. A nil seal leaves them plain.
// wrap and unwrap may run at the same time, but neither beside itself.
type seal struct {
	out, in           cipher.AEAD
	outNonce, inNonce [12]byte // a counter, then zeros
	sent              uint64
	seen              replayWindow
}

func newSeal(outKey, inKey []byte) *seal {
	gcm := func(key []byte) cipher.AEAD { return must(cipher.NewGCM(must(aes.NewCipher(key)))) }
	return &seal{out: gcm(outKey), in: gcm(inKey)}
}

// wrap appends payload to a data packet's header.
func (s *seal) wrap(header, payload []byte) []byte {
	if s == nil {
		return append(header, payload...)
	}
	s.sent++
	le.PutUint64(s.outNonce[:], s.sent)
	header = le.AppendUint64(header, s.sent)
	return s.out.Seal(header, s.outNonce[:], payload, header)
}

// unwrap returns a data packet's payload, decrypted in place, unless the packet
// is forged or has been here before.
func (s *seal) unwrap(packet []byte) (payload []byte, ok bool) {
	if s == nil {
		return packet[dataHeaderSize:], true
	}
	if len(packet) < dataHeaderSize+sealOverhead {
		return nil, false
	}
	header, sealed := packet[:dataHeaderSize+counterSize], packet[dataHeaderSize+counterSize:]
	copy(s.inNonce[:], header[dataHeaderSize:])
	payload, err := s.in.Open(sealed[:0], s.inNonce[:], sealed, header)
	return payload, err == nil && s.seen.add(le.Uint64(s.inNonce[:]))
}

// replayWindow remembers which of the latest replaySpan counters have arrived.
type replayWindow struct {
	newest uint64
	bits   [replaySpan / 64]uint64 // a ring
}

// add reports whether n is new. One too old to tell is not.
func (w *replayWindow) add(n uint64) bool {
	if n > w.newest {
		for i := range min(n-w.newest, replaySpan) {
			word, bit := w.slot(n - i)
			*word &^= bit
		}
		w.newest = n
	}
	word, bit := w.slot(n)
	if w.newest-n >= replaySpan || *word&bit != 0 {
		return false
	}
	*word |= bit
	return true
}

func (w *replayWindow) slot(n uint64) (word *uint64, bit uint64) {
	return &w.bits[n%replaySpan/64], 1 << (n % 64)
}
