package main

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"time"

	"example.com/hindsight/netcode"
)

// A handshake's packets, as docs/transport.md has them.
const (
	kindKnock, kindChallenge, kindJoin = 1, 2, 3

	kindAt, headerSize, cookieSize, requestSize = 6, 15, 16, 448
)

// sendHandshake knocks in even rounds, and joins in odd ones with the cookie that came
// meanwhile. It never says hello, so a join that is admitted holds a connection.
func sendHandshake(port net.Conn, round int) (int, error) {
	packet := make([]byte, requestSize)
	if round%2 == 0 {
		header := binary.LittleEndian.AppendUint16(append(packet[:0], "HIND"...), netcode.ProtocolVersion)
		binary.LittleEndian.AppendUint64(append(header, kindKnock), rand.Uint64())
		return port.Write(packet)
	}
	if err := port.SetReadDeadline(time.Now().Add(time.Millisecond)); err != nil {
		return 0, err
	}
	for packet[kindAt] != kindChallenge {
		if _, err := port.Read(packet); errors.Is(err, os.ErrDeadlineExceeded) {
			return 0, nil // the host dropped the knock
		} else if err != nil {
			return 0, err
		}
	}
	packet[kindAt] = kindJoin
	clear(packet[headerSize+cookieSize:])
	return port.Write(packet)
}
