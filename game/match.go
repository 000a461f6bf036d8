//go:build !server

package game

import (
	"image"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug"
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/controls"
	"example.com/hindsight/game/internal/hud"
	"example.com/hindsight/game/internal/prefs"
	"example.com/hindsight/game/internal/seats"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/scenes/scene"
)

// The least room that a match's bars and panels need, in units.
const matchWidth, matchHeight = 660, 450

// maxFrame is the most time that one frame moves a replay or a pointer on by, so
// that neither leaps after the window was dragged.
const maxFrame = 250 * time.Millisecond

// match is one game or replay on show.
type match struct {
	client          *scene.Client
	address         string          // the remote host, if any
	server          *session.Server // the local host, if any
	retired         *session.Server // the last such, whose game has moved on
	fromOptions     bool
	seated          bool // it has shown a world
	recordingFailed bool // and the player has been told

	// Of a game:
	tape       netcode.Tape
	roundBegan time.Time     // zero in a demo, and before the first match
	seat       *seats.Keeper // or nil
	seatKept   time.Time
	seatsLost  int // of which the player has been told

	// Of a replay:
	replay   *netcode.Replay[scene.Shape, scene.Input]
	playback *hud.Playback
	file     io.Closer // nil if Run's caller closes it

	forwarding   atomic.Pointer[hud.Forwarding]   // the router's latest answer, until the HUD has it
	registration atomic.Pointer[hud.Registration] // and the hub's

	hud     *hud.HUD
	overlay *debug.Overlay
	mapper  controls.Mapper
	input   scene.Input
	updated time.Time

	frame      scene.Frame // the last one
	room       session.News
	contact    scene.Contact
	view       stage.View
	soundtrack soundtrack
}

// updateMatch runs the HUD and passes the player's input to the client.
func (w *window) updateMatch() {
	m := w.match
	dt := min(time.Since(m.updated), maxFrame)
	if m.updated.IsZero() {
		dt = 0
	}
	m.updated = time.Now()

	w.followHost()
	if result := m.forwarding.Swap(nil); result != nil {
		m.hud.Forwarded(*result)
	}
	if result := m.registration.Swap(nil); result != nil {
		m.hud.Registered(*result)
	}

	if err := m.client.RecordErr(); err != nil && !m.recordingFailed {
		m.recordingFailed = true
		w.warn(err)
	}

	pointer, captured := ui.ReadPointer(), m.overlay.Update()
	if captured {
		pointer = ui.Pointer{}
	}
	unit := w.unit(matchWidth, matchHeight)
	free := stage.View{Bounds: m.overlay.Free(w.body(unit))}
	hadKeys := m.hud.HasKeys()
	request := m.hud.Update(hud.Frame{
		State: m.frame.State, Loading: m.frame.Loading, Time: m.frame.Time, Player: m.frame.Player,
		Succession: m.client.Succession(), Overlay: m.overlay.Visible(),
		Screen: w.screen(unit), Free: free.Rect(unit), Unit: unit, Pointer: pointer,
	})
	if m.playback != nil {
		w.updateReplay(dt)
	} else {
		var devices controls.Devices
		if ebiten.IsFocused() && !hadKeys && !m.hud.HasKeys() {
			devices = controls.Keys(w.settings.Keys).Read()
		}
		if ebiten.IsFocused() && !captured && !m.hud.HasPointer() && m.seated {
			devices.Mouse, devices.Click = true, pointer.Down
			devices.MouseX, devices.MouseY = m.view.ToWorld(pointer.X, pointer.Y)
		}
		m.input = m.mapper.Input(devices, m.room.Manifest, dt)
		m.client.SetInput(m.input)
		w.keepSeat()
		if m.frame.State == netcode.Ended {
			w.disconnected(m.client.Err())
		}
	}
	if w.match != nil {
		w.handle(request)
	}
}

