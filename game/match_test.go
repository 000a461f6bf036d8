//go:build !server

package game

import (
	"errors"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/game/internal/fonts"
	"example.com/hindsight/game/internal/hud"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
	"example.com/hindsight/scenes/scene"
)

// rig is a window without a display, in a match that has one seat and a fake clock.
type rig struct {
	*window
	network *nettest.Network[scene.Shape, scene.Input]
	logged  strings.Builder
}

func newRig(t *testing.T, options netcode.ClientOptions) *rig {
	r := &rig{window: &window{width: usualWidth, height: usualHeight, density: 1}}
	r.log = slog.New(slog.NewTextHandler(&r.logged, nil))
	r.fonts = fonts.NewFinder(r.log)
	t.Cleanup(r.fonts.Close)
	r.network = nettest.New(t, scene.Game(), func(*scene.Room) scene.Rules { return scene.Rules{} },
		nettest.Options{Server: netcode.ServerOptions{MaxPlayers: 1}})
	player := r.network.Join(options)
	player.FrameRate = 0 // the window takes the frames
	r.enter(&match{client: player.Client}, hud.Game{})
	return r
}

func (r *rig) run(d time.Duration) {
	const frame = 50 * time.Millisecond
	for range d / frame {
		r.network.Run(frame)
		r.updateMatch()
		r.nextFrame()
	}
}

func TestAFailedRecordingIsToldOnceAndPlayGoesOn(t *testing.T) {
	reader, disk := io.Pipe()
	reader.CloseWithError(errors.New("the disk is full"))
	r := newRig(t, netcode.ClientOptions{Record: disk})
	r.run(2 * time.Second)
	if got := r.logged.String(); strings.Count(got, "the recording is incomplete: the disk is full") != 1 || r.match.frame.State != netcode.Playing {
		t.Errorf("the match is %v, and the warnings are %q", r.match.frame.State, got)
	}
	if toast := reflect.ValueOf(r.match.hud).Elem().FieldByName("toast").String(); toast != "The recording is incomplete: the disk is full" {
		t.Errorf("the player reads %q", toast)
	}
}

func TestOnlyASeatThatIsNotTheOldOneIsAnnounced(t *testing.T) {
	r := newRig(t, netcode.ClientOptions{})
	play := func(loss float64, d time.Duration, want netcode.State) {
		t.Helper()
		if err := r.match.client.Tune(netcode.Settings{Link: netcode.Link{Loss: loss}}); err != nil {
			t.Fatal(err)
		}
		if r.run(d); r.match.frame.State != want {
			t.Fatalf("the match is %v, want %v", r.match.frame.State, want)
		}
	}
	play(0, time.Second, netcode.Playing)
	play(1, 6*time.Second, netcode.Reconnecting)
	play(0, 6*time.Second, netcode.Playing)
	if log := r.match.room.Log; len(log) > 0 {
		t.Fatalf("after joining and resuming, the log is %+v", log)
	}

	play(1, 11*time.Second, netcode.Reconnecting)
	other := r.network.Join(netcode.ClientOptions{}) // to whom the seat yields
	r.run(time.Second)
	if err := other.Close(); err != nil {
		t.Fatal(err)
	}
	play(0, 6*time.Second, netcode.Playing)
	if log := r.match.room.Log; len(log) != 1 || log[0].Text != newSeat {
		t.Errorf("with a new seat, the log is %+v", log)
	}
}
