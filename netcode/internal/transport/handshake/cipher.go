package handshake

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
)

const (
	counterSize = 8
	// Overhead is what sealing adds to a packet: the counter and GCM's tag.
	Overhead = counterSize + tagSize
	// replaySpan is how far a packet may be overtaken: seconds of traffic, or a
	// whole window of the stream among the parts of a large world.
	replaySpan = 1024
)

// Cipher encrypts one connection's packets, as Noise's transport messages with an explicit
// nonce. It calls GCM itself, since the library's cipher allocates for each packet. Sealing
// and opening may run at the same time, but neither beside itself.
type Cipher struct {
	out, in           cipher.AEAD
	outNonce, inNonce [12]byte // zeros, then a big-endian counter
	sent              uint64
	seen              replayWindow
}

// NewCipher returns a cipher with a key for each direction.
func NewCipher(outKey, inKey [KeySize]byte) *Cipher {
	gcm := func(key [KeySize]byte) cipher.AEAD { return must(cipher.NewGCM(must(aes.NewCipher(key[:])))) }
	return &Cipher{out: gcm(outKey), in: gcm(inKey)}
}

// Seal appends payload to a packet's header, which it authenticates.
func (c *Cipher) Seal(header, payload []byte) []byte {
	c.sent++
	binary.BigEndian.PutUint64(c.outNonce[4:], c.sent)
	header = le.AppendUint64(header, c.sent)
	return c.out.Seal(header, c.outNonce[:], payload, header)
}

// Open returns what follows a packet's header, decrypted in place, unless the
// packet is forged or has been here before.
func (c *Cipher) Open(packet []byte, headerSize int) (payload []byte, ok bool) {
	if len(packet) < headerSize+Overhead {
		return nil, false
	}
	header, sealed := packet[:headerSize+counterSize], packet[headerSize+counterSize:]
	counter := le.Uint64(header[headerSize:])
	binary.BigEndian.PutUint64(c.inNonce[4:], counter)
	payload, err := c.in.Open(sealed[:0], c.inNonce[:], sealed, header)
	return payload, err == nil && c.seen.add(counter)
}

// OpenNext is Open for a reliable stream, on which no packet may be missing.
func (c *Cipher) OpenNext(packet []byte, headerSize int) (payload []byte, ok bool) {
	previous := c.seen.newest
	payload, ok = c.Open(packet, headerSize)
	return payload, ok && c.seen.newest == previous+1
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