func (w *window) updateReplay(dt time.Duration) {
	playback, replay := w.match.playback, w.match.replay
	if w.options.Unattended && replay.Position() == replay.Length() {
		w.finished = true
	}
	playback.Advance(dt)
	if playback.Position < replay.Position() {
		w.match.room = session.News{} // a seek backwards delivers every event again
	}
	if playback.Position != replay.Position() {
		if err := replay.Seek(playback.Position); err != nil {
			w.disconnected(err)
		}
	}
}

// body returns the pixels between the bars, which the overlay shares with the world.
func (w *window) body(unit float64) image.Rectangle {
	r := hud.Body(w.screen(unit))
	return image.Rect(0, int(r.Y*unit), int(w.width), int((r.Y+r.H)*unit))
}

// drawMatch computes the client's next frame and draws it.
func (w *window) drawMatch(screen *ebiten.Image) {
	m := w.match
	// Here and not in Update, so that the time between frames is the display's.
	w.nextFrame()
	if m.playback != nil {
		w.skipToWorld()
	}
	if m.frame.Setup == nil {
		w.drawBackdrop(screen)
		m.hud.Draw(screen)
		return
	}
	if !m.seated {
		w.seated()
	}
	if w.options.OnFrame != nil {
		w.options.OnFrame(m.frame)
	}
	m.contact.Apply(&m.frame)
	if cues := m.soundtrack.cues(m.frame, &m.room); m.playback == nil || m.playback.Steady() {
		for _, c := range cues {
			w.speaker.Play(c.cue, c.volume, c.pan)
		}
	}

	unit := w.unit(matchWidth, matchHeight)
	m.view = stage.Fit(m.room.Manifest, m.hud.Arena())
	picture := stage.Picture{Frame: m.frame, Room: &m.room, View: m.view, Unit: unit}
	if m.playback == nil && !m.hud.Watching() {
		picture.Aim = &m.input
	}
	w.stage.Draw(screen, picture)
	m.hud.Draw(screen)
	m.overlay.Draw(screen.SubImage(w.body(unit)).(*ebiten.Image), m.view.GeoM())
}

// newSeat tells a player whose host has died or was replaced, or who was away too long.
const newSeat = "Your seat or its host is gone, so you have joined anew"

func (w *window) nextFrame() {
	m := w.match
	before := m.room.Board.Phase
	m.frame = m.client.Frame()
	sanitize(&m.frame)
	m.room.Read(m.frame)
	m.noteRound(before)
	if lost := m.client.Seat().Lost; lost > m.seatsLost && m.frame.State == netcode.Playing {
		m.seatsLost = lost
		m.room.Log = append(m.room.Log, session.LogLine{Line: scene.Line{Text: newSeat}, Time: m.frame.Time})
	}
	w.findFonts(m.frame.Events)
}

// skipToWorld passes over the start of a recording, which has no picture for one
// delay or so. A replay that is paused there would show nothing.
func (w *window) skipToWorld() {
	for m := w.match; m.frame.Setup == nil && m.playback.Nudge(); w.nextFrame() {
		if m.replay.Seek(m.playback.Position) != nil {
			return // updateReplay meets the error again
		}
	}
}

func (w *window) seated() {
	m := w.match
	m.seated, w.failure = true, nil
	if m.address != "" {
		w.remember(func(s *prefs.Settings) { s.Visit(m.address) })
	}
	// Only an invitation keeps the scheme http or https. Its hub then serves for bare codes.
	if url, err := hub.ParseURL(m.address); err == nil && strings.HasPrefix(m.address, "http") {
		w.menu.SetHub(url)
		w.rememberHub()
	}
}

func (w *window) findFonts(events []netcode.Event) {
	for _, event := range events {
		switch value := event.Value.(type) {
		case scene.Line:
			w.fonts.Want(value.Name + value.Text)
		case scene.Recap:
			for _, line := range value.Lines {
				w.fonts.Want(line.Name + line.Text)
			}
		case scene.Roster:
			for _, member := range slices.Concat(value.Members, value.Spectators) {
				w.fonts.Want(member.Name)
			}
		}
	}
}
