package browser_test

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
	"example.com/hindsight/scenes/scene"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = 30 * time.Second

// lanName stands for loopback in the browser. Unlike 127.0.0.1 it is no secure
// context, just as a host on a LAN is none.
const lanName = "lan.test"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve hosts a scene, and returns the URL of its page.
func serve(t testing.TB, first string, options netcode.ServerOptions) (*session.Server, string) {
	t.Helper()
	return serveWith(t, session.HostOptions{Scene: first, Server: options})
}

func serveWith(t testing.TB, options session.HostOptions) (*session.Server, string) {
	t.Helper()
	options.Listen, options.Scenes, options.Seed = "127.0.0.1:0", scenes.All(), 1
	options.Server.Logger = slog.New(slog.DiscardHandler)
	server, err := session.Host(options)
	must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return server, fmt.Sprintf("http://%s:%d/", lanName, server.Addr().Port())
}

// native is a Go player, who takes a frame whenever it is asked what it sees.
type native struct {
	*scene.Client
	session.News
	input scene.Input
}

func dial(t testing.TB, server *session.Server, name string) *native {
	t.Helper()
	return dialWith(t, server, netcode.ClientOptions{Name: name})
}

func dialWith(t testing.TB, server *session.Server, options netcode.ClientOptions) *native {
	t.Helper()
	client, err := session.Join(server.Addr().String(), options)
	must(t, err)
	return seated(t, client)
}

func seated(t testing.TB, client *scene.Client) *native {
	t.Helper()
	t.Cleanup(func() { _ = client.Close() })
	must(t, client.Wait(t.Context()))
	return &native{Client: client}
}

func (n *native) look() scene.Frame {
	frame := n.Frame()
	n.Read(frame)
	n.SetInput(n.input)
	return frame
}

func (n *native) find(kind scene.Kind, owner int) (scene.Shape, bool) {
	for _, entity := range n.look().Entities {
		if entity.State.Kind == kind && int(entity.State.Owner) == owner {
			return entity.State, true
		}
	}
	return scene.Shape{}, false
}

// sees waits until a player's shape is as wanted, and returns it.
func (n *native) sees(t testing.TB, what string, kind scene.Kind, owner int, wanted func(scene.Shape) bool) (shape scene.Shape) {
	t.Helper()
	poll.Until(t, what, func() (found bool) {
		shape, found = n.find(kind, owner)
		return found && wanted(shape)
	})
	return shape
}

// seesRest waits until a player's avatar has kept its place for a while of the host's time, and returns it.
func (n *native) seesRest(t testing.TB, owner int) scene.Shape {
	t.Helper()
	var place scene.Shape
	var since time.Duration
	return n.sees(t, "the avatar at rest", scene.Avatar, owner, func(s scene.Shape) bool {
		frame := n.look()
		if s.X != place.X || s.Y != place.Y || frame.Starved {
			place, since = s, frame.Time
		}
		return frame.Time-since > 200*time.Millisecond
	})
}

// says sends lines of chat, and waits until the last is in the log.
func (n *native) says(t testing.TB, lines ...string) {
	t.Helper()
	for _, line := range lines {
		must(t, n.Send(scene.Say{Text: line}))
	}
	n.hears(t, lines[len(lines)-1])
}

// hears waits for a line of chat, and returns how many times the log has it.
func (n *native) hears(t testing.TB, text string) (times int) {
	t.Helper()
	poll.Until(t, "the line "+text, func() bool {
		n.look()
		for _, line := range n.Log {
			if line.Text == text {
				times++
			}
		}
		return times > 0
	})
	return times
}
