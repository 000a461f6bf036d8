package compat_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"example.com/hindsight/game/cli/clitest"
)

var release = flag.String("release", "", "make testdata again, with this `executable` of release 1")

// capturedSnapshots is the length of a capture.
const capturedSnapshots = 45

// TestCapture writes the fixtures. Never give it a newer executable than release 1's:
//
//	go test ./game/e2e/compat -run Capture -release /path/to/game
func TestCapture(t *testing.T) {
	if *release == "" {
		t.Skip("give -release to make the fixtures again")
	}
	game := clitest.Game{Path: *release, Env: []string{"XDG_CONFIG_HOME=" + t.TempDir()}}
	for _, w := range ways {
		t.Run(w.name, func(t *testing.T) { capturePackets(t, game, w) })
	}
	for _, name := range recorded {
		t.Run(name, func(t *testing.T) { captureRecording(t, game, name) })
	}
}

// capturePackets stands between a host and a bot. It does a handshake with each, since
// with a password only an end can read the packets later.
func capturePackets(t *testing.T, game clitest.Game, w way) {
	game.Env = append(game.Env, "HINDSIGHT_PASSWORD="+w.password)
	host, err := game.Host(t.Context(), "-headless", "-scene", "circle", "-entities", "8", "-seed", "1")
	check(t, err)
	address, accept := w.listen(t)
	trace := filepath.Join(t.TempDir(), "trace")
	bot, err := game.Start(t.Context(), "-join", address, "-headless", "-bots", "1", "-draw", "newest", "-predict=false", "-trace", trace, "-duration", "3s")
	check(t, err)
	toBot := accept()
	toHost := w.dial(t, host.Addr)

	// relay returns all that it has read from an end, once that has sent enough datagrams.
	relay := func(from, to conn) [][]byte {
		for datagrams := 0; datagrams < capturedSnapshots; {
			p, err := from.receive()
			if err != nil {
				t.Error(err)
				return nil
			}
			to.send(p)
			if p.Channel == channelDatagram {
				datagrams++
			}
		}
		if w.webSocket {
			return from.(*wsConn).log
		}
		return from.(*udpConn).socket.(*udpSocket).log
	}
	fromClient := make(chan [][]byte)
	go func() { fromClient <- relay(toBot, toHost) }()
	c := capture{FromHost: relay(toHost, toBot), FromClient: <-fromClient}
	bot.Exit()
	lines, err := clitest.ReadTrace(trace)
	check(t, err)
	c.Picture = lines[len(lines)-1].Entities
	check(t, os.WriteFile(w.path(), append(must(json.MarshalIndent(c, "", "\t")), '\n'), 0o666))
}

func captureRecording(t *testing.T, game clitest.Game, name string) {
	run := func(args ...string) {
		p, err := game.Start(t.Context(), append(args, "-headless")...)
		check(t, err)
		if p.Exit() != 0 {
			t.Fatal(p.Stderr())
		}
	}
	host, err := game.Host(t.Context(), "-headless", "-scene", name, "-entities", "8", "-seed", "1", "-bots", "1")
	check(t, err)
	recording, trace := "testdata/"+name+".rec", filepath.Join(t.TempDir(), "trace")
	_ = os.Remove(recording)
	run("-join", host.Addr, "-bots", "1", "-lag", "100ms", "-jitter", "100ms", "-loss", "20", "-duration", "6s", "-record", recording)
	run("-replay", recording, "-trace", trace)
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	must(zipper.Write(must(os.ReadFile(trace))))
	check(t, zipper.Close())
	check(t, os.WriteFile("testdata/"+name+".trace.gz", packed.Bytes(), 0o666))
}
