// Package game is the desktop window: the menu, and a game or a replay drawn from
// shapes and a manifest. It knows no scene by name.
//
// Built with the tag "server", it leaves out Ebitengine and has no window.
package game

import (
	"errors"
	"log/slog"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// ErrNoDisplay says that no window could be opened: there is no display, its
// libraries are missing, or this is a server build. When [Run] returns it, nobody
// has taken a seat and Options.Host is untouched.
var ErrNoDisplay = errors.New("no window can be opened")

// Options say what the window opens on. At most one of Host, Join, Replay and
// Failure is set; with none, it opens on the menu.
type Options struct {
	// Host is a running host to play on. The caller closes it after [Run]. The
	// window closes it sooner only if the player leaves for the menu.
	Host *session.Server
	// Join is an address to join, in any form that [netcode.Dial] takes.
	Join string
	// Replay is a recording to play.
	Replay *netcode.Replay[scene.Shape, scene.Input]
	// Failure is why the host or the replay that was asked for could not start. The
	// window shows it as it shows a join that failed.
	Failure error

	// Client is for each client that the window makes. An empty Name means the one
	// in the settings file. Record gets the first game that gives a seat.
	Client netcode.ClientOptions
	// Scenes are those that the menu offers to host, and Scene the name of the one
	// that it shows first.
	Scenes []scene.Scene
	Scene  string
	// StartHost starts a host for the menu, with that many bots; password may be
	// empty. It is called off the window's goroutine. The window closes the host.
	StartHost func(scene string, bots int, password string) (*session.Server, error)
	// StartHostVia, if set, is called in its place, with the hub that the player has chosen,
	// if any. Via is the choice that the menu starts with.
	StartHostVia func(scene string, bots int, password string, via session.Via) (*session.Server, error)
	Via          session.Via
	// Open has the window ask the home router to forward Host's port, and ticks that
	// box in the menu. OnForward, if set, hears what [session.Server.Forward] reports.
	Open      bool
	OnForward func(session.Invitation, error)

	// Overlay starts with the debug overlay shown.
	Overlay bool
	// Unattended makes Run return when the game or the replay ends, where it would
	// otherwise show the reason and wait for the player.
	Unattended bool

	// OnFrame, if set, is given each frame of a world just before it is drawn, on
	// the window's goroutine. It must not block, nor keep the frame's slices.
	OnFrame func(scene.Frame)
	// OnLeave, if set, is given a client's last statistics when the window has done
	// with it, on the window's goroutine or Run's, and always before Run returns.
	OnLeave func(netcode.Stats)
	// Warnings, if set, brings problems for the window to show while play goes on.
	Warnings <-chan error
	// Logger hears warnings, such as a damaged settings file. Nil means [slog.Default].
	Logger *slog.Logger
}
