// These tests hold the game to what release 1 really sent, saved and drew. testdata comes
// from that release's executable, by way of capture_test.go.
package compat_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
)

// fingerprint is what a release 1 client of the game sends, and all that its host takes.
const fingerprint = "d23806e9e5d8398a"

// capture is the start of one game between a host and a bot of release 1.
type capture struct {
	FromClient, FromHost [][]byte         // UDP payloads, or frames after a byte for their channel
	Picture              []clitest.Entity // the last snapshot, as that client drew it
}

func (w way) path() string { return "testdata/" + w.name + ".json" }

func (w way) load(t *testing.T) (c capture) {
	t.Helper()
	text, err := os.ReadFile(w.path())
	check(t, err)
	check(t, json.Unmarshal(text, &c))
	return c
}

// tape is a socket that reads captured packets.
type tape [][]byte

func (*tape) write([]byte) {}

func (t *tape) read() (packet []byte, err error) {
	if len(*t) == 0 {
		return nil, io.EOF
	}
	packet, *t = (*t)[0], (*t)[1:]
	return packet, nil
}

// open returns the payloads of captured packets, to be sent under a new connection's id and keys.
func (w way) open(t *testing.T, packets tape, handshake func(socket, string) (*udpConn, error)) (payloads []payload) {
	t.Helper()
	if w.webSocket {
		for _, frame := range packets {
			payloads = append(payloads, payload{frame[0], frame[1:]})
		}
		return payloads
	}
	c, err := handshake(&packets, w.password)
	check(t, err)
	for {
		p, err := c.receive()
		if errors.Is(err, io.EOF) {
			return payloads
		}
		check(t, err)
		payloads = append(payloads, p)
	}
}

func serve(t *testing.T, password string) (addr string) {
	t.Helper()
	server, err := session.Host(session.HostOptions{
		Listen: "127.0.0.1:0", Scenes: scenes.All(), Scene: "circle", Seed: 1,
		Server: netcode.ServerOptions{Password: password, Logger: slog.New(slog.DiscardHandler)},
	})
	check(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return server.Addr().String()
}

func TestARelease1ClientsPacketsLeadToAGame(t *testing.T) {
	for _, w := range ways {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			payloads := w.open(t, w.load(t).FromClient, admitUDP)
			in := &inbox{conn: w.dial(t, serve(t, w.password))}
			// newest reads a field of the latest snapshot's header.
			const packetAt, avatarAt, appliedAt = 0, 15, 17
			newest := func(offset int) uint16 {
				if len(in.datagrams) == 0 {
					return 0
				}
				return le.Uint16(in.datagrams[len(in.datagrams)-1][offset:])
			}
			var inputs uint16
			for _, p := range payloads {
				// An input packet follows the welcome, and the snapshot that it acks.
				if p.Channel == channelDatagram {
					in.until(t, "a snapshot", func() bool { return len(in.messages) > 0 && newest(packetAt) >= le.Uint16(p.Data) })
					inputs = le.Uint16(p.Data[7:])
				}
				in.send(p)
			}
			if inputs < 20 {
				t.Fatalf("the capture reaches only input %d", inputs)
			}
			in.until(t, "the inputs applied to an avatar", func() bool { return newest(appliedAt) >= inputs && newest(avatarAt) != 0 })
			if welcome := in.messages[0].Welcome; welcome == nil || welcome.Version != 1 || welcome.Player != 1 {
				t.Errorf("the first message is %s", must(json.Marshal(in.messages[0])))
			}
			if !slices.ContainsFunc(in.messages, func(m message) bool { return m.Scene != nil && m.Scene.Type == "Manifest" }) {
				t.Errorf("no scene in %s", must(json.Marshal(in.messages)))
			}
		})
	}
}

func TestARelease1HostsPacketsLeadToAGame(t *testing.T) {
	for _, w := range ways {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			captured := w.load(t)
			payloads := w.open(t, captured.FromHost, joinUDP)
			address, accept := w.listen(t)
			options := netcode.ClientOptions{Password: w.password}
			options.Drawing, options.NoPrediction = netcode.Newest, true
			client, err := session.Join(address, options)
			check(t, err)
			defer client.Close()

			greeted := func() *inbox {
				in := &inbox{conn: accept()}
				in.until(t, "a hello", func() bool { return len(in.messages) > 0 })
				return in
			}
			in := greeted()
			// The game has grown, so the client offers release 1's fingerprint only after a refusal.
			if first := in.messages[0].Hello; first != nil && first.Schema != fingerprint {
				in.send(w.firstMessage(`{"bye":{"code":"schema","text":"another game"}}`))
				in = greeted()
			}
			hello := in.messages[0].Hello
			if hello == nil || hello.Version != 1 || hello.Schema != fingerprint || (w.webSocket && hello.Password != w.password) {
				t.Fatalf("a release 1 host refuses %s", must(json.Marshal(in.messages[0])))
			}
			for _, p := range payloads {
				if p.Channel == channelDatagram {
					in.until(t, "the first input packet", func() bool { return len(in.datagrams) > 0 })
					time.Sleep(time.Second / netcode.TickRate)
					client.Frame()
				}
				in.send(p)
			}
			if !clitest.Until(patience, func() bool { err = sameEntities(client.Frame(), captured.Picture); return err == nil }) {
				t.Errorf("%v (the client's error: %v)", err, client.Err())
			}
		})
	}
}

func TestTheReleasedFingerprintIsWelcomedAndAnotherRefused(t *testing.T) {
	t.Parallel()
	addr := serve(t, "")
	answer := func(schema string) message {
		in := &inbox{conn: way{webSocket: true}.dial(t, addr)}
		in.send(payload{channelMessage, fmt.Appendf(nil, `{"hello":{"version":1,"schema":%q}}`, schema)})
		in.until(t, "an answer", func() bool { return len(in.messages) > 0 })
		return in.messages[0]
	}
	if m := answer(fingerprint); m.Welcome == nil {
		t.Errorf("the released fingerprint gets %+v", m.Bye)
	}
	if m := answer("0123456789abcdef"); m.Bye == nil || m.Bye.Code != "schema" {
		t.Errorf("a wrong fingerprint gets %s", must(json.Marshal(m)))
	}
}
