package compat_test

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// This file is release 1's UDP handshake and encryption, with fixed values in place of
// random ones. It shares no code with netcode and must not follow its changes. Each run
// first opens the release's captured packets with it, which proves it faithful.

const (
	kindKnock, kindChallenge, kindJoin, kindAdmit = 1, 2, 3, 4

	requestSize = 448
	fixedNonce  = "nonce..."
	fixedCookie = "cookie.........."
	fixedID     = "id.."
)

var (
	le       = binary.LittleEndian
	fixedKey = must(ecdh.X25519().NewPrivateKey(bytes.Repeat([]byte{7}, 32)))
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// socket carries whole UDP payloads to and from one peer.
type socket interface {
	read() ([]byte, error)
	write([]byte)
}

// control returns a packet of the handshake.
func control(kind byte, nonce []byte, fields ...[]byte) []byte {
	packet := slices.Concat([]byte("HIND\x01\x00"), []byte{kind}, nonce, slices.Concat(fields...))
	if kind == kindKnock || kind == kindJoin {
		packet = append(packet, make([]byte, requestSize-len(packet))...)
	}
	return packet
}

// expect skips to the next packet of a kind, and returns its nonce and what follows.
func expect(s socket, kind byte, size int) (nonce, fields []byte, err error) {
	for {
		packet, err := s.read()
		if err != nil {
			return nil, nil, fmt.Errorf("no handshake packet of kind %d: %w", kind, err)
		}
		if len(packet) >= size && bytes.HasPrefix(packet, append([]byte("HIND\x01\x00"), kind)) {
			return packet[7:15], packet[15:], nil
		}
	}
}

func exchange(farKey []byte) []byte {
	return must(fixedKey.ECDH(must(ecdh.X25519().NewPublicKey(farKey))))
}

// joinProof returns the secret of a join, and the client's proof.
func joinProof(password string, shared, nonce, cookie, clientKey, hostKey []byte) (secret, proof []byte) {
	stretched := must(pbkdf2.Key(sha256.New, password, hostKey, 300_000, 32))
	secret = must(hkdf.Key(sha256.New, shared, stretched, "hindsight join"+string(slices.Concat(nonce, clientKey, hostKey)), 32))
	mac := hmac.New(sha256.New, secret)
	mac.Write(cookie)
	return secret, mac.Sum(nil)
}

// admitProof returns the host's proof, and the ciphers towards and from the host.
func admitProof(shared, secret, id, admitKey []byte) (proof []byte, up, down cipher.AEAD) {
	keys := must(hkdf.Key(sha256.New, shared, secret, "hindsight admit"+string(id)+string(admitKey), 96))
	gcm := func(key []byte) cipher.AEAD { return must(cipher.NewGCM(must(aes.NewCipher(key)))) }
	return keys[:32], gcm(keys[32:64]), gcm(keys[64:])
}

// joinUDP is the client's side of the handshake.
func joinUDP(s socket, password string) (*udpConn, error) {
	nonce, key, proof := []byte(fixedNonce), make([]byte, 32), make([]byte, 32)
	s.write(control(kindKnock, nonce))
	_, challenge, err := expect(s, kindChallenge, 15+16+32)
	if err != nil {
		return nil, err
	}
	cookie, hostKey := challenge[:16], challenge[16:48]
	if bytes.Equal(hostKey, key) != (password == "") {
		return nil, errors.New("a challenge must have a key if, and only if, there is a password")
	}
	var secret []byte
	if password != "" {
		key = fixedKey.PublicKey().Bytes()
		secret, proof = joinProof(password, exchange(hostKey), nonce, cookie, key, hostKey)
	}
	s.write(control(kindJoin, nonce, cookie, key, proof))
	_, admit, err := expect(s, kindAdmit, 15+4+32+32)
	if err != nil {
		return nil, err
	}
	c := &udpConn{socket: s, id: admit[:4]}
	if password != "" {
		proof, c.out, c.in = admitProof(exchange(admit[4:36]), secret, c.id, admit[4:36])
		if !bytes.Equal(proof, admit[36:68]) {
			return nil, errors.New("the host's proof is wrong")
		}
	}
	return c, nil
}

// admitUDP is the host's side of the handshake.
func admitUDP(s socket, password string) (*udpConn, error) {
	cookie, key, proof := []byte(fixedCookie), make([]byte, 32), make([]byte, 32)
	if password != "" {
		key = fixedKey.PublicKey().Bytes()
	}
	nonce, _, err := expect(s, kindKnock, requestSize)
	if err != nil {
		return nil, err
	}
	s.write(control(kindChallenge, nonce, cookie, key))
	nonce, join, err := expect(s, kindJoin, requestSize)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(join, cookie) {
		return nil, errors.New("the join lacks the cookie")
	}
	c := &udpConn{socket: s, id: []byte(fixedID)}
	if password != "" {
		shared := exchange(join[16:48])
		secret, want := joinProof(password, shared, nonce, cookie, join[16:48], key)
		if !bytes.Equal(want, join[48:80]) {
			return nil, errors.New("the client's proof is wrong")
		}
		proof, c.in, c.out = admitProof(shared, secret, c.id, key)
	}
	s.write(control(kindAdmit, nonce, c.id, key, proof))
	return c, nil
}

// udpConn carries the data packets of one connection.
type udpConn struct {
	socket
	id      []byte
	in, out cipher.AEAD // nil without a password
	counter uint64
}

func (c *udpConn) send(p payload) {
	header := append([]byte{p.Channel}, c.id...)
	if c.out == nil {
		c.write(append(header, p.Data...))
		return
	}
	c.counter++
	header = le.AppendUint64(header, c.counter)
	c.write(c.out.Seal(slices.Clone(header), gcmNonce(header), p.Data, header))
}

func (c *udpConn) receive() (payload, error) {
	for {
		packet, err := c.read()
		if err != nil {
			return payload{}, err
		}
		if len(packet) < 5 || !bytes.Equal(packet[1:5], c.id) {
			continue // a repeat of the handshake
		}
		if c.in == nil {
			return payload{packet[0], packet[5:]}, nil
		}
		data, err := c.in.Open(nil, gcmNonce(packet), packet[13:], packet[:13])
		return payload{packet[0], data}, err
	}
}

func gcmNonce(packet []byte) []byte { return slices.Concat(packet[5:13], make([]byte, 4)) }
